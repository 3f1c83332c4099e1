// Answers to the rules of volumes in pkg/apis/core/validation.
#include "core/groups/storage/projections.h"

#include <algorithm>
#include <array>

#include "core/gen/gates.h"
#include "core/groups/common/downward.h"
#include "core/groups/storage/signers.h"
#include "core/groups/storage/volumes.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace core::v1;

namespace {

constexpr int64_t kHour = 3600;
constexpr int64_t kDay = 24 * kHour;

constexpr Format kTrustBundleName{is_trust_bundle_name, "trust-bundle-name"_rule,
                                  "the name of a ClusterTrustBundle: use a DNS name, after a prefix such as "
                                  "example.com:signer: if the bundle has a signer"};

// The kubelet keeps names that start with ".." for its own links.
bool is_file_path(std::string_view path) {
  return !path.starts_with('/') && !path.starts_with("..") && !has_backstep(path);
}

constexpr Format kFilePath{
    is_file_path, "volume-file-path"_rule,
    "a path inside the volume: make it relative, with no '..' part, and do not start it with '..'"};

void check_file_path(Checker& c, String path) {
  if (c.required(path)) c.format(path, kFilePath);
}

void check_mode(Checker& c, Int mode) {
  if (mode.value() >= 0 && mode.value() <= 0777) return;
  c.invalid(
      mode, "file-mode"_rule,
      concat(mode.value(), " is not a file mode: use 0 to 511, or in YAML the octal 0000 to 0777 with its first 0"));
}

void check_owner(Checker& c, Int user) { c.in_range(user, 0, INT32_MAX); }

template <class Source>
void check_file_defaults(Checker& c, Source source) {
  check_mode(c, source.default_mode());
  check_owner(c, source.default_user());
}

void check_keys(Checker& c, List<KeyToPath> items) {
  for (const KeyToPath item : items) {
    c.required(item.key());
    check_file_path(c, item.path());
    check_mode(c, item.mode());
    check_owner(c, item.user());
  }
}

void check_downward_files(Checker& c, List<DownwardAPIVolumeFile> files) {
  for (const DownwardAPIVolumeFile file : files) {
    const Rename without_index(c, file, Path(file).up(2));
    check_file_path(c, file.path());
    check_mode(c, file.mode());
    check_owner(c, file.user());
    const bool has_field = file.field_ref().is_set();
    if (has_field == file.resource_field_ref().is_set()) {
      c.report(file, has_field ? Reason::Invalid : Reason::Required, "downward-one-source"_rule,
               "set exactly one of fieldRef and resourceFieldRef");
    }
    if (has_field) {
      check_field_selector(c, file.field_ref(), DownwardUse::Volume);
    } else if (file.resource_field_ref().is_set()) {
      check_resource_field_selector(c, file.resource_field_ref(), DownwardUse::Volume);
    }
  }
}

void check_token(Checker& c, ServiceAccountTokenProjection token, bool allow_any_path) {
  c.in_range(token.expiration_seconds(), 600, int64_t{1} << 32);
  check_owner(c, token.user());
  const Rename at_volume(c, token.path(), Path(token.path()).up(4).child("path"));
  if (c.required(token.path()) && !allow_any_path) c.format(token.path(), kFilePath);
}

void check_trust_bundle(Checker& c, ClusterTrustBundleProjection bundle) {
  const bool by_name = bundle.name().is_set();
  if (by_name == bundle.signer_name().is_set()) {
    c.report(bundle, by_name ? Reason::Invalid : Reason::Required, "trust-bundle-one-choice"_rule,
             "set exactly one of name and signerName");
  } else if (by_name) {
    c.required(bundle.name());
    c.format(bundle.name(), kTrustBundleName);
    if (bundle.label_selector().is_set()) {
      c.invalid(bundle.label_selector(), "trust-bundle-selector"_rule,
                "a selector chooses among a signer's bundles: remove it, or use signerName in place of name");
    }
  } else {
    check_signer_name(c, bundle.signer_name());
    check_selector(c, bundle.label_selector());
  }
  check_file_path(c, bundle.path());
  check_owner(c, bundle.user());
}

std::array<String, 3> paths_of(PodCertificateProjection certificate) {
  return {certificate.credential_bundle_path(), certificate.key_path(), certificate.certificate_chain_path()};
}

void check_user_annotations(Checker& c, Map<String> annotations) {
  check_annotations(c, annotations);
  for (auto [key, value] : annotations) {
    if (key.value().find('/') != std::string_view::npos) continue;
    c.report(Path(key).up(), key.empty() ? Reason::Required : Reason::Invalid, "certificate-annotation-domain"_rule,
             concat(quote(key), " needs a domain: write it as example.com/name"));
  }
}

void check_certificate(Checker& c, PodCertificateProjection certificate) {
  check_signer_name(c, certificate.signer_name());
  check_user_annotations(c, certificate.user_annotations());
  check_owner(c, certificate.user());
  const String key_type = certificate.key_type();
  const bool is_post_quantum = key_type == "MLDSA44" || key_type == "MLDSA65" || key_type == "MLDSA87";
  if (!is_post_quantum || !c.enabled(Gate::PodCertificateMLDSA)) {
    c.one_of(key_type, {"RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"}, Unset::IsChecked);
  }
  const bool is_short_lived =
      c.since(Change::ShortLivedKubernetesCertificates) && is_kubernetes_signer(certificate.signer_name());
  c.in_range(certificate.max_expiration_seconds(), kHour, is_short_lived ? kDay : 91 * kDay);
  bool has_path = false;
  for (const String path : paths_of(certificate)) {
    c.format(path, kFilePath);
    has_path |= path.is_set();
  }
  if (!has_path) {
    c.missing(certificate, "certificate-path-required"_rule,
              "say where to write it: set credentialBundlePath, keyPath or certificateChainPath");
  }
}

// Visits the path of every file but a service account token.
template <class Visit>
void for_each_path(VolumeProjection source, const Visit& visit) {
  for (const KeyToPath item : source.secret().items()) visit(item.path());
  for (const KeyToPath item : source.config_map().items()) visit(item.path());
  for (const DownwardAPIVolumeFile item : source.downward_api().items()) visit(item.path());
  if (source.cluster_trust_bundle().is_set()) visit(source.cluster_trust_bundle().path());
  if (!source.pod_certificate().is_set()) return;
  for (const String path : paths_of(source.pod_certificate())) visit(path);
}

void check_distinct_paths(Checker& c, ProjectedVolumeSource projected) {
  StringSet paths(c.arena());
  for (const VolumeProjection source : projected.sources()) {
    for_each_path(source, [&](String path) {
      // Of empty paths, the server compares only those of trust bundles.
      if (path.empty() && path.slot() != source.cluster_trust_bundle().path().slot()) return;
      if (paths.insert(path)) return;
      c.invalid(Path(path).as(c.field(projected)), "projected-path-repeated"_rule,
                concat("two files are written to ", quote(path), ": give each its own path"));
    });
  }
}

int count_sources(VolumeProjection source) {
  return source.secret().is_set() + source.config_map().is_set() + source.downward_api().is_set() +
         source.service_account_token().is_set() + source.cluster_trust_bundle().is_set() +
         source.pod_certificate().is_set();
}

struct File {
  std::string_view path;  // without a final '/'
  String field;
};

// With '/' before every other character, what is inside a folder follows it directly.
bool in_tree_order(const File& a, const File& b) {
  const auto [left, right] = std::mismatch(a.path.begin(), a.path.end(), b.path.begin(), b.path.end());
  if (right == b.path.end()) return false;
  return left == a.path.end() || *left == '/' || (*right != '/' && *left < *right);
}

// `for_each_file` calls its argument with each path. It runs twice: to count, and to collect.
template <class ForEachFile>
void warn_of_overlaps(Checker& c, const ForEachFile& for_each_file) {
  size_t count = 0;
  for_each_file([&count](String /*path*/) { ++count; });
  if (count < 2) return;
  std::array<File, 8> few;
  File* const files = count <= few.size() ? few.data() : c.arena().allocate<File>(count);
  File* end = files;
  for_each_file([&end](String field) {
    const std::string_view path = field.value().substr(0, field.value().find_last_not_of('/') + 1);
    if (!path.empty()) *end++ = {path, field};
  });
  std::sort(files, end, in_tree_order);
  const File* outer = files;
  for (const File* file = files + 1; file < end; ++file) {
    const size_t length = outer->path.size();
    if (file->path.starts_with(outer->path) && (file->path.size() == length || file->path[length] == '/')) {
      c.warn(file->field, "volume-paths-overlap"_rule,
             concat(quote(file->path), " collides with the file ", quote(outer->path), ": move one of them"));
    } else {
      outer = file;
    }
  }
}

template <class Item>
void warn_of_overlapping_items(Checker& c, List<Item> items) {
  warn_of_overlaps(c, [items](const auto& visit) {
    for (const Item item : items) visit(item.path());
  });
}

void warn_of_projections(Checker& c, List<VolumeProjection> sources) {
  for (const VolumeProjection source : sources) {
    if (count_sources(source) > 0) continue;
    c.warn(source, "projection-empty"_rule, "this projects nothing: give it a source or remove it");
  }
  warn_of_overlaps(c, [sources](const auto& visit) {
    for (const VolumeProjection source : sources) {
      for_each_path(source, visit);
      if (source.service_account_token().is_set()) visit(source.service_account_token().path());
    }
  });
}

}  // namespace

void check_files(Checker& c, ConfigMapVolumeSource source) {
  c.required(source.name());
  check_file_defaults(c, source);
  check_keys(c, source.items());
}

void check_files(Checker& c, SecretVolumeSource source) {
  c.required(source.secret_name());
  check_file_defaults(c, source);
  check_keys(c, source.items());
}

void check_files(Checker& c, DownwardAPIVolumeSource source) {
  check_file_defaults(c, source);
  check_downward_files(c, source.items());
}

void check_files(Checker& c, ProjectedVolumeSource source, bool allow_any_token_path) {
  check_file_defaults(c, source);
  for (const VolumeProjection part : source.sources()) {
    if (part.secret().is_set()) c.required(part.secret().name());
    check_keys(c, part.secret().items());
    if (part.config_map().is_set()) c.required(part.config_map().name());
    check_keys(c, part.config_map().items());
    check_downward_files(c, part.downward_api().items());
    if (part.service_account_token().is_set()) check_token(c, part.service_account_token(), allow_any_token_path);
    if (part.cluster_trust_bundle().is_set()) check_trust_bundle(c, part.cluster_trust_bundle());
    if (part.pod_certificate().is_set()) check_certificate(c, part.pod_certificate());
    if (count_sources(part) > 1) {
      c.forbidden(part, "projection-one-source"_rule, "make each source an item of its own in the list");
    }
  }
  check_distinct_paths(c, source);
}

bool has_escaping_token_path(List<Volume> volumes) {
  for (const Volume volume : volumes) {
    for (const VolumeProjection source : volume.projected().sources()) {
      if (!is_file_path(source.service_account_token().path())) return true;
    }
  }
  return false;
}

void warn_of_files(Checker& c, Volume volume) {
  if (volume.config_map().is_set()) warn_of_overlapping_items(c, volume.config_map().items());
  if (volume.secret().is_set()) warn_of_overlapping_items(c, volume.secret().items());
  if (volume.downward_api().is_set()) warn_of_overlapping_items(c, volume.downward_api().items());
  if (volume.projected().is_set()) warn_of_projections(c, volume.projected().sources());
}

}  // namespace kubelith
