// What a cluster makes of a claim, for when only its manifest is at hand.
#pragma once

#include "core/gen/core_v1.h"
#include "core/rules/editor.h"

namespace kubelith {

// A claim that was deployed earlier has its volume by now, and only a bound claim may grow.
inline void assume_bound_if_claim(Editor& e, View object) {
  if (object.raw().type() != core::v1::PersistentVolumeClaim::kType) return;
  const core::v1::PersistentVolumeClaim claim(object.slot());
  e.set_text(claim.status().phase(), "Bound");
  e.copy(claim.status().access_modes(), claim.spec().access_modes());
  e.copy(claim.status().capacity(), claim.spec().resources().requests());
}

}  // namespace kubelith
