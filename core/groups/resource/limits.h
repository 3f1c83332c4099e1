// The limits of resource.k8s.io that both its rules and the allocator need.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kubelith::resource {

inline constexpr size_t kMostDevicesInClaim = 32;
inline constexpr size_t kMostAttributesAndCapacities = 32;  // of one device
inline constexpr size_t kLongestDomain = 63;                // also of a driver's name
inline constexpr size_t kLongestIdentifier = 32;
inline constexpr size_t kLongestAttributeValue = 64;
inline constexpr uint64_t kMostExpressionCost = 1'000'000;

}  // namespace kubelith::resource
