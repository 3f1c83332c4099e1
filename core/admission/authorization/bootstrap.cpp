#include "core/admission/authorization/bootstrap.h"

#include "core/base/text.h"

namespace kubelith::admission {
namespace {

// Lists are written with spaces. A rule with no group is about paths, and "core" is the group with no name.
struct DefaultRule {
  std::string_view verbs;
  std::string_view groups;
  std::string_view resources;
  std::string_view names = {};
  ReleaseRange releases = {};
};

constexpr std::string_view kRead = "get list watch";
constexpr std::string_view kWrite = "create delete deletecollection patch update";
constexpr std::string_view kReadAndWrite = "get list watch create delete deletecollection patch update";
constexpr ReleaseRange kWithDevices{.since = 34};

constexpr DefaultRule kEverything[] = {{"*", "*", "*"}, {"*", "", "*"}};

constexpr DefaultRule kViewing[] = {
    {kRead, "core",
     "bindings configmaps endpoints events limitranges namespaces namespaces/status persistentvolumeclaims "
     "persistentvolumeclaims/status pods pods/log pods/status replicationcontrollers replicationcontrollers/scale "
     "replicationcontrollers/status resourcequotas resourcequotas/status serviceaccounts services services/status"},
    {kRead, "apps extensions",
     "daemonsets daemonsets/status deployments deployments/scale deployments/status replicasets replicasets/scale "
     "replicasets/status"},
    {kRead, "apps", "controllerrevisions statefulsets statefulsets/scale statefulsets/status"},
    {kRead, "extensions", "replicationcontrollers/scale"},
    {kRead, "extensions networking.k8s.io", "ingresses ingresses/status networkpolicies"},
    {kRead, "autoscaling", "horizontalpodautoscalers horizontalpodautoscalers/status"},
    {kRead, "batch", "cronjobs cronjobs/status jobs jobs/status"},
    {kRead, "discovery.k8s.io", "endpointslices"},
    {kRead, "policy", "poddisruptionbudgets poddisruptionbudgets/status"},
    {kRead, "resource.k8s.io", "resourceclaims resourceclaims/status resourceclaimtemplates", "", kWithDevices},
};

constexpr DefaultRule kEditing[] = {
    {kReadAndWrite, "core", "pods/attach pods/exec pods/portforward pods/proxy secrets services/proxy"},
    {kWrite, "core",
     "configmaps events persistentvolumeclaims pods replicationcontrollers replicationcontrollers/scale "
     "serviceaccounts services"},
    {"create", "core", "pods/eviction serviceaccounts/token"},
    {"impersonate", "core", "serviceaccounts"},
    {kWrite, "apps extensions",
     "daemonsets deployments deployments/rollback deployments/scale replicasets replicasets/scale"},
    {kWrite, "apps", "statefulsets statefulsets/scale"},
    {kWrite, "extensions", "replicationcontrollers/scale"},
    {kWrite, "extensions networking.k8s.io", "ingresses networkpolicies"},
    {kWrite, "autoscaling", "horizontalpodautoscalers"},
    {kWrite, "batch", "cronjobs jobs"},
    {kReadAndWrite, "coordination.k8s.io", "leases"},
    {kWrite, "policy", "poddisruptionbudgets"},
    {kWrite, "resource.k8s.io", "resourceclaims resourceclaimtemplates", "", kWithDevices},
};

constexpr DefaultRule kAdministering[] = {{"create", "authorization.k8s.io", "localsubjectaccessreviews"},
                                          {kReadAndWrite, "rbac.authorization.k8s.io", "rolebindings roles"}};
constexpr DefaultRule kAskingAboutOneself[] = {
    {"create", "authorization.k8s.io", "selfsubjectaccessreviews selfsubjectrulesreviews"},
    {"create", "authentication.k8s.io", "selfsubjectreviews"}};
constexpr DefaultRule kAskingAboutOthers[] = {{"create", "authentication.k8s.io", "tokenreviews"},
                                              {"create", "authorization.k8s.io", "subjectaccessreviews"}};
constexpr DefaultRule kPublicPaths[] = {{"get", "", "/healthz /livez /readyz /version /version/"}};
constexpr DefaultRule kDiscoveryPaths[] = {
    {"get", "", "/api /api/* /apis /apis/* /healthz /livez /openapi /openapi/* /readyz /version /version/"}};
constexpr DefaultRule kIssuerPaths[] = {
    {"get", "",
     "/.well-known/openid-configuration /.well-known/openid-configuration/ /openid/v1/jwks /openid/v1/jwks/"}};
constexpr DefaultRule kMonitoring[] = {
    {"get", "", "/healthz /healthz/* /livez /livez/* /metrics /metrics/slis /readyz /readyz/*"},
    {"get", "core", "nodes/metrics", "", {.since = 34}}};
constexpr DefaultRule kReadingAuthentication[] = {{kRead, "core", "configmaps", "extension-apiserver-authentication"}};

struct DefaultRole {
  std::string_view name;
  std::span<const DefaultRule> rules;
  std::string_view bound_groups = {};  // by a ClusterRoleBinding of the same name
  std::string_view part_of = {};
  bool is_aggregate = false;
  std::string_view space = {};
};

constexpr DefaultRole kDefaultRoles[] = {
    {"cluster-admin", kEverything, "system:masters"},
    {.name = "admin", .is_aggregate = true},
    {.name = "edit", .part_of = "admin", .is_aggregate = true},
    {.name = "view", .part_of = "edit", .is_aggregate = true},
    {.name = "system:aggregate-to-admin", .rules = kAdministering, .part_of = "admin"},
    {.name = "system:aggregate-to-edit", .rules = kEditing, .part_of = "edit"},
    {.name = "system:aggregate-to-view", .rules = kViewing, .part_of = "view"},
    {"system:auth-delegator", kAskingAboutOthers},
    {"system:basic-user", kAskingAboutOneself, "system:authenticated"},
    {"system:discovery", kDiscoveryPaths, "system:authenticated"},
    {"system:monitoring", kMonitoring, "system:monitoring"},
    {"system:public-info-viewer", kPublicPaths, "system:authenticated system:unauthenticated"},
    {"system:service-account-issuer-discovery", kIssuerPaths, "system:serviceaccounts"},
    {.name = "extension-apiserver-authentication-reader", .rules = kReadingAuthentication, .space = "kube-system"},
};

// A JSON list with what `item` makes of each word.
template <class Item>
std::string list_of_words(std::string_view words, const Item& item) {
  std::string json;
  for (const std::string_view word : split(words, ' ')) json += concat(json.empty() ? "" : ",", item(word));
  return concat('[', json, ']');
}

std::string strings_json(std::string_view words) {
  return list_of_words(words, [](std::string_view word) { return concat('"', word == "core" ? "" : word, '"'); });
}

std::string rule_json(const DefaultRule& rule) {
  std::string json = concat(R"({"verbs":)", strings_json(rule.verbs));
  json += rule.groups.empty() ? R"(,"nonResourceURLs":)"
                              : concat(R"(,"apiGroups":)", strings_json(rule.groups), R"(,"resources":)");
  json += strings_json(rule.resources);
  if (!rule.names.empty()) json += concat(R"(,"resourceNames":)", strings_json(rule.names));
  return json + '}';
}

std::string aggregation_label(std::string_view role) {
  return concat(R"("rbac.authorization.k8s.io/aggregate-to-)", role, R"(":"true")");
}

// The start of an object, up to the end of its metadata.
std::string head_json(std::string_view kind, const DefaultRole& role) {
  return concat(R"({"apiVersion":"rbac.authorization.k8s.io/v1","kind":")", kind, R"(","metadata":{"name":")",
                role.name, role.space.empty() ? "" : concat(R"(","namespace":")", role.space),
                R"(","labels":{"kubernetes.io/bootstrapping":"rbac-defaults")",
                role.part_of.empty() ? "" : ',' + aggregation_label(role.part_of), "}}");
}

std::string role_json(const DefaultRole& role, Release release) {
  const std::string head = head_json(role.space.empty() ? "ClusterRole" : "Role", role);
  if (role.is_aggregate) {
    return concat(head, R"(,"aggregationRule":{"clusterRoleSelectors":[{"matchLabels":{)", aggregation_label(role.name),
                  "}}]}}");
  }
  std::string rules;
  for (const DefaultRule& rule : role.rules) {
    if (rule.releases.contains(release)) rules += concat(rules.empty() ? "" : ",", rule_json(rule));
  }
  return concat(head, R"(,"rules":[)", rules, "]}");
}

std::string binding_json(const DefaultRole& role) {
  const auto reference = [](std::string_view kind, std::string_view name) {
    return concat(R"({"apiGroup":"rbac.authorization.k8s.io","kind":")", kind, R"(","name":")", name, "\"}");
  };
  return concat(head_json("ClusterRoleBinding", role), R"(,"subjects":)",
                list_of_words(role.bound_groups, [&](std::string_view group) { return reference("Group", group); }),
                R"(,"roleRef":)", reference("ClusterRole", role.name), '}');
}

}  // namespace

std::vector<std::string> bootstrap_objects(Release release) {
  std::vector<std::string> objects;
  for (const DefaultRole& role : kDefaultRoles) {
    objects.push_back(role_json(role, release));
    if (!role.bound_groups.empty()) objects.push_back(binding_json(role));
  }
  return objects;
}

}  // namespace kubelith::admission
