#pragma once

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

void check_persistent_volume(Checker& c, core::v1::PersistentVolume volume, core::v1::PersistentVolume previous);
void prepare_persistent_volume(Editor& e, core::v1::PersistentVolume volume, core::v1::PersistentVolume previous);

// The spec that a VolumeAttachment holds for a pod's own volume.
void check_inline_volume(Checker& c, core::v1::PersistentVolumeSpec spec);

}  // namespace kubelith
