#include "core/pipeline/served.h"

#include <algorithm>
#include <vector>

#include "core/schema/changes.h"

namespace kubelith {
namespace {

// APIs that went before the oldest supported release, and so are not in the schema.
struct RemovedApi {
  std::string_view api_version;
  std::string_view kinds;  // with a space around each
  Release removed;
  std::string_view replacement;
};

constexpr std::string_view kRbacKinds = " Role RoleBinding ClusterRole ClusterRoleBinding ";
constexpr std::string_view kFlowKinds = " FlowSchema PriorityLevelConfiguration ";
constexpr std::string_view kPodSecurity = "Pod Security Admission, which needs only labels on a Namespace";

constexpr RemovedApi kRemovedApis[] = {
    {"admissionregistration.k8s.io/v1alpha1", " ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ", 32,
     "admissionregistration.k8s.io/v1"},
    {"admissionregistration.k8s.io/v1beta1", " MutatingWebhookConfiguration ValidatingWebhookConfiguration ", 22,
     "admissionregistration.k8s.io/v1"},
    {"apiextensions.k8s.io/v1beta1", " CustomResourceDefinition ", 22, "apiextensions.k8s.io/v1"},
    {"apiregistration.k8s.io/v1beta1", " APIService ", 22, "apiregistration.k8s.io/v1"},
    {"apps/v1beta1", " ControllerRevision Deployment StatefulSet ", 16, "apps/v1"},
    {"apps/v1beta2", " ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet ", 16, "apps/v1"},
    {"authentication.k8s.io/v1alpha1", " SelfSubjectReview ", 32, "authentication.k8s.io/v1"},
    {"authentication.k8s.io/v1beta1", " TokenReview ", 22, "authentication.k8s.io/v1"},
    {"authorization.k8s.io/v1beta1",
     " LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview ", 22,
     "authorization.k8s.io/v1"},
    {"autoscaling/v2beta1", " HorizontalPodAutoscaler ", 25, "autoscaling/v2"},
    {"autoscaling/v2beta2", " HorizontalPodAutoscaler ", 26, "autoscaling/v2"},
    {"batch/v1beta1", " CronJob ", 25, "batch/v1"},
    {"batch/v2alpha1", " CronJob ", 21, "batch/v1"},
    {"certificates.k8s.io/v1beta1", " CertificateSigningRequest ", 22, "certificates.k8s.io/v1"},
    {"coordination.k8s.io/v1alpha1", " LeaseCandidate ", 32, "coordination.k8s.io/v1alpha2"},
    {"coordination.k8s.io/v1beta1", " Lease ", 22, "coordination.k8s.io/v1"},
    {"discovery.k8s.io/v1alpha1", " EndpointSlice ", 21, "discovery.k8s.io/v1"},
    {"discovery.k8s.io/v1beta1", " EndpointSlice ", 25, "discovery.k8s.io/v1"},
    {"events.k8s.io/v1beta1", " Event ", 25, "events.k8s.io/v1"},
    {"extensions/v1beta1", " DaemonSet Deployment ReplicaSet ", 16, "apps/v1"},
    {"extensions/v1beta1", " Ingress ", 22, "networking.k8s.io/v1"},
    {"extensions/v1beta1", " NetworkPolicy ", 16, "networking.k8s.io/v1"},
    {"extensions/v1beta1", " PodSecurityPolicy ", 16, kPodSecurity},
    {"flowcontrol.apiserver.k8s.io/v1alpha1", kFlowKinds, 21, "flowcontrol.apiserver.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta1", kFlowKinds, 26, "flowcontrol.apiserver.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta2", kFlowKinds, 29, "flowcontrol.apiserver.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta3", kFlowKinds, 32, "flowcontrol.apiserver.k8s.io/v1"},
    {"networking.k8s.io/v1alpha1", " ClusterCIDR ", 29, "the CRD of the node IPAM controller"},
    {"networking.k8s.io/v1beta1", " Ingress IngressClass ", 22, "networking.k8s.io/v1"},
    {"node.k8s.io/v1alpha1", " RuntimeClass ", 24, "node.k8s.io/v1"},
    {"node.k8s.io/v1beta1", " RuntimeClass ", 25, "node.k8s.io/v1"},
    {"policy/v1beta1", " PodDisruptionBudget ", 25, "policy/v1"},
    {"policy/v1beta1", " PodSecurityPolicy ", 25, kPodSecurity},
    {"rbac.authorization.k8s.io/v1alpha1", kRbacKinds, 23, "rbac.authorization.k8s.io/v1"},
    {"rbac.authorization.k8s.io/v1beta1", kRbacKinds, 22, "rbac.authorization.k8s.io/v1"},
    {"resource.k8s.io/v1alpha2",
     " PodSchedulingContext ResourceClaim ResourceClaimParameters ResourceClaimTemplate ResourceClass "
     "ResourceClassParameters ResourceSlice ",
     31, "the kinds of resource.k8s.io/v1"},
    {"scheduling.k8s.io/v1alpha1", " PriorityClass ", 23, "scheduling.k8s.io/v1"},
    {"scheduling.k8s.io/v1beta1", " PriorityClass ", 22, "scheduling.k8s.io/v1"},
    {"settings.k8s.io/v1alpha1", " PodPreset ", 20, "a mutating admission policy or webhook"},
    {"storage.k8s.io/v1alpha1", " CSIStorageCapacity VolumeAttachment ", 24, "storage.k8s.io/v1"},
    {"storage.k8s.io/v1beta1", " CSIDriver CSINode StorageClass VolumeAttachment ", 22, "storage.k8s.io/v1"},
    {"storage.k8s.io/v1beta1", " CSIStorageCapacity ", 27, "storage.k8s.io/v1"},
};

int removed_in(const schema::Kind& kind) {
  const int dropped = kind.releases.until + 1;
  return kind.removed != 0 ? std::min<int>(kind.removed, dropped) : dropped;
}

int stability(std::string_view api_version) {
  return api_version.find("alpha") != std::string_view::npos  ? 0
         : api_version.find("beta") != std::string_view::npos ? 1
                                                              : 2;
}

// The most stable version in which the release serves a kind of this name, or null.
const schema::Kind* best_served(std::string_view name, Release release, std::string_view preferred_group) {
  const auto rank = [&](const schema::Kind* kind) {
    return (group_of(kind->api_version) == preferred_group ? 3 : 0) + stability(kind->api_version);
  };
  const schema::Kind* best = nullptr;
  for (const schema::Kind& kind : schema::kKinds) {
    if (kind.name == name && is_served(kind, release) && (best == nullptr || rank(&kind) >= rank(best))) best = &kind;
  }
  return best;
}

void report_removed(Checker& c, const Path& at, std::string_view api_version, std::string_view kind, int release,
                    std::string_view replacement) {
  c.report(at, Reason::UnknownKind, "api-removed"_rule,
           concat(kind, " of ", api_version, " was removed in Kubernetes 1.", release,
                  replacement.empty() ? "" : "; use ", replacement));
}

// A CRD's group has a dot, and is not among these.
bool is_built_in_group(std::string_view group) {
  if (group.find('.') == std::string_view::npos) return true;
  return group.ends_with(".k8s.io") &&
         std::any_of(schema::kKinds.begin(), schema::kKinds.end(),
                     [&](const schema::Kind& kind) { return group_of(kind.api_version) == group; });
}

}  // namespace

std::string_view group_of(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

bool is_served(const schema::Kind& kind, Release release) {
  return kind.releases.since <= release && release < removed_in(kind);
}

bool check_served(Checker& c, const Path& at, const schema::Kind& kind) {
  const bool served = is_served(kind, c.release());
  const bool deprecated = kind.deprecated != 0 && kind.deprecated <= c.release();
  const bool stable = stability(kind.api_version) == 2;
  // The schema has no dates for stable kinds, of which only this one is deprecated.
  if (kind.name == "Endpoints" && c.since(Change::EndpointsDeprecated))
    c.warn(at, "api-deprecated"_rule, "Endpoints is deprecated since 1.33; use EndpointSlice");
  if (served && stable && !deprecated) return true;

  const schema::Kind* best = best_served(kind.name, c.release(), group_of(kind.api_version));
  const std::string_view other = best != nullptr && best != &kind ? best->api_version : served ? kind.replacement : "";
  const std::string advice = other.empty() ? "" : concat("; use ", other);
  if (c.release() < kind.releases.since) {
    c.report(at, Reason::UnknownKind, "api-too-new"_rule,
             concat(kind.name, " of ", kind.api_version, " came in Kubernetes 1.", kind.releases.since, ", after 1.",
                    c.release(), advice));
  } else if (!served) {
    report_removed(c, at, kind.api_version, kind.name, removed_in(kind), other);
  } else if (deprecated) {
    c.warn(at, "api-deprecated"_rule,
           concat(kind.name, " of ", kind.api_version, " is deprecated since 1.", kind.deprecated,
                  kind.removed != 0 ? concat(" and goes in 1.", kind.removed) : "", advice));
  } else {
    c.warn(at, "advice-api-off-by-default"_rule,
           concat(kind.api_version, " is served only by a cluster that turns it on", advice));
  }
  return served;
}

void report_unknown_kind(Checker& c, const Path& api_version, const Path& kind, const Object& object) {
  for (const RemovedApi& api : kRemovedApis) {
    if (api.api_version != object.api_version ||
        api.kinds.find(concat(' ', object.kind, ' ')) == std::string_view::npos)
      continue;
    if (object.kind.find(' ') == std::string_view::npos)
      return report_removed(c, api_version, api.api_version, object.kind, api.removed, api.replacement);
  }
  const std::string_view group = group_of(object.api_version);
  const schema::Kind* namesake = best_served(object.kind, c.release(), group);
  const std::string unknown = concat("there is no schema for ", quote(object.kind), " of ", quote(object.api_version));
  if (!is_built_in_group(group)) {
    c.report(kind, Reason::UnknownKind, "no-schema"_rule,
             concat(unknown, "; give its CustomResourceDefinition as a schema",
                    namesake != nullptr ? concat(", or use ", namesake->api_version, " for the built-in kind") : ""));
    return;
  }
  if (namesake != nullptr) {
    c.report(api_version, Reason::UnknownKind, "unknown-kind"_rule,
             concat(unknown, "; use the apiVersion ", namesake->api_version));
    return;
  }
  std::vector<std::string_view> names;
  for (const schema::Kind& known : schema::kKinds) names.push_back(known.name);
  const std::vector<std::string_view> near = nearest(object.kind, names);
  c.report(kind, Reason::UnknownKind, "unknown-kind"_rule,
           concat(unknown, near.empty() ? "; check both" : concat("; did you mean ", near[0], '?')));
}

}  // namespace kubelith
