// StorageObjectInUseProtection and PersistentVolumeClaimResize.
#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/gen/gates.h"
#include "core/gen/storage_v1.h"
#include "core/groups/common/resources.h"

namespace kubelith::admission {
namespace {

using core::v1::PersistentVolumeClaim;

void add_finalizer(Editor& e, meta::v1::ObjectMeta metadata, std::string_view finalizer) {
  if (!metadata.is_set() || has_item(metadata.finalizers(), finalizer)) return;
  e.append(metadata.finalizers(), Value::string(e.arena(), finalizer));
}

// Why the claim cannot grow, or "".
std::string obstacle_to_growth(Request& request, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  if (previous.status().phase() != "Bound") return "it is not bound to a volume yet";
  const std::string_view name = storage_class_of(claim);
  if (name.empty() || name != storage_class_of(previous)) return "no StorageClass provisioned it";
  const auto of_class = stored<storage::v1::StorageClass>(request, kStorageClassKind, {}, name);
  if (!of_class.is_set()) {
    return is_known_absent(request, kStorageClassKind, {}, name) ? concat("its StorageClass ", quote(name), " is gone")
                                                                 : "";
  }
  if (of_class.allow_volume_expansion().value()) return "";
  return concat("its StorageClass ", quote(name), " does not set allowVolumeExpansion");
}

}  // namespace

void protect_storage_in_use(Request& request) {
  Editor& e = request.editor;
  add_finalizer(e, created<core::v1::PersistentVolume>(request).metadata(), "kubernetes.io/pv-protection");
  add_finalizer(e, created<PersistentVolumeClaim>(request).metadata(), "kubernetes.io/pvc-protection");
  if (e.enabled(Gate::VolumeAttributesClass)) {
    add_finalizer(e, created<storage::v1::VolumeAttributesClass>(request).metadata(), "kubernetes.io/vac-protection");
  }
}

void check_claim_resize(Request& request) {
  const auto claim = updated<PersistentVolumeClaim>(request);
  if (!claim.is_set()) return;
  const auto previous = request.previous_as<PersistentVolumeClaim>();
  const QuantityText size = claim.spec().resources().requests()["storage"];
  const QuantityText before = previous.spec().resources().requests()["storage"];
  if (quantity_of(size) <= quantity_of(before)) return;
  const std::string obstacle = obstacle_to_growth(request, claim, previous);
  if (obstacle.empty()) return;
  request.refuse(size, "claim-cannot-grow"_rule,
                 concat("this claim cannot grow, because ", obstacle, "; keep it at ", before.text()));
}

}  // namespace kubelith::admission
