// The kinds of storage.k8s.io that describe storage on offer.
#pragma once

#include "core/gen/storage_v1.h"
#include "core/rules/checker.h"

namespace kubelith {

void check_storage_class(Checker& c, storage::v1::StorageClass storage_class, storage::v1::StorageClass previous);
void check_attributes_class(Checker& c, storage::v1::VolumeAttributesClass attributes,
                            storage::v1::VolumeAttributesClass previous);
void check_storage_capacity(Checker& c, storage::v1::CSIStorageCapacity capacity,
                            storage::v1::CSIStorageCapacity previous);

}  // namespace kubelith
