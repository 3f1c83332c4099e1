// How much of a device's capacity a request takes.
#pragma once

#include <optional>
#include <vector>

#include "core/decide/allocation_inventory.h"

namespace kubelith::allocation {

// In the order of the device's capacities, each raised to what its policy allows. Nothing if the device lacks a
// capacity that is requested, or a policy allows no such amount.
std::optional<std::vector<Quantity>> amounts_taken(const Context& context, v1::Device device,
                                                   Map<QuantityText> requested);

}  // namespace kubelith::allocation
