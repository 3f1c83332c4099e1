// Roles and their bindings.
// Answers to pkg/apis/rbac/validation and pkg/registry/rbac.
#include "core/gen/rbac_v1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

using namespace rbac::v1;

constexpr std::string_view kRbacGroupName = "rbac.authorization.k8s.io";

void default_role_ref(Editor& e, RoleRef role) { e.default_text(role.api_group(), kRbacGroupName); }

void default_subject(Editor& e, Subject subject) {
  if (subject.kind() == "User" || subject.kind() == "Group") e.default_text(subject.api_group(), kRbacGroupName);
}

void check_rbac_metadata(Checker& c, meta::v1::ObjectMeta metadata, Scope scope) {
  check_metadata_and_finalizers(c, metadata, scope, kPathSegment);
  // Here a prefix must do as a whole name.
  if (is_path_segment_prefix(metadata.generate_name())) c.format(metadata.generate_name(), kPathSegment);
}

void check_rule(Checker& c, PolicyRule rule, Scope scope) {
  c.required(rule.verbs());
  if (rule.non_resource_urls().empty()) {
    if (rule.api_groups().empty())
      c.missing(rule.api_groups(), "rbac-api-groups"_rule, "name at least one API group; the core group is \"\"");
    c.required(rule.resources());
    return;
  }
  if (scope == Scope::Namespaced)
    c.invalid(rule.non_resource_urls(), "rbac-urls-in-role"_rule,
              "URLs are in no namespace; move this rule to a ClusterRole");
  if (!rule.api_groups().empty() || !rule.resources().empty() || !rule.resource_names().empty()) {
    c.invalid(rule.non_resource_urls(), "rbac-urls-or-resources"_rule,
              "a rule covers URLs or resources, not both; split it in two");
  }
}

void check_role(Checker& c, Role role, Role /*previous*/) {
  check_rbac_metadata(c, role.metadata(), Scope::Namespaced);
  for (const PolicyRule rule : role.rules()) check_rule(c, rule, Scope::Namespaced);
}

void check_cluster_role(Checker& c, ClusterRole role, ClusterRole previous) {
  check_rbac_metadata(c, role.metadata(), Scope::Cluster);
  for (const PolicyRule rule : role.rules()) check_rule(c, rule, Scope::Cluster);
  if (!role.aggregation_rule().is_set()) return;
  SelectorLeniency leniency;
  for (const auto selector : previous.aggregation_rule().cluster_role_selectors())
    leniency.invalid_values |= has_invalid_values(selector);
  const auto selectors = role.aggregation_rule().cluster_role_selectors();
  c.required(selectors);
  for (const auto selector : selectors) {
    check_selector(c, selector, leniency);
    if (!is_usable(selector))
      c.invalid(selector, "selector-unusable"_rule, "this cannot select anything; mend its keys, operators and values");
  }
}

void check_subject(Checker& c, Subject subject, Scope scope) {
  c.required(subject.name());
  if (!c.one_of(subject.kind(), {"ServiceAccount", "User", "Group"}, Unset::IsChecked)) return;
  if (subject.kind() != "ServiceAccount") {
    c.one_of(subject.api_group(), {kRbacGroupName});
    return;
  }
  c.format(subject.name(), kDnsSubdomain);
  c.one_of(subject.api_group(), {""});
  if (scope == Scope::Cluster) c.required(subject.namespace_());
}

template <class Binding, Scope kScope>
void check_binding(Checker& c, Binding binding, Binding previous) {
  check_rbac_metadata(c, binding.metadata(), kScope);
  const RoleRef role = binding.role_ref();
  c.one_of(role.api_group(), {kRbacGroupName});
  if (kScope == Scope::Namespaced) {
    c.one_of(role.kind(), {"Role", "ClusterRole"}, Unset::IsChecked);
  } else {
    c.one_of(role.kind(), {"ClusterRole"}, Unset::IsChecked);
  }
  if (c.required(role.name())) c.format(role.name(), kPathSegment);
  for (const Subject subject : binding.subjects()) check_subject(c, subject, kScope);
  if (previous.is_set()) c.immutable(role, previous.role_ref());
}

constexpr KindRules kKinds[] = {
    kKindRules<Role, check_role>,
    kKindRules<ClusterRole, check_cluster_role>,
    kKindRules<RoleBinding, check_binding<RoleBinding, Scope::Namespaced>>,
    kKindRules<ClusterRoleBinding, check_binding<ClusterRoleBinding, Scope::Cluster>>,
};
constexpr Defaulter kDefaulters[] = {kDefaulter<RoleRef, default_role_ref>, kDefaulter<Subject, default_subject>};

}  // namespace

extern constexpr Group kRbacGroup{.kinds = kKinds, .defaulters = kDefaulters};

}  // namespace kubelith
