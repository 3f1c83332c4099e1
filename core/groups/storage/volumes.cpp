// Answers to the rules of volumes in pkg/apis/core/validation.
#include "core/groups/storage/volumes.h"

#include "core/groups/storage/claims.h"
#include "core/groups/storage/projections.h"
#include "core/groups/storage/sources.h"
#include "core/rules/formats.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace core::v1;

namespace {

struct VolumeLeniency {
  bool any_token_path;
  bool empty_image_reference;
};

bool allows_empty_image_reference(const Checker& c, const VolumeContext& context) {
  // A template could once leave the reference for its controller to fill in.
  if (c.before(Change::ImageReferenceInTemplates)) return context.pod_name.empty();
  for (const Volume volume : context.previous) {
    if (volume.image().is_set() && volume.image().reference().empty()) return true;
  }
  return false;
}

// Its claim is named "POD-VOLUME".
void check_ephemeral(Checker& c, Volume volume, std::string_view pod_name) {
  const PersistentVolumeClaimTemplate claim = volume.ephemeral().volume_claim_template();
  if (c.required(claim)) check_claim_template(c, claim);
  if (pod_name.empty() || volume.name().empty()) return;
  if (pod_name.size() + volume.name().size() < kLongestSubdomain && is_dns1123_subdomain(pod_name) &&
      is_dns1123_label(volume.name())) {
    return;
  }
  const std::string claim_name = concat(pod_name, '-', volume.name().value());
  if (is_dns1123_subdomain(claim_name)) return;
  c.invalid(volume.name(), "ephemeral-claim-name"_rule,
            concat("the volume's claim would be named ", quote(claim_name),
                   ", which is not a DNS name of up to 253 bytes: rename the pod or the volume"));
}

void check_volume_source(Checker& c, Volume volume, std::string_view pod_name, VolumeLeniency leniency) {
  SourceChoice choice(c, volume);
  choice.offer(volume.empty_dir());
  choice.offer(volume.host_path());
  choice.offer(volume.git_repo());
  choice.offer(volume.gce_persistent_disk());
  choice.offer(volume.aws_elastic_block_store());
  if (choice.takes(volume.secret())) check_files(c, volume.secret());
  choice.offer(volume.nfs());
  choice.offer(volume.iscsi());
  if (volume.iscsi().is_set()) check_iscsi_interface_name(c, volume.name(), volume.name(), volume.iscsi());
  choice.offer(volume.glusterfs());
  choice.offer(volume.flocker());
  choice.offer(volume.persistent_volume_claim());
  choice.offer(volume.rbd());
  choice.offer(volume.cinder());
  choice.offer(volume.cephfs(), "cephFS");
  choice.offer(volume.quobyte());
  if (choice.takes(volume.downward_api(), "downwarAPI")) check_files(c, volume.downward_api());
  choice.offer(volume.fc());
  choice.offer(volume.flex_volume());
  if (choice.takes(volume.config_map())) check_files(c, volume.config_map());
  choice.offer(volume.azure_file());
  choice.offer(volume.vsphere_volume());
  choice.offer(volume.photon_persistent_disk());
  choice.offer(volume.portworx_volume());
  choice.offer(volume.azure_disk());
  choice.offer(volume.storageos());
  if (choice.takes(volume.projected())) check_files(c, volume.projected(), leniency.any_token_path);
  choice.offer(volume.scale_io());
  choice.offer(volume.csi());
  if (choice.takes(volume.ephemeral())) check_ephemeral(c, volume, pod_name);
  if (const ImageVolumeSource image = volume.image(); choice.takes(image)) {
    if (!leniency.empty_image_reference) c.required(image.reference());
    if (c.required(image.pull_policy())) c.one_of(image.pull_policy(), {"Always", "IfNotPresent", "Never"});
  }
  choice.require_one();
}

void check_no_use_of_own_claims(Checker& c, List<Volume> volumes, std::string_view pod_name) {
  StringSet ephemeral(c.arena());
  for (const Volume volume : volumes) {
    if (volume.ephemeral().is_set()) ephemeral.insert(volume.name());
  }
  if (ephemeral.empty()) return;
  for (const Volume volume : volumes) {
    const String claim = volume.persistent_volume_claim().claim_name();
    if (!claim.value().starts_with(pod_name)) continue;
    std::string_view rest = claim.value().substr(pod_name.size());
    if (take_char(rest, '-') && ephemeral.contains(rest)) {
      c.invalid(claim, "ephemeral-claim-reused"_rule,
                concat("this is the claim of the ephemeral volume ", quote(rest), ": mount that volume instead"));
    }
  }
}

}  // namespace

bool has_backstep(std::string_view path) {
  return path == ".." || path.starts_with("../") || path.ends_with("/..") ||
         path.find("/../") != std::string_view::npos;
}

void check_no_backsteps(Checker& c, String path) {
  if (has_backstep(path)) c.invalid(path, "path-backstep"_rule, concat("write ", quote(path), " without '..'"));
}

void check_descending_path(Checker& c, String path) {
  if (path.value().starts_with('/')) {
    c.invalid(path, "path-relative"_rule, concat(quote(path), " is not relative: remove the first '/'"));
  }
  check_no_backsteps(c, path);
}

void check_volumes(Checker& c, List<Volume> volumes, const VolumeContext& context, UsableVolumes& usable) {
  const VolumeLeniency leniency{has_escaping_token_path(context.previous), allows_empty_image_reference(c, context)};
  usable.reserve(volumes.size());
  for (const Volume volume : volumes) {
    const size_t errors_before = c.error_count();
    check_volume_source(c, volume, context.pod_name, leniency);
    if (c.required(volume.name())) c.format(volume.name(), kDnsLabel);
    if (usable.contains(volume.name())) {
      c.duplicate(volume.name(), "volume-name-repeated"_rule,
                  concat("another volume is named ", quote(volume.name()), ": rename one"));
    }
    if (c.error_count() == errors_before) usable.add(volume);
  }
  if (!context.pod_name.empty()) check_no_use_of_own_claims(c, volumes, context.pod_name);
}

void warn_of_volumes(Checker& c, List<Volume> volumes) {
  for (const Volume volume : volumes) {
    warn_of_removed_drivers(c, volume);
    if (volume.flocker().is_set()) warn_of_removed_driver(c, volume.flocker(), 25);
    if (volume.quobyte().is_set()) warn_of_removed_driver(c, volume.quobyte(), 25);
    if (volume.git_repo().is_set()) {
      c.warn(volume.git_repo(), "git-repo-deprecated"_rule,
             "gitRepo volumes are deprecated: clone into an emptyDir from an init container");
    }
    if (volume.ephemeral().is_set()) warn_of_claim_spec(c, volume.ephemeral().volume_claim_template().spec());
    warn_of_files(c, volume);
  }
}

}  // namespace kubelith
