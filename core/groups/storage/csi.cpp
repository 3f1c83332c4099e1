// Answers to pkg/apis/storage/validation and pkg/registry/storage.
#include "core/groups/storage/csi.h"

#include "core/gen/gates.h"
#include "core/groups/storage/persistent_volumes.h"
#include "core/groups/storage/sources.h"
#include "core/rules/generation.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace storage::v1;

namespace {

void check_tokens(Checker& c, CSIDriverSpec spec, CSIDriverSpec previous) {
  StringSet audiences(c.arena());
  for (const TokenRequest request : spec.token_requests()) {
    if (audiences.insert(request.audience())) {
      c.in_range(request.expiration_seconds(), 600, int64_t{1} << 32);
    } else {
      c.duplicate(request.audience(), "token-audience-repeated"_rule,
                  concat("ask for one token for the audience ", quote(request.audience())));
    }
  }
  const Bool in_secrets = spec.service_account_token_in_secrets();
  if (spec.token_requests().empty()) {
    if (in_secrets.is_set()) c.invalid(in_secrets, "token-in-secrets"_rule, "add tokenRequests, or remove this");
  } else if (!in_secrets.is_set() && c.enabled(Gate::CSIServiceAccountTokenSecrets) &&
             !same(spec.token_requests(), previous.token_requests())) {
    c.warn(in_secrets, "token-in-attributes"_rule,
           "tokens passed as volume attributes may get logged: set this to true if the driver supports it");
  }
}

void check_node_driver(Checker& c, CSINodeDriver driver) {
  check_csi_driver_name(c, driver.name());
  c.required(driver.node_id());
  if (driver.node_id().size() > 256) c.invalid(driver.node_id(), "csi-node-id"_rule, "use 256 bytes or fewer");
  c.non_negative(driver.allocatable().count());
  StringSet keys(c.arena());
  for (const String key : driver.topology_keys()) {
    const Rename at_driver(c, key, Path(key).up(2));
    c.required(key);
    c.format(key, kQualifiedName);
    if (!keys.insert(key)) c.duplicate(key, "topology-repeated"_rule, concat("list ", quote(key), " once"));
  }
}

void check_node_drivers_are_kept(Checker& c, List<CSINodeDriver> drivers, List<CSINodeDriver> previous) {
  StringSet old_names(c.arena());
  for (const CSINodeDriver driver : previous) old_names.insert(driver.name());
  const bool may_reallocate = c.enabled(Gate::MutableCSINodeAllocatableCount);
  for (const CSINodeDriver driver : drivers) {
    const CSINodeDriver before = previous[old_names.position(driver.name())];
    if (!before.is_set()) continue;
    if (may_reallocate ? same_except(driver, before, {driver.allocatable()}) : same(driver, before)) continue;
    c.invalid(Path(driver).as(c.since(Change::CsiNodeDriversAtList) ? "spec.drivers" : "CSINodeDriver"),
              "csi-node-driver-immutable"_rule,
              concat("the entry of ", quote(driver.name()), " cannot change: remove it first, then add it again"));
  }
}

void check_attachment_source(Checker& c, VolumeAttachmentSource source) {
  const bool by_name = source.persistent_volume_name().is_set();
  if (by_name == source.inline_volume_spec().is_set()) {
    c.report(source, by_name ? Reason::Forbidden : Reason::Required, "attachment-one-source"_rule,
             "set exactly one of persistentVolumeName and inlineVolumeSpec");
  } else if (by_name) {
    c.required(source.persistent_volume_name());
  } else {
    check_inline_volume(c, source.inline_volume_spec());
  }
}

}  // namespace

void check_csi_driver(Checker& c, CSIDriver driver, CSIDriver previous) {
  const CSIDriverSpec spec = driver.spec();
  c.one_of(spec.fs_group_policy(), {"File", "None", "ReadWriteOnceWithFSType"});
  for (const String mode : spec.volume_lifecycle_modes()) {
    Rename(c, mode, Path(mode).up())->one_of(mode, {"Persistent", "Ephemeral"});
  }
  c.at_least(spec.node_allocatable_update_period_seconds(), 10);
  check_tokens(c, spec, previous.spec());
  check_metadata_and_finalizers(c, driver.metadata(), Scope::Cluster, previous.is_set() ? kPathSegment : kDnsSubdomain);
  if (!previous.is_set()) return;
  const Bool attaches = spec.attach_required();
  Rename(c, attaches, Path(attaches).up().child("attachedRequired"))
      ->immutable(attaches, previous.spec().attach_required());
  c.immutable(spec.volume_lifecycle_modes(), previous.spec().volume_lifecycle_modes());
}

// Unlike most generations, this one does not start at 1.
void prepare_csi_driver(Editor& e, CSIDriver driver, CSIDriver previous) {
  if (previous.is_set())
    set_generation(e, driver.metadata(), previous.metadata(), !same(driver.spec(), previous.spec()));
}

void check_csi_node(Checker& c, CSINode node, CSINode previous) {
  check_metadata_and_finalizers(c, node.metadata(), Scope::Cluster);
  StringSet names(c.arena());
  for (const CSINodeDriver driver : node.spec().drivers()) {
    check_node_driver(c, driver);
    if (!names.insert(driver.name())) {
      c.duplicate(driver.name(), "csi-node-driver-repeated"_rule,
                  concat("list the driver ", quote(driver.name()), " once"));
    }
  }
  check_node_drivers_are_kept(c, node.spec().drivers(), previous.spec().drivers());
}

void check_attachment(Checker& c, VolumeAttachment attachment, VolumeAttachment previous) {
  check_metadata_and_finalizers(c, attachment.metadata(), Scope::Cluster);
  const VolumeAttachmentSpec spec = attachment.spec();
  check_attachment_source(c, spec.source());
  c.format(spec.node_name(), kDnsSubdomain, Unset::IsChecked);
  if (!previous.is_set() || c.since(Change::DeclarativeStorage)) {
    check_csi_driver_name(c, spec.attacher());
    c.format(spec.source().persistent_volume_name(), kDnsSubdomain);
  } else {
    c.required(spec.attacher());
  }
  if (previous.is_set()) c.immutable(spec, previous.spec());
}

}  // namespace kubelith
