// The spec of a PersistentVolumeClaim, wherever it stands. `previous` is unset on a create.
#pragma once

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"

namespace kubelith {

void check_claim_spec(Checker& c, core::v1::PersistentVolumeClaimSpec spec,
                      core::v1::PersistentVolumeClaimSpec previous = {});
void warn_of_claim_spec(Checker& c, core::v1::PersistentVolumeClaimSpec spec);

// The template of a pod's ephemeral volume.
void check_claim_template(Checker& c, core::v1::PersistentVolumeClaimTemplate claim, bool allow_invalid_selector);

}  // namespace kubelith
