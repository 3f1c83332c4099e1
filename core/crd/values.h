// Matches a value against the OpenAPI keywords of a schema. It knows nothing of CRDs, pruning or CEL.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/crd/node.h"
#include "core/rules/checker.h"

namespace kubelith::crd {

// A schema can ask for every value to be matched many times over. Matching stops with a failure past this many steps.
inline constexpr uint64_t kMaxMatchSteps = 20'000'000;

struct Failure {
  View at;
  std::string path;  // from the root, with dots before map keys; for a missing property it ends in that name
  Reason reason;
  Rule rule;
  std::string message;
  // The server names no field for it. That is so of allOf, anyOf, oneOf and not, and of a number's width.
  bool is_unplaced = false;
};

// Empty if `value` matches; else at most about `most` failures. If `previous` is not absent, the
// failures of each part that is unchanged from it are forgiven. Calls that pass the same count of `steps` share
// one limit.
std::vector<Failure> match(Arena& arena, const Node& schema, View value, Value previous = {}, uint64_t* steps = nullptr,
                           size_t most = Checker::kMaxFindings);

}  // namespace kubelith::crd
