// The Pod Security Standards, in every version since they were first written down.
#pragma once

#include <string>
#include <vector>

#include "core/admission/settings.h"
#include "core/gen/core_v1.h"
#include "core/rules/checker.h"

namespace kubelith::admission {

struct Standard {
  static constexpr int64_t kLatest = INT64_MAX;

  SecurityLevel level = SecurityLevel::Privileged;
  int64_t version = kLatest;  // the minor number of a release

  bool operator==(const Standard&) const = default;
};

struct Violation {
  Path at;
  Rule rule;
  std::string problem;  // completes "the level restricted ..."
};

// `c` gives the release, which knows no later version than its own, and the gates.
std::vector<Violation> violations_of(const Checker& c, Standard standard, meta::v1::ObjectMeta metadata,
                                     core::v1::PodSpec spec);

}  // namespace kubelith::admission
