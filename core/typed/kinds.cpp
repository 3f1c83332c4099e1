#include "core/typed/kinds.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "core/pipeline/definition.h"
#include "core/pipeline/served.h"

namespace kubelith::typed {
namespace {

// The short names that discovery gives for built-in kinds.
constexpr std::pair<std::string_view, std::string_view> kShortNames[] = {
    {"cj", "CronJob"},
    {"cm", "ConfigMap"},
    {"crd", "CustomResourceDefinition"},
    {"crds", "CustomResourceDefinition"},
    {"cs", "ComponentStatus"},
    {"csr", "CertificateSigningRequest"},
    {"deploy", "Deployment"},
    {"ds", "DaemonSet"},
    {"ep", "Endpoints"},
    {"ev", "Event"},
    {"hpa", "HorizontalPodAutoscaler"},
    {"ing", "Ingress"},
    {"ip", "IPAddress"},
    {"limits", "LimitRange"},
    {"netpol", "NetworkPolicy"},
    {"no", "Node"},
    {"ns", "Namespace"},
    {"pc", "PriorityClass"},
    {"pdb", "PodDisruptionBudget"},
    {"po", "Pod"},
    {"pv", "PersistentVolume"},
    {"pvc", "PersistentVolumeClaim"},
    {"quota", "ResourceQuota"},
    {"rc", "ReplicationController"},
    {"rs", "ReplicaSet"},
    {"sa", "ServiceAccount"},
    {"sc", "StorageClass"},
    {"sts", "StatefulSet"},
    {"svc", "Service"},
    {"vac", "VolumeAttributesClass"},
};

bool goes_by(const Validator& validator, const KnownKind& kind, std::string_view lower_name) {
  if (ascii_lower(kind.name) == lower_name || (!kind.plural.empty() && kind.plural == lower_name)) return true;
  if (kind.definition == nullptr)
    return std::count(std::begin(kShortNames), std::end(kShortNames), std::pair(lower_name, kind.name)) != 0;
  const auto names = kind.definition->decoded(validator.catalog()).spec.names();
  for (const String short_name : names.short_names()) {
    if (short_name == lower_name) return true;
  }
  return !lower_name.empty() && names.singular() == lower_name;
}

// Discovery's order: built-in and core kinds first, then v2, v1, v1beta2, v1beta1, v1alpha1 and any other name.
auto priority(const KnownKind& kind) {
  std::string_view version = kind.version();
  const int64_t major = take_char(version, 'v') ? parse_int64(take_digits(version)).value_or(0) : 0;
  const int stage = major == 0                     ? 0
                    : version.empty()              ? 3
                    : version.starts_with("beta")  ? 2
                    : version.starts_with("alpha") ? 1
                                                   : 0;
  version.remove_prefix(std::min(version.find_first_of("0123456789"), version.size()));
  return std::tuple(kind.built_in != nullptr, group_of(kind.api_version).empty(), stage, major,
                    parse_int64(version).value_or(0));
}

std::string api_versions_of(const std::vector<KnownKind>& kinds) {
  std::vector<std::string_view> names;
  names.reserve(kinds.size());
  for (const KnownKind& kind : kinds) names.emplace_back(kind.api_version);
  return join(names, ", ");
}

[[noreturn]] void refuse_unknown(const Validator& validator, std::string_view name,
                                 const std::vector<KnownKind>& kinds) {
  for (const auto& [key, definition] : validator.custom_resources().definitions()) {
    if (ascii_lower(key.second) != ascii_lower(name)) continue;
    const std::string& problem = definition->decoded(validator.catalog()).problem;
    throw std::invalid_argument(problem.empty() ? concat(definition->place(), ": this CRD serves no version")
                                                : problem);
  }
  for (const schema::Kind& kind : schema::kKinds) {
    if (ascii_lower(kind.name) == ascii_lower(name))
      throw std::invalid_argument(concat("Kubernetes 1.", validator.catalog().release(), " has no ", kind.name));
  }
  std::vector<std::string_view> names;
  names.reserve(kinds.size());
  for (const KnownKind& kind : kinds) names.push_back(kind.name);
  const std::vector<std::string_view> near = nearest(name, names);
  throw std::invalid_argument(concat(
      "there is no kind ", quote(name),
      near.empty() ? "; for a custom resource, give its CRD as a schema" : concat("; did you mean ", near[0], '?')));
}

}  // namespace

std::vector<KnownKind> custom_kinds(const Validator& validator) {
  std::vector<KnownKind> kinds;
  for (const auto& [key, definition] : validator.custom_resources().definitions()) {
    const auto spec = definition->decoded(validator.catalog()).spec;
    for (const auto version : spec.versions()) {
      if (!version.served().value()) continue;
      kinds.push_back({concat(key.first, '/', version.name().value()), key.second, spec.names().plural(),
                       definition->is_namespaced(), nullptr, definition.get()});
    }
  }
  return kinds;
}

std::vector<KnownKind> known_kinds(const Validator& validator) {
  std::vector<KnownKind> kinds;
  for (const schema::Kind& kind : schema::kKinds) {
    if (is_served(kind, validator.catalog().release()))
      kinds.push_back({std::string(kind.api_version), kind.name, kind.plural, kind.namespaced, &kind, nullptr});
  }
  for (KnownKind& kind : custom_kinds(validator)) kinds.push_back(std::move(kind));
  return kinds;
}

KnownKind choose_kind(const Validator& validator, std::string_view name, std::string_view api_version) {
  const std::vector<KnownKind> kinds = known_kinds(validator);
  const std::string lower_name = ascii_lower(name);
  std::vector<KnownKind> named;
  for (const KnownKind& kind : kinds) {
    if (!goes_by(validator, kind, lower_name)) continue;
    if (kind.api_version == api_version) return kind;
    named.push_back(kind);
  }
  if (named.empty()) refuse_unknown(validator, name, kinds);
  if (!api_version.empty()) {
    throw std::invalid_argument(
        concat(quote(name), " is not served in ", quote(api_version), "; it is in ", api_versions_of(named)));
  }
  const KnownKind& best = *std::max_element(
      named.begin(), named.end(), [](const KnownKind& a, const KnownKind& b) { return priority(a) < priority(b); });
  for (const KnownKind& other : named) {
    if (best.definition != nullptr && other.definition != best.definition)
      throw std::invalid_argument(concat(quote(name), " is ambiguous; give its API version: ", api_versions_of(named)));
  }
  return best;
}

}  // namespace kubelith::typed
