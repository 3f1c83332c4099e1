// PersistentVolume.
// Answers to pkg/apis/core/validation and pkg/registry/core/persistentvolume.
#include "core/groups/storage/persistent_volumes.h"

#include <utility>

#include "core/gen/gates.h"
#include "core/groups/common/resources.h"
#include "core/groups/common/scheduling.h"
#include "core/groups/storage/claims.h"
#include "core/groups/storage/sources.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace core::v1;

namespace {

bool is_root(std::string_view path) {
  if (!path.starts_with('/')) return false;
  size_t depth = 0;
  for (const std::string_view part : split(path, '/')) {
    if (part == "..") {
      depth -= depth > 0 ? 1 : 0;
    } else if (!part.empty() && part != ".") {
      ++depth;
    }
  }
  return depth == 0;
}

void check_sources(Checker& c, PersistentVolumeSpec spec, std::string_view name, bool has_affinity) {
  SourceChoice choice(c, spec);
  choice.offer(spec.host_path());
  choice.offer(spec.gce_persistent_disk());
  choice.offer(spec.aws_elastic_block_store());
  choice.offer(spec.glusterfs());
  choice.offer(spec.flocker());
  choice.offer(spec.nfs());
  choice.offer(spec.rbd());
  choice.offer(spec.quobyte());
  choice.offer(spec.cephfs(), "cephFS");
  if (const ISCSIPersistentVolumeSource iscsi = spec.iscsi(); choice.takes(iscsi)) {
    check_source(c, iscsi);
    check_iscsi_interface_name(c, Path(iscsi.target_portal()).up().child("targetportal"), name, iscsi);
  }
  choice.offer(spec.cinder());
  choice.offer(spec.fc());
  choice.force(spec.flex_volume());
  choice.offer(spec.azure_file());
  choice.offer(spec.vsphere_volume());
  choice.offer(spec.photon_persistent_disk());
  choice.offer(spec.portworx_volume());
  choice.offer(spec.azure_disk());
  choice.offer(spec.scale_io());
  if (choice.takes(spec.local())) {
    check_source(c, spec.local());
    if (!has_affinity) {
      c.missing(spec.node_affinity(), "local-volume-affinity"_rule, "say which node has this local volume");
    }
  }
  choice.offer(spec.storageos());
  choice.offer(spec.csi());
  choice.require_one();

  if (spec.persistent_volume_reclaim_policy() == "Recycle" && is_root(spec.host_path().path())) {
    c.forbidden(spec.persistent_volume_reclaim_policy(), "recycle-root"_rule,
                "recycling this volume would wipe the node's root folder: use Retain");
  }
}

void check_capacity(Checker& c, Map<QuantityText> capacity) {
  c.required(capacity);
  if (capacity.size() != 1 || !capacity.contains("storage")) {
    c.not_supported(capacity, "volume-capacity"_rule, "give storage and nothing else, as in storage: 1Gi");
  }
  for (auto [name, amount] : capacity) {
    if (quantity_of(amount).sign() <= 0) c.invalid(amount, "volume-capacity"_rule, "use an amount above 0");
  }
}

void check_spec(Checker& c, PersistentVolumeSpec spec, std::string_view name, PersistentVolumeSpec previous) {
  check_access_modes(c, spec.access_modes());
  check_capacity(c, spec.capacity());
  c.one_of(spec.persistent_volume_reclaim_policy(), {"Delete", "Recycle", "Retain"});
  if (const VolumeNodeAffinity affinity = spec.node_affinity(); affinity.is_set() && c.required(affinity.required())) {
    check_node_selector(c, affinity.required(),
                        {.invalid_values = c.before(Change::NodeSelectorValuesChecked) ||
                                           has_invalid_values(previous.node_affinity().required())});
  }
  check_sources(c, spec, name, spec.node_affinity().is_set());
  c.format(spec.storage_class_name(), kDnsSubdomain);
  c.one_of(spec.volume_mode(), {"Block", "Filesystem"});
  if (const String attributes = spec.volume_attributes_class_name(); attributes.is_set()) {
    if (c.required(attributes)) c.format(attributes, kDnsSubdomain);
    if (!spec.csi().is_set()) {
      c.missing(spec.csi(), "attributes-class-csi"_rule, "use a csi source, or remove volumeAttributesClassName");
    }
  }
}

// A CSI volume may be given the secret for expanding it, once.
bool keeps_csi_source(CSIPersistentVolumeSource now, CSIPersistentVolumeSource before) {
  if (!now.is_set() || !before.is_set() || before.controller_expand_secret_ref().is_set()) return same(now, before);
  return same_except(now, before, {now.controller_expand_secret_ref()});
}

bool keeps_source(PersistentVolumeSpec now, PersistentVolumeSpec before) {
  return keeps_csi_source(now.csi(), before.csi()) &&
         same_except(now, before,
                     {now.csi(), now.capacity(), now.access_modes(), now.claim_ref(),
                      now.persistent_volume_reclaim_policy(), now.storage_class_name(), now.mount_options(),
                      now.volume_mode(), now.node_affinity(), now.volume_attributes_class_name()});
}

// Empty for a label that was never in beta.
std::string_view stable_label(std::string_view beta) {
  constexpr std::pair<std::string_view, std::string_view> kSuccessors[] = {
      {"failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"},
      {"failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"},
      {"beta.kubernetes.io/os", "kubernetes.io/os"},
      {"beta.kubernetes.io/arch", "kubernetes.io/arch"},
      {"beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"},
  };
  for (const auto& [label, successor] : kSuccessors) {
    if (label == beta) return successor;
  }
  return "";
}

bool keeps_requirements(List<NodeSelectorRequirement> now, List<NodeSelectorRequirement> before) {
  if (now.size() != before.size()) return false;
  for (size_t i = 0; i < now.size(); ++i) {
    const String key = now[i].key();
    if (key != before[i].key() && key != stable_label(before[i].key())) return false;
    if (!same_except(now[i], before[i], {key})) return false;
  }
  return true;
}

bool keeps_affinity(VolumeNodeAffinity now, VolumeNodeAffinity before) {
  const List<NodeSelectorTerm> terms = now.required().node_selector_terms();
  const List<NodeSelectorTerm> old_terms = before.required().node_selector_terms();
  if (!now.is_set() || now.required().is_set() != before.required().is_set() || terms.size() != old_terms.size()) {
    return false;
  }
  for (size_t i = 0; i < terms.size(); ++i) {
    if (!keeps_requirements(terms[i].match_expressions(), old_terms[i].match_expressions()) ||
        !keeps_requirements(terms[i].match_fields(), old_terms[i].match_fields())) {
      return false;
    }
  }
  return true;
}

void check_update(Checker& c, PersistentVolumeSpec now, PersistentVolumeSpec before) {
  if (!keeps_source(now, before)) {
    c.forbidden(Path(now).child("persistentvolumesource"), "volume-source-immutable"_rule,
                "a volume's source cannot change: restore it, or create a new PersistentVolume");
  }
  Rename(c, now.volume_mode(), Path(now.volume_mode()).as("volumeMode"))
      ->immutable(now.volume_mode(), before.volume_mode());
  if (before.node_affinity().is_set() && !c.enabled(Gate::MutablePVNodeAffinity) &&
      !keeps_affinity(now.node_affinity(), before.node_affinity())) {
    c.invalid(Path(now.node_affinity()).as("nodeAffinity"), "volume-affinity-immutable"_rule,
              "once set, this can change only from a beta label to its successor: restore it");
  }
  const String attributes = now.volume_attributes_class_name();
  if (!same(attributes, before.volume_attributes_class_name())) {
    check_attributes_class_change(c, attributes, !attributes.is_set());
  }
}

void check_mount_options_annotation(Checker& c, PersistentVolume volume) {
  constexpr std::string_view kAnnotation = "volume.beta.kubernetes.io/mount-options";
  const String options = volume.metadata().annotations()[kAnnotation];
  if (!options.is_set()) return;
  const PersistentVolumeSpec spec = volume.spec();
  for (const View source : std::initializer_list<View>{
           spec.gce_persistent_disk(), spec.aws_elastic_block_store(), spec.glusterfs(), spec.nfs(), spec.rbd(),
           spec.iscsi(), spec.cinder(), spec.cephfs(), spec.azure_file(), spec.vsphere_volume(), spec.quobyte(),
           spec.azure_disk(), spec.photon_persistent_disk()}) {
    if (!source.is_set()) continue;
    c.warn(options, "deprecated-annotation"_rule, "this annotation is deprecated: use spec.mountOptions");
    return;
  }
  c.forbidden(Path(options).up().child(kAnnotation), "mount-options-annotation"_rule,
              "this kind of volume does not take the annotation: use spec.mountOptions");
}

void warn_of_volume(Checker& c, PersistentVolume volume) {
  warn_of_class_annotation(c, volume.metadata().annotations());
  const PersistentVolumeSpec spec = volume.spec();
  if (spec.persistent_volume_reclaim_policy() == "Recycle") {
    c.warn(spec.persistent_volume_reclaim_policy(), "recycle-deprecated"_rule,
           "Recycle is deprecated: use Retain, or let a StorageClass provision volumes");
  }
  for (const NodeSelectorTerm term : spec.node_affinity().required().node_selector_terms()) {
    warn_of_node_selector_term(c, term);
  }
  warn_of_removed_drivers(c, spec);
}

}  // namespace

void check_persistent_volume(Checker& c, PersistentVolume volume, PersistentVolume previous) {
  check_metadata_and_finalizers(c, volume.metadata(), Scope::Cluster);
  check_spec(c, volume.spec(), volume.metadata().name(), previous.spec());
  if (previous.is_set()) check_update(c, volume.spec(), previous.spec());
  check_mount_options_annotation(c, volume);
  warn_of_volume(c, volume);
}

void prepare_persistent_volume(Editor& e, PersistentVolume volume, PersistentVolume previous) {
  if (!e.enabled(Gate::VolumeAttributesClass) && !previous.spec().volume_attributes_class_name().is_set()) {
    e.drop(volume.spec().volume_attributes_class_name(), Gate::VolumeAttributesClass);
  }
}

void check_inline_volume(Checker& c, PersistentVolumeSpec spec) {
  const auto forbid = [&c](View field, bool is_used) {
    if (is_used) c.forbidden(field, "inline-volume-field"_rule, "an inline volume cannot choose this: remove it");
  };
  forbid(spec.claim_ref(), spec.claim_ref().is_set());
  forbid(spec.capacity(), !spec.capacity().empty());
  forbid(spec.node_affinity(), spec.node_affinity().is_set());
  forbid(spec.storage_class_name(), spec.storage_class_name().is_set());
  forbid(spec.volume_mode(), spec.volume_mode().is_set() && spec.volume_mode() != "Filesystem");
  const String policy = spec.persistent_volume_reclaim_policy();
  forbid(policy, policy.is_set() && policy != "Retain");
  c.required(spec.csi());
  check_access_modes(c, spec.access_modes());
  check_sources(c, spec, "", false);
}

}  // namespace kubelith
