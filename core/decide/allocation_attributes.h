// A device's attributes and capacities, as expressions and constraints see them.
#pragma once

#include <string>
#include <vector>

#include "core/decide/allocation_inventory.h"

namespace kubelith::allocation {

// The value of `device` in a selector, and of an item of `devices` in a set constraint.
cel::Datum variable_of(Context& context, Device& device);

// The value of the attribute DOMAIN/NAME, or null if the device does not have it.
cel::Datum attribute_of(Context& context, const Device& device, std::string_view name);

// A text for each value of a scalar or list, equal only for the same type and spelling.
// Empty for what no attribute could hold.
std::vector<std::string> spell_values(Arena& arena, cel::Datum attribute);

}  // namespace kubelith::allocation
