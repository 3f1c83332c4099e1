// What a pod as a whole asks for.
#pragma once

#include <map>
#include <string>

#include "core/base/quantity.h"
#include "core/gen/core_v1.h"

namespace kubelith::admission {

using Amounts = std::map<std::string, Quantity, std::less<>>;

Amounts amounts_of(Map<QuantityText> resources);
void add_to(Amounts& total, const Amounts& more);

struct PodTotals {
  Amounts requests;
  Amounts limits;
};

// The most that its containers need at one time, or what the pod's own `resources` say instead. No overhead.
// A container that is being resized counts with the larger of its spec and its status.
PodTotals totals_of(core::v1::Pod pod);

// Whether the pod's own `resources` name anything that counts.
bool has_pod_level_resources(core::v1::PodSpec spec);

}  // namespace kubelith::admission
