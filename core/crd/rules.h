// Runs the x-kubernetes-validations of a schema.
#pragma once

#include <cstdint>

#include "core/crd/node.h"
#include "core/crd/trail.h"

namespace kubelith::crd {

// What all the rules of one object may cost together.
inline constexpr int64_t kObjectCostBudget = 10'000'000;

// Whether any rule would run on some object. The server passes over all that is below a value of no CEL type.
bool has_reachable_rules(const Node& schema);

// `previous` is absent on a create. With `ratchets`, a rule that an unchanged value breaks gives only a warning.
// Returns what is left of `budget`, which is negative if the rules were cut short.
int64_t check_rules(const Reporter& reporter, const Node& schema, Value previous, bool ratchets,
                    int64_t budget = kObjectCostBudget);

}  // namespace kubelith::crd
