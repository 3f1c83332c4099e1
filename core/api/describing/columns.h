// The columns of the built-in kinds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/api/json.h"

namespace kubelith::api {

struct Column {
  std::string_view name;
  // Without a function, the cell is what this JSONPath selects, joined by commas, or else `fallback`.
  std::string_view path = {};
  std::string_view fallback = {};
  Json (*cell)(Value object) = nullptr;
  std::string_view type = "string";
  bool is_wide = false;  // shown only by `-o wide`
};

// All of them, the name included. `kind` is such as "Pod".
std::vector<Column> built_in_columns(std::string_view kind);

}  // namespace kubelith::api
