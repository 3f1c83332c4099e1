// ServiceAccount: every pod runs as an account that exists, and gets its token and its pull secrets.
#include <set>

#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/groups/pod/spec.h"

namespace kubelith::admission {
namespace {

using core::v1::ServiceAccount;

constexpr store::KindName kServiceAccountKind{"", "ServiceAccount"};
constexpr std::string_view kTokenVolumePrefix = "kube-api-access-";
constexpr std::string_view kTokenMountPath = "/var/run/secrets/kubernetes.io/serviceaccount";

bool is_mirror(core::v1::Pod pod) { return pod.metadata().annotations().contains(pod::kMirrorAnnotation); }

void add_token_volume(Editor& e, core::v1::PodSpec spec, std::string_view name) {
  const auto volume = e.append_record(spec.volumes());
  e.set_text(volume.name(), name);
  const auto projected = e.ensure(volume.projected());
  e.set_number(projected.default_mode(), 0644);

  const auto token = e.ensure(e.append_record(projected.sources()).service_account_token());
  e.set_number(token.expiration_seconds(), 3607);
  e.set_text(token.path(), "token");

  const auto authority = e.ensure(e.append_record(projected.sources()).config_map());
  e.set_text(authority.name(), "kube-root-ca.crt");
  const auto certificate = e.append_record(authority.items());
  e.set_text(certificate.key(), "ca.crt");
  e.set_text(certificate.path(), "ca.crt");

  const auto space = e.append_record(e.ensure(e.append_record(projected.sources()).downward_api()).items());
  e.set_text(space.path(), "namespace");
  e.set_text(e.ensure(space.field_ref()).api_version(), "v1");
  e.set_text(space.field_ref().field_path(), "metadata.namespace");
}

void mount_token(const Request& request, core::v1::PodSpec spec) {
  Editor& e = request.editor;
  std::string_view name;
  for (const auto volume : spec.volumes()) {
    if (name.empty() && volume.name().value().starts_with(kTokenVolumePrefix)) name = volume.name();
  }
  const bool has_volume = !name.empty();
  if (!has_volume) name = e.arena().copy(concat(kTokenVolumePrefix, request.generated_suffix));

  bool is_mounted = false;
  for (const auto containers : {spec.init_containers(), spec.containers()}) {
    for (const auto container : containers) {
      const auto is_in_the_way = [](core::v1::VolumeMount mount) { return mount.mount_path() == kTokenMountPath; };
      if (pod::any_item(container.volume_mounts(), is_in_the_way)) continue;
      const auto mount = e.append_record(container.volume_mounts());
      e.set_text(mount.name(), name);
      e.set_bool(mount.read_only(), true);
      e.set_text(mount.mount_path(), kTokenMountPath);
      is_mounted = true;
    }
  }
  if (is_mounted && !has_volume) add_token_volume(e, spec, name);
}

template <class Visit>
void for_each_secret_of(core::v1::Container container, const Visit& visit) {
  for (const auto variable : container.env()) {
    if (const auto reference = variable.value_from().secret_key_ref(); reference.is_set()) visit(reference.name());
  }
  for (const auto source : container.env_from()) {
    if (source.secret_ref().is_set()) visit(source.secret_ref().name());
  }
}

void check_mirror_pod(Request& request, core::v1::PodSpec spec) {
  const auto refuse = [&](View field, std::string_view what) {
    if (!field.is_set()) return;
    request.refuse(field, "mirror-pod-reference"_rule, concat("a mirror pod cannot use ", what, "; remove this"));
  };
  const auto refuse_secret = [&](View name) { refuse(name, "a Secret"); };
  refuse(spec.service_account_name(), "a service account");
  for (const auto secret : spec.image_pull_secrets()) refuse_secret(secret.name());
  pod::for_each_container(spec, [&](auto container) { for_each_secret_of(container, refuse_secret); });
  for (const auto volume : spec.volumes()) {
    for (const String name :
         {volume.secret().secret_name(), volume.azure_file().secret_name(), volume.cephfs().secret_ref().name(),
          volume.cinder().secret_ref().name(), volume.flex_volume().secret_ref().name(),
          volume.rbd().secret_ref().name(), volume.scale_io().secret_ref().name(), volume.iscsi().secret_ref().name(),
          volume.storageos().secret_ref().name(), volume.csi().node_publish_secret_ref().name()}) {
      refuse_secret(name);
    }
    for (const auto source : volume.projected().sources()) {
      refuse_secret(source.secret().name());
      refuse(source.service_account_token(), "a service account's token");
    }
  }
}

bool limits_secrets(ServiceAccount account) {
  const std::string_view flag = account.metadata().annotations()["kubernetes.io/enforce-mountable-secrets"];
  return flag == "1" || flag == "t" || flag == "T" || flag == "true" || flag == "True" || flag == "TRUE";
}

void check_listed_secrets(Request& request, core::v1::PodSpec spec, ServiceAccount account) {
  const auto listed_in = [&](auto references, std::string_view field) {
    std::set<std::string_view> names;
    for (const auto reference : references) names.insert(reference.name().value());
    return [&request, account, field, names](String name) {
      if (names.contains(name.value())) return;
      request.refuse(name, "secret-not-mountable"_rule,
                     concat("the ServiceAccount ", quote(account.metadata().name()),
                            " lets its pods use only the Secrets that it lists; add ", quote(name), " to its ", field));
    };
  };
  const auto check_secret = listed_in(account.secrets(), "secrets");
  if (request.operation == Operation::Update) {
    for (const auto container : pod::ephemeral_containers_of(spec)) for_each_secret_of(container, check_secret);
    return;
  }
  for (const auto volume : spec.volumes()) {
    if (volume.secret().is_set()) check_secret(volume.secret().secret_name());
  }
  for (const auto container : spec.init_containers()) for_each_secret_of(container, check_secret);
  for (const auto container : spec.containers()) for_each_secret_of(container, check_secret);
  const auto check_pull_secret = listed_in(account.image_pull_secrets(), "imagePullSecrets");
  for (const auto secret : spec.image_pull_secrets()) check_pull_secret(secret.name());
}

void check_account(Request& request, core::v1::Pod pod) {
  const core::v1::PodSpec spec = pod.spec();
  if (request.operation == Operation::Create && is_mirror(pod)) return check_mirror_pod(request, spec);
  const String name = spec.service_account_name();
  const auto account = stored<ServiceAccount>(request, kServiceAccountKind, request.space, name);
  if (account.is_set()) {
    if (limits_secrets(account)) check_listed_secrets(request, spec, account);
    return;
  }
  if (name == "default" && request.settings.has_controllers) return;
  if (!is_known_absent(request, kServiceAccountKind, request.space, name)) return;
  request.refuse(name, "service-account-missing"_rule,
                 concat("the namespace ", quote(request.space), " has no ServiceAccount ", quote(name),
                        ", so create it first", similar_name(request, kServiceAccountKind, request.space, name)));
}

}  // namespace

void apply_service_account(Request& request) {
  const auto pod = created<core::v1::Pod>(request);
  if (!pod.is_set()) return;
  if (!is_mirror(pod)) {
    Editor& e = request.editor;
    const core::v1::PodSpec spec = pod.spec();
    e.default_text(spec.service_account_name(), "default");
    e.put(spec.service_account(), spec.service_account_name().raw());
    const auto account =
        stored<ServiceAccount>(request, kServiceAccountKind, request.space, spec.service_account_name());
    const Bool wish = spec.automount_service_account_token().is_set() ? spec.automount_service_account_token()
                                                                      : account.automount_service_account_token();
    if (!wish.is_set() || wish.value()) mount_token(request, spec);
    if (spec.image_pull_secrets().empty()) e.copy(spec.image_pull_secrets(), account.image_pull_secrets());
  }
  check_account(request, pod);
}

// A policy may have changed the pod since. What is found both times is reported once.
void check_service_account(Request& request) {
  const auto pod = request.subresource == "ephemeralcontainers" ? request.object_as<core::v1::Pod>()
                                                                : created<core::v1::Pod>(request);
  if (pod.is_set()) check_account(request, pod);
}

}  // namespace kubelith::admission
