// Writes to the status of volumes, claims, attachments and CSI nodes.
#include "core/groups/status.h"

#include "core/gen/gates.h"
#include "core/groups/common/resources.h"
#include "core/groups/storage/csi.h"
#include "core/rules/formats.h"
#include "core/rules/string_set.h"

namespace kubelith::subresources {
namespace {

using core::v1::PersistentVolume;
using core::v1::PersistentVolumeClaim;
using core::v1::PersistentVolumeClaimStatus;
using storage::v1::CSINode;
using storage::v1::VolumeAttachment;

void prepare_volume_status(Editor& e, PersistentVolume volume, PersistentVolume previous) {
  keep_spec(e, volume, previous);
  const TimeText time = volume.status().last_phase_transition_time();
  const TimeText before = previous.status().last_phase_transition_time();
  if (volume.status().phase() == previous.status().phase()) {
    if (!time.is_set()) e.copy(time, before);
  } else if (same(time, before)) {
    e.clear(time);
  }
}

void date_phase(Editor& e, View volume, std::string_view now) {
  e.default_text(PersistentVolume(volume.slot()).status().last_phase_transition_time(), now);
}

void check_volume_status(Checker& c, PersistentVolume volume, PersistentVolume /*previous*/) {
  check_finalizer_names(c, volume.metadata());
}

void prepare_claim_status(Editor& e, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  keep_spec(e, claim, previous);
  const auto drop = [&](auto field, Gate gate) {
    if (!e.enabled(gate) && !(previous.status().*field)().is_set()) e.drop((claim.status().*field)(), gate);
  };
  drop(&PersistentVolumeClaimStatus::allocated_resources, Gate::RecoverVolumeExpansionFailure);
  drop(&PersistentVolumeClaimStatus::allocated_resource_statuses, Gate::RecoverVolumeExpansionFailure);
  drop(&PersistentVolumeClaimStatus::current_volume_attributes_class_name, Gate::VolumeAttributesClass);
  drop(&PersistentVolumeClaimStatus::modify_volume_status, Gate::VolumeAttributesClass);
  drop(&PersistentVolumeClaimStatus::health_status, Gate::CSIVolumeHealth);
}

// Reports at the map. Returns whether the server goes on to the value.
bool check_resized_resource(Checker& c, String name) {
  const Rename at_map(c, name, Path(name).up());
  if (!c.format(name, kQualifiedName, Unset::IsChecked)) return false;
  if (name == "storage" || !is_native_resource(name)) return true;
  c.not_supported(name, "claim-status-resource"_rule,
                  concat(quote(name), " is not a claim's resource; use storage, or a name with a domain of your own"));
  return false;
}

void check_claim_status(Checker& c, PersistentVolumeClaim claim, PersistentVolumeClaim /*previous*/) {
  const PersistentVolumeClaimStatus status = claim.status();
  check_finalizer_names(c, claim.metadata());
  for (const auto [name, amount] : status.capacity()) c.non_negative(amount);
  for (const auto [name, amount] : status.allocated_resources()) {
    if (!check_resized_resource(c, name)) continue;
    if (c.non_negative(amount)) check_resource_quantity(c, "storage", amount);
  }
  for (const auto [name, step] : status.allocated_resource_statuses()) {
    check_resized_resource(c, name);
    Rename(c, step, Path(step).up())
        ->one_of(step, {"ControllerResizeInProgress", "ControllerResizeInfeasible", "NodeResizePending",
                        "NodeResizeInProgress", "NodeResizeInfeasible"});
  }
  check_volume_health(c, status.health_status().health_conditions());
}

void check_attachment_status(Checker& c, VolumeAttachment attachment, VolumeAttachment previous) {
  constexpr size_t kMostMetadataBytes = size_t{256} << 10;
  constexpr size_t kLongestError = 1024;
  check_attachment(c, attachment, previous);
  const auto status = attachment.status();
  size_t bytes = 0;
  for (const auto [key, value] : status.attachment_metadata()) bytes += key.size() + value.size();
  if (bytes > kMostMetadataBytes) {
    c.report(status.attachment_metadata(), Reason::TooLong, "too-long"_rule,
             concat("keys and values take ", bytes, " bytes; keep them within ", kMostMetadataBytes));
  }
  for (const auto error : {status.attach_error(), status.detach_error()}) {
    c.max_bytes(error.message(), kLongestError);
    c.non_negative(error.error_code());
  }
}

void check_csi_node_status(Checker& c, CSINode node, CSINode /*previous*/) {
  StringSet drivers(c.arena());
  for (const auto health : node.status().storage_health()) {
    if (c.required(health.name())) check_listed_once(c, drivers, health, health.name());
    for (const auto condition : health.health_conditions()) {
      c.required(condition.status());
      c.required(condition.reason());
    }
  }
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<CSINode, check_csi_node_status, keep_spec_and_metadata<CSINode>>,
    kStatusRules<PersistentVolume, check_volume_status, prepare_volume_status>.dating(date_phase),
    kStatusRules<PersistentVolumeClaim, check_claim_status, prepare_claim_status>,
    kStatusRules<VolumeAttachment, check_attachment_status, keep_spec_and_metadata<VolumeAttachment>>,
};

}  // namespace

extern constexpr std::span<const SubresourceRules> kStorage = kRules;

}  // namespace kubelith::subresources
