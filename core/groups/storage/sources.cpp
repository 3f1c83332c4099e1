// Answers to the rules of volumes in pkg/apis/core/validation.
#include "core/groups/storage/sources.h"

#include <algorithm>

#include "core/groups/common/resources.h"
#include "core/groups/storage/volumes.h"
#include "core/rules/formats.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace core::v1;

namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool is_alphanumeric(char c) { return is_ascii_letter(c) || is_ascii_digit(c); }

// "eui." or "naa.", then so many letters and digits. The server takes any character for the dot.
bool is_numbered_iscsi_name(std::string_view name, size_t digits) {
  size_t position = 3;
  if (name.size() <= position || next_character(name, position) == '\n') return false;
  name.remove_prefix(position);
  return name.size() == digits && std::all_of(name.begin(), name.end(), is_alphanumeric);
}

// Whether `text` holds "iqn.YYYY-MM." and something after it.
bool has_dated_authority(std::string_view text) {
  constexpr std::string_view kForm = "iqn.0000-00.";
  const auto fits = [](char c, char form) { return form == '0' ? is_ascii_digit(c) : c == form; };
  text.remove_suffix(text.empty() ? 0 : 1);
  return std::search(text.begin(), text.end(), kForm.begin(), kForm.end(), fits) != text.end();
}

// "iqn.2001-04.com.example:disk". The server lets other text come first.
bool ends_with_iqn(std::string_view name) {
  const size_t last_forbidden = name.find_last_of(",;*&$| \t\n\f\r");
  size_t start = last_forbidden == kNowhere ? 0 : last_forbidden + 1;
  for (size_t i = start; i + 1 < name.size(); ++i) {
    if (is_alphanumeric(name[i]) || name[i] == '-' || name[i] == '.') continue;
    if (name[i] == ':' && has_dated_authority(name.substr(start, i - start))) return true;
    start = i + 1;
  }
  return false;
}

bool is_iscsi_name(std::string_view name) {
  if (name.starts_with("eui")) return is_numbered_iscsi_name(name, 16);
  if (name.starts_with("naa")) return is_numbered_iscsi_name(name, 32);
  return name.starts_with("iqn") && ends_with_iqn(name);
}

constexpr Format kIscsiName{is_iscsi_name, "iscsi-name"_rule,
                            "an iSCSI name: use the form iqn.2001-04.com.example:disk, or eui. and 16 hexadecimal "
                            "digits, or naa. and 32"};

// "host:port" or "[host]:port", either part of which may be empty.
bool is_host_and_port(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == kNowhere || text.find_first_of("[]", colon) != kNowhere) return false;
  const std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) return host.find_first_of("[]", 1) == host.size() - 1;
  return host.find_first_of(":[]") == kNowhere;
}

bool is_host_and_port_list(std::string_view text) {
  const auto parts = split(text, ',');
  return std::all_of(parts.begin(), parts.end(), is_host_and_port);
}

constexpr Format kRegistry{is_host_and_port_list, "quobyte-registry"_rule,
                           "a list of addresses: use host:port, with commas between several"};

bool is_caseless_subdomain(std::string_view name) {
  return is_dns1123_subdomain(name) || is_dns1123_subdomain(ascii_lower(name));
}

constexpr Format kCsiDriverName{is_caseless_subdomain, "csi-driver-name"_rule,
                                "a driver's name: use letters, digits, '-' and '.', each part starting and ending with "
                                "a letter or digit"};

// Of a reference that may be left out.
void require_name(Checker& c, LocalObjectReference reference) {
  if (reference.is_set()) c.required(reference.name());
}

template <class Reference>
void require_name_and_namespace(Checker& c, Reference reference) {
  if (!reference.is_set()) return;
  c.required(reference.name());
  c.required(reference.namespace_());
}

void check_secret_reference(Checker& c, SecretReference reference) {
  require_name_and_namespace(c, reference);
  c.format(reference.name(), kDnsSubdomain);
  c.format(reference.namespace_(), kDnsLabel);
}

template <class Source>
void check_azure_file(Checker& c, Source source) {
  c.required(source.secret_name());
  c.required(source.share_name());
}

template <class Source>
void check_flex(Checker& c, Source source) {
  c.required(source.driver());
  for (auto [key, value] : source.options()) {
    const std::string domain = concat('.', ascii_lower(key.value().substr(0, key.value().find('/'))));
    if (domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io")) {
      c.invalid(key, "flex-reserved-option"_rule,
                "kubernetes.io and k8s.io are kept for Kubernetes: rename the option");
    }
  }
}

template <class Source>
void check_glusterfs(Checker& c, Source source) {
  c.required(source.endpoints());
  c.required(source.path());
}

template <class Source>
void check_iscsi(Checker& c, Source source) {
  c.required(source.target_portal());
  if (c.required(source.iqn())) c.format(source.iqn(), kIscsiName);
  c.in_range(source.lun(), 0, 255);
  if ((source.chap_auth_discovery().value() || source.chap_auth_session().value()) && !source.secret_ref().is_set()) {
    c.missing(source.secret_ref(), "iscsi-chap-secret"_rule, "CHAP needs credentials: name the Secret that has them");
  }
  const String initiator = source.initiator_name();
  Rename(c, initiator, Path(initiator).up().child("initiatorname"))->format(initiator, kIscsiName);
}

template <class Source>
void check_rbd(Checker& c, Source source) {
  c.required(source.monitors());
  c.required(source.image());
}

template <class Source>
void check_scale_io(Checker& c, Source source) {
  c.required(source.gateway());
  c.required(source.system());
  c.required(source.volume_name());
}

template <class Source>
void check_storageos(Checker& c, Source source) {
  if (c.required(source.volume_name())) c.format(source.volume_name(), kDnsLabel);
  c.format(source.volume_namespace(), kDnsLabel);
}

}  // namespace

void SourceChoice::forbid(View source, std::string_view misspelling) const {
  const std::string first = checker_.field(chosen_);
  checker_.forbidden(misspelling.empty() ? Path(source) : Path(source).up().child(misspelling),
                     "volume-one-source"_rule,
                     concat("a volume has one source: remove this or ", first.substr(first.rfind('.') + 1)));
}

void SourceChoice::require_one() const {
  if (chosen_.is_set()) return;
  checker_.missing(volume_, "volume-source-required"_rule,
                   "add a source that the cluster supports, such as csi or nfs");
}

void check_csi_driver_name(Checker& c, String name) {
  if (!c.required(name) && c.since(Change::EmptyCsiDriverOnlyRequired)) return;
  c.max_bytes(name, kLongestLabel);
  c.format(name, kCsiDriverName, Unset::IsChecked);
}

void warn_of_removed_driver(Checker& c, View source, int removed) {
  c.warn(source, "volume-driver-removed"_rule,
         concat("nodes cannot mount this kind of volume since Kubernetes 1.", removed, ": use a CSI driver"));
}

void check_source(Checker& c, AWSElasticBlockStoreVolumeSource source) {
  c.required(source.volume_id());
  c.in_range(source.partition(), 0, 255);
}

void check_source(Checker& c, AzureDiskVolumeSource source) {
  c.required(source.disk_name());
  c.required(source.disk_uri());
  c.one_of(source.caching_mode(), {"None", "ReadOnly", "ReadWrite"});
  c.one_of(source.kind(), {"Dedicated", "Managed", "Shared"});
  const std::string_view prefix = source.kind() == "Managed" ? "/subscriptions/" : "https://";
  if (!source.disk_uri().value().starts_with(prefix)) {
    c.not_supported(source.disk_uri(), "azure-disk-uri"_rule,
                    concat("for a disk of kind ", quote(source.kind()), ", start the URI with ", prefix));
  }
}

void check_source(Checker& c, AzureFileVolumeSource source) { check_azure_file(c, source); }

void check_source(Checker& c, AzureFilePersistentVolumeSource source) {
  check_azure_file(c, source);
  if (source.secret_namespace().is_set()) c.required(source.secret_namespace());
}

void check_source(Checker& c, CephFSVolumeSource source) { c.required(source.monitors()); }
void check_source(Checker& c, CephFSPersistentVolumeSource source) { c.required(source.monitors()); }

void check_source(Checker& c, CinderVolumeSource source) {
  c.required(source.volume_id());
  require_name(c, source.secret_ref());
}

void check_source(Checker& c, CinderPersistentVolumeSource source) {
  c.required(source.volume_id());
  require_name_and_namespace(c, source.secret_ref());
}

void check_source(Checker& c, CSIVolumeSource source) {
  check_csi_driver_name(c, source.driver());
  require_name(c, source.node_publish_secret_ref());
  const String secret = source.node_publish_secret_ref().name();
  Rename(c, secret, Path(secret).up(2).child("name"))->format(secret, kDnsSubdomain);
}

void check_source(Checker& c, CSIPersistentVolumeSource source) {
  check_csi_driver_name(c, source.driver());
  c.required(source.volume_handle());
  // The server has no rule for nodeStageSecretRef.
  check_secret_reference(c, source.controller_publish_secret_ref());
  check_secret_reference(c, source.controller_expand_secret_ref());
  check_secret_reference(c, source.node_publish_secret_ref());
  check_secret_reference(c, source.node_expand_secret_ref());
}

void check_source(Checker& c, EmptyDirVolumeSource source) {
  if (source.size_limit().is_set() && quantity_of(source.size_limit()).sign() < 0) {
    c.forbidden(source.size_limit(), "empty-dir-size"_rule, "a size cannot be negative: use 0 or more");
  }
  c.in_range(source.mode(), 0, 01777);
}

void check_source(Checker& c, FCVolumeSource source) {
  const bool has_targets = !source.target_wwns().empty();
  if (has_targets == !source.wwids().empty()) {
    c.report(source.target_wwns(), has_targets ? Reason::Invalid : Reason::Required, "fc-one-address"_rule,
             "set exactly one of targetWWNs and wwids");
  }
  if (!has_targets) return;
  if (!source.lun().is_set()) c.missing(source.lun(), "fc-lun"_rule, "targetWWNs needs a lun: add one");
  c.in_range(source.lun(), 0, 255);
}

void check_source(Checker& c, FlexVolumeSource source) { check_flex(c, source); }
void check_source(Checker& c, FlexPersistentVolumeSource source) { check_flex(c, source); }

void check_source(Checker& c, FlockerVolumeSource source) {
  const bool has_name = !source.dataset_name().empty();
  if (has_name == !source.dataset_uuid().empty()) {
    c.report(source, has_name ? Reason::Invalid : Reason::Required, "flocker-one-dataset"_rule,
             "set exactly one of datasetName and datasetUUID");
  }
  if (source.dataset_name().value().find('/') != kNowhere) {
    c.invalid(source.dataset_name(), "flocker-dataset-name"_rule, "leave '/' out of the name");
  }
}

void check_source(Checker& c, GCEPersistentDiskVolumeSource source) {
  const Rename rename(c, source, Path(source).up().child("persistentDisk"));
  c.required(source.pd_name());
  c.in_range(source.partition(), 0, 255);
}

void check_source(Checker& c, GitRepoVolumeSource source) {
  c.required(source.repository());
  check_descending_path(c, source.directory());
}

void check_source(Checker& c, GlusterfsVolumeSource source) { check_glusterfs(c, source); }

void check_source(Checker& c, GlusterfsPersistentVolumeSource source) {
  check_glusterfs(c, source);
  c.format(source.endpoints_namespace(), kDnsLabel);
}

void check_source(Checker& c, HostPathVolumeSource source) {
  if (!c.required(source.path())) return;
  check_no_backsteps(c, source.path());
  c.one_of(source.type(),
           {"", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"});
}

void check_source(Checker& c, ISCSIVolumeSource source) { check_iscsi(c, source); }

void check_source(Checker& c, ISCSIPersistentVolumeSource source) {
  check_iscsi(c, source);
  if (source.secret_ref().is_set()) c.required(source.secret_ref().name());
}

void check_source(Checker& c, LocalVolumeSource source) {
  if (c.required(source.path())) check_no_backsteps(c, source.path());
}

void check_source(Checker& c, NFSVolumeSource source) {
  c.required(source.server());
  c.required(source.path());
  if (!source.path().value().starts_with('/')) {
    c.invalid(source.path(), "path-absolute"_rule, concat(quote(source.path()), " is not absolute: start it with '/'"));
  }
}

void check_source(Checker& c, PersistentVolumeClaimVolumeSource source) { c.required(source.claim_name()); }
void check_source(Checker& c, PhotonPersistentDiskVolumeSource source) { c.required(source.pd_id()); }
void check_source(Checker& c, PortworxVolumeSource source) { c.required(source.volume_id()); }

void check_source(Checker& c, QuobyteVolumeSource source) {
  c.required(source.volume());
  if (!c.required(source.registry())) return;
  if (source.tenant().size() > 64) {
    c.missing(source.tenant(), "quobyte-tenant"_rule, "use the tenant's UUID, of 64 bytes or fewer");
  } else {
    c.format(source.registry(), kRegistry);
  }
}

void check_source(Checker& c, RBDVolumeSource source) { check_rbd(c, source); }
void check_source(Checker& c, RBDPersistentVolumeSource source) { check_rbd(c, source); }
void check_source(Checker& c, ScaleIOVolumeSource source) { check_scale_io(c, source); }
void check_source(Checker& c, ScaleIOPersistentVolumeSource source) { check_scale_io(c, source); }

void check_source(Checker& c, StorageOSVolumeSource source) {
  check_storageos(c, source);
  require_name(c, source.secret_ref());
}

void check_source(Checker& c, StorageOSPersistentVolumeSource source) {
  check_storageos(c, source);
  require_name_and_namespace(c, source.secret_ref());
}

void check_source(Checker& c, VsphereVirtualDiskVolumeSource source) { c.required(source.volume_path()); }

}  // namespace kubelith
