// Finding one's way between the slots of a value and of its other forms.
#pragma once

#include <vector>

#include "core/codec/locate.h"

namespace kubelith::admission {

// Of a Map or Record. Null if there is no such member; a record has a slot also for a field that is absent.
const Value* member_slot(const Value& object, std::string_view name);

// Empty if `slot` is the root, or not below it.
std::vector<Step> steps_to(const Value& root, const Value* slot);

// Where the steps lead or, if they cannot all be taken, the last slot on the way.
const Value* follow_steps(const Value& root, std::span<const Step> steps);

}  // namespace kubelith::admission
