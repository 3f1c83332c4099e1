// What a person wants to know of the change from one stored form of an object to another. See docs/diff.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/merge/type.h"

namespace kubelith::merge {

// As kl_change in the C ABI.
struct Difference {
  std::string_view type;
  std::string path;
  std::string before;
  std::string after;
  std::string lines;
};

struct Differences {
  std::vector<Difference> changes;
  bool restarts_pods = false;
};

// Either object may be absent.
Differences find_differences(Value before, Value after, Type type);

}  // namespace kubelith::merge
