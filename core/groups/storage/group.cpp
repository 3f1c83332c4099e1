// The defaults of volumes and of storage.k8s.io, and the list of this folder's kinds.
// Answers to the defaults of pkg/apis/core/v1 and pkg/apis/storage/v1.
#include "core/rules/group.h"

#include <algorithm>

#include "core/gen/gates.h"
#include "core/gen/storage_v1alpha1.h"
#include "core/gen/storage_v1beta1.h"
#include "core/groups/common/image.h"
#include "core/groups/common/resources.h"
#include "core/groups/storage/claims.h"
#include "core/groups/storage/classes.h"
#include "core/groups/storage/csi.h"
#include "core/groups/storage/persistent_volumes.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace core::v1;
using namespace storage::v1;

namespace {

void default_volume(Editor& e, Volume volume) {
  const std::span<Value> fields = volume.raw().fields();
  const auto is_source = [volume](const Value& field) { return !field.is_absent() && &field != volume.name().slot(); };
  if (std::none_of(fields.begin(), fields.end(), is_source)) e.reset(volume.empty_dir());
  if (const ImageVolumeSource image = volume.image(); image.is_set() && e.enabled(Gate::ImageVolume)) {
    e.default_text(image.pull_policy(), default_pull_policy(image.reference()));
  }
}

template <class Source>
void default_file_mode(Editor& e, Source source) {
  e.default_number(source.default_mode(), 0644);
}

void default_host_path(Editor& e, HostPathVolumeSource source) { e.default_text(source.type(), ""); }

void default_token(Editor& e, ServiceAccountTokenProjection token) {
  e.default_number(token.expiration_seconds(), 3600);
}

void default_persistent_volume(Editor& e, PersistentVolume volume) {
  e.default_text(volume.spec().persistent_volume_reclaim_policy(), "Retain");
  e.default_text(volume.spec().volume_mode(), "Filesystem");
  e.default_text(volume.status().phase(), "Pending");
}

void default_persistent_volume_spec(Editor& e, PersistentVolumeSpec spec) { round_up_to_milli(e, spec.capacity()); }

void default_claim(Editor& e, PersistentVolumeClaim claim) {
  e.default_text(claim.status().phase(), "Pending");
  round_up_to_milli(e, claim.status().capacity());
  round_up_to_milli(e, claim.status().allocated_resources());
}

void default_claim_spec(Editor& e, PersistentVolumeClaimSpec spec) {
  e.default_text(spec.volume_mode(), "Filesystem");
  round_up_to_milli(e, spec.resources().limits());
  round_up_to_milli(e, spec.resources().requests());
}

void default_storage_class(Editor& e, StorageClass storage_class) {
  e.default_text(storage_class.reclaim_policy(), "Delete");
  e.default_text(storage_class.volume_binding_mode(), "Immediate");
}

void default_csi_driver(Editor& e, CSIDriverSpec spec) {
  e.default_bool(spec.attach_required(), true);
  e.default_bool(spec.pod_info_on_mount(), false);
  e.default_bool(spec.storage_capacity(), false);
  e.default_bool(spec.requires_republish(), false);
  e.default_text(spec.fs_group_policy(), "ReadWriteOnceWithFSType");
  if (spec.volume_lifecycle_modes().empty()) {
    e.append(spec.volume_lifecycle_modes(), Value::string(e.arena(), "Persistent"));
  }
  if (e.enabled(Gate::SELinuxMountReadWriteOncePod)) e.default_bool(spec.se_linux_mount(), false);
  if (e.since(Change::PreventSchedulingDefault) && e.enabled(Gate::VolumeLimitScaling)) {
    e.default_bool(spec.prevent_pod_scheduling_if_missing(), false);
  }
}

constexpr KindRules kKinds[] = {
    kKindRules<PersistentVolume, check_persistent_volume, kStatusSubresource, prepare_persistent_volume>,
    kKindRules<PersistentVolumeClaim, check_claim, kStatusSubresource, prepare_claim>,
    kKindRules<StorageClass, check_storage_class>,
    kKindRules<VolumeAttributesClass, check_attributes_class>,
    kKindRules<CSIStorageCapacity, check_storage_capacity>,
    kKindRules<CSIDriver, check_csi_driver, kNoTraits, prepare_csi_driver>,
    kKindRules<CSINode, check_csi_node, kStatusSubresource>,
    kKindRules<VolumeAttachment, check_attachment, kStatusSubresource>,
};

constexpr Defaulter kDefaulters[] = {
    kDefaulter<Volume, default_volume>,
    kDefaulter<ConfigMapVolumeSource, default_file_mode>,
    kDefaulter<SecretVolumeSource, default_file_mode>,
    kDefaulter<DownwardAPIVolumeSource, default_file_mode>,
    kDefaulter<ProjectedVolumeSource, default_file_mode>,
    kDefaulter<HostPathVolumeSource, default_host_path>,
    kDefaulter<ServiceAccountTokenProjection, default_token>,
    kDefaulter<PersistentVolume, default_persistent_volume>,
    kDefaulter<PersistentVolumeSpec, default_persistent_volume_spec>,
    kDefaulter<PersistentVolumeClaim, default_claim>,
    kDefaulter<PersistentVolumeClaimSpec, default_claim_spec>,
    kDefaulter<StorageClass, default_storage_class>,
    kDefaulter<CSIDriverSpec, default_csi_driver>,
};

// The server drops these from claims and volumes, but never from the templates that hold their specs.
constexpr GatedField kGatedFields[] = {
    {PersistentVolumeSpec::kType, "volumeAttributesClassName", kNoGate},
    {PersistentVolumeClaimSpec::kType, "volumeAttributesClassName", kNoGate},
    {TypedObjectReference::kType, "namespace", kNoGate},
    {PersistentVolumeClaimStatus::kType, "allocatedResources", kNoGate},
    {PersistentVolumeClaimStatus::kType, "allocatedResourceStatuses", kNoGate},
    {PersistentVolumeClaimStatus::kType, "currentVolumeAttributesClassName", kNoGate},
    {PersistentVolumeClaimStatus::kType, "modifyVolumeStatus", kNoGate},
    {PersistentVolumeClaimStatus::kType, "healthStatus", kNoGate},
};

constexpr Conversion kConversions[] = {
    {storage::v1alpha1::VolumeAttributesClass::kType, VolumeAttributesClass::kType},
    {storage::v1beta1::VolumeAttributesClass::kType, VolumeAttributesClass::kType},
};

}  // namespace

extern constexpr Group kStorageGroup{kKinds, kDefaulters, kGatedFields, kConversions};

}  // namespace kubelith
