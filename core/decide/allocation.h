// Which devices the scheduler would give to claims. docs/allocation.md describes the answer.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/decide/cluster.h"

namespace kubelith {

inline constexpr uint64_t kDefaultAllocationSteps = 50'000'000;

struct AllocationQuestion {
  std::string_view node;
  // NAME or NAMESPACE/NAME, in the order of a pod's claims. If empty, all that are not allocated yet.
  std::span<const std::string_view> claims;
  uint64_t max_steps = kDefaultAllocationSteps;
};

// Throws std::invalid_argument for a node or claim that the cluster does not have.
Value allocate(Arena& arena, const Cluster& cluster, const AllocationQuestion& question);

}  // namespace kubelith
