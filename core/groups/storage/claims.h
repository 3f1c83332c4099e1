// PersistentVolumeClaims, and their specs in templates. `previous` is unset on a create.
#pragma once

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

void check_claim_spec(Checker& c, core::v1::PersistentVolumeClaimSpec spec,
                      core::v1::PersistentVolumeClaimSpec previous = {});
void warn_of_claim_spec(Checker& c, core::v1::PersistentVolumeClaimSpec spec);

// Also of a ResourceClaimTemplate.
void check_claim_template_metadata(Checker& c, meta::v1::ObjectMeta metadata);
// The template of a pod's ephemeral volume.
void check_claim_template(Checker& c, core::v1::PersistentVolumeClaimTemplate claim);

void check_claim(Checker& c, core::v1::PersistentVolumeClaim claim, core::v1::PersistentVolumeClaim previous);
void prepare_claim(Editor& e, core::v1::PersistentVolumeClaim claim, core::v1::PersistentVolumeClaim previous);

// What claims share with PersistentVolumes.
void check_access_modes(Checker& c, List<String> modes);
void warn_of_class_annotation(Checker& c, Map<String> annotations);
// Of a volumeAttributesClassName that an update has changed.
void check_attributes_class_change(Checker& c, String name, bool is_removed);

}  // namespace kubelith
