// Spares the search from trying every choice for earlier requests when none could help a later one.
#pragma once

#include <span>

#include "core/decide/allocation_demands.h"

namespace kubelith::allocation {

// Whether `requests` have too few fitting devices between them, even with no constraints and no counters.
// False if searching on could end in a failed selector, because that outcome comes first.
bool is_short_of_devices(Context& context, const Inventory& inventory, Demands& demands, std::span<Request> requests);

}  // namespace kubelith::allocation
