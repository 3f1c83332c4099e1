// What goes when a manager stops applying it.
#pragma once

#include "core/merge/ownership.h"

namespace kubelith::merge {

// `merged` without what `last` applied before and none of `managers` owns now. A default inside such a value goes with
// it, and one beside it stays. `managers` has the writer with its new fields, `claimed`. If `last` is of the writer's
// version, it need only have the fields that are not claimed.
Value without_abandoned(const Write& write, const Managers& managers, Value merged, const Manager& last,
                        FieldSet claimed);

}  // namespace kubelith::merge
