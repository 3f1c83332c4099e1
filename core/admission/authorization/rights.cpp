#include "core/admission/authorization/rights.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/admission/authorization/coverage.h"
#include "core/admission/authorization/role_index.h"
#include "core/base/names.h"

namespace kubelith::admission {
namespace {

constexpr std::string_view kAccountPrefix = "system:serviceaccount:";

bool is_member(const User& user, std::string_view group) {
  return std::find(user.groups.begin(), user.groups.end(), group) != user.groups.end();
}

// Empty unless the name is a service account's.
std::string_view account_space(std::string_view user) {
  if (!user.starts_with(kAccountPrefix)) return "";
  const std::vector<std::string_view> parts = split(user.substr(kAccountPrefix.size()), ':');
  return parts.size() == 2 && is_dns1123_label(parts[0]) && is_dns1123_subdomain(parts[1]) ? parts[0] : "";
}

std::vector<std::string> groups_of_accounts_in(std::string_view space) {
  return {"system:serviceaccounts", concat("system:serviceaccounts:", space)};
}

// The server gives its own components roles and bindings besides those of bootstrap_objects().
bool is_component(const User& user) {
  return user.name.starts_with("system:kube-") || account_space(user.name) == "kube-system";
}

// Whether the store has what the server made for its components. An export that filters them out does not.
bool has_system_objects(const store::Store& store, store::KindName kind) {
  return store.find(kind, "", "system:kube-scheduler") != nullptr;
}

// The first of the bindings to each role, since the others grant no more.
std::vector<const RoleIndex::Entry*> one_for_each_role(const std::vector<const RoleIndex::Entry*>& bindings,
                                                       Effort* effort) {
  constexpr uint64_t kBindingCost = 20;
  if (effort != nullptr) effort->spend(kBindingCost * bindings.size());
  std::set<std::tuple<bool, std::string_view, std::string_view>> seen;
  std::vector<const RoleIndex::Entry*> firsts;
  for (const RoleIndex::Entry* binding : bindings) {
    const rbac::v1::RoleRef role(binding->member("roleRef").slot());
    if (seen.emplace(binding->space.empty(), role.kind().value(), role.name().value()).second)
      firsts.push_back(binding);
  }
  return firsts;
}

std::string binding_text(const RoleIndex::Entry& binding, rbac::v1::RoleRef role) {
  return concat("the ", binding.space.empty() ? "ClusterRoleBinding " : "RoleBinding ", quote(binding.name),
                " grants it through the ", role.kind(), ' ', quote(role.name()));
}

}  // namespace

std::string rule_text(const Access& access) {
  const std::string verbs = concat("verbs: [", quote(access.verb), "]}");
  if (!access.path.empty()) return concat("{nonResourceURLs: [", quote(access.path), "], ", verbs);
  const std::string resource = concat(access.resource, access.subresource.empty() ? "" : "/", access.subresource);
  return concat("{apiGroups: [", quote(access.group), "], resources: [", quote(resource), "], ",
                access.name.empty() ? "" : concat("resourceNames: [", quote(access.name), "], "), verbs);
}

User authenticated(const User& user) {
  if (user.name.empty()) return {"admin", {"system:masters", "system:authenticated"}};
  User whole = user;
  if (const std::string_view space = account_space(user.name); !space.empty() && user.groups.empty()) {
    whole.groups = groups_of_accounts_in(space);
  }
  const char* implied = user.name == "system:anonymous" ? "system:unauthenticated" : "system:authenticated";
  if (!is_member(whole, implied) && !is_member(whole, "system:unauthenticated")) whole.groups.emplace_back(implied);
  return whole;
}

User service_account(std::string_view space, std::string_view name) {
  return {concat(kAccountPrefix, space, ':', name), groups_of_accounts_in(space)};
}

Rights::Rights(const store::Store& store, Release release, const Settings& settings, User user, uint32_t horizon,
               Effort* effort)
    : store_(store),
      release_(release),
      aggregates_(settings.has_controllers),
      user_(std::move(user)),
      horizon_(horizon),
      effort_(effort),
      is_superuser_(is_member(user_, "system:masters")) {}

const RoleIndex& Rights::index() const {
  if (index_ == nullptr) {
    index_ = store_.cached<RoleIndex>({kRoleKind, kClusterRoleKind, kRoleBindingKind, kClusterRoleBindingKind},
                                      [&] { return RoleIndex(store_, release_); });
  }
  return *index_;
}

std::string Rights::unknown_bindings(std::string_view space) const {
  if (!store_.is_complete(kClusterRoleBindingKind)) return "the cluster's ClusterRoleBindings are not known";
  if (!space.empty() && !store_.is_surveyed(kRoleBindingKind, space)) {
    return concat("the RoleBindings of the namespace ", quote(space), " are not known");
  }
  if (!aggregates_) return "";
  if (user_.name.starts_with("system:node:")) return "a node has rights that RBAC does not show";
  const bool lacks_own = is_component(user_) && !has_system_objects(store_, kClusterRoleBindingKind);
  return lacks_own ? "the bindings of the cluster's own components are not known" : "";
}

std::optional<HeldRules> Rights::rules_of(rbac::v1::RoleRef role, std::string_view space) const {
  return rules_of(role, space, UINT32_MAX);
}

std::optional<HeldRules> Rights::rules_of(rbac::v1::RoleRef role, std::string_view space, uint32_t horizon) const {
  const bool is_cluster_role = role.kind() == "ClusterRole";
  if (!is_cluster_role && (role.kind() != "Role" || space.empty())) return std::nullopt;
  if (is_cluster_role) space = "";
  HeldRules held;
  if (const RoleIndex::Entry* entry = index().role(space, role.name(), horizon)) {
    if (aggregates_) return HeldRules{index().aggregated_rules(*entry, horizon, effort_), ""};
    for (const auto rule : List<rbac::v1::PolicyRule>(entry->member("rules").slot())) held.rules.push_back(rule);
    return held;
  }
  const bool may_be_default =
      aggregates_ && role.name().value().starts_with("system:") && !has_system_objects(store_, kClusterRoleKind);
  if (!may_be_default && store_.is_surveyed(is_cluster_role ? kClusterRoleKind : kRoleKind, space)) return std::nullopt;
  held.unknown = concat("the ", role.kind(), ' ', quote(role.name()), " is not known");
  return held;
}

HeldRules Rights::rules_in(std::string_view space) const {
  HeldRules all{{}, unknown_bindings(space)};
  for (const RoleIndex::Entry* binding : one_for_each_role(index().bindings(user_, space, horizon_), effort_)) {
    const rbac::v1::RoleRef role(binding->member("roleRef").slot());
    const std::optional<HeldRules> held = rules_of(role, binding->space, horizon_);
    if (!held) continue;
    all.rules.insert(all.rules.end(), held->rules.begin(), held->rules.end());
    if (all.unknown.empty()) all.unknown = held->unknown;
  }
  return all;
}

Decision Rights::decide(const Access& access) const {
  if (is_superuser_) return {Decision::Allowed, ""};
  const std::string_view space = access.path.empty() ? access.space : "";
  std::string unknown = unknown_bindings(space);
  for (const RoleIndex::Entry* binding : one_for_each_role(index().bindings(user_, space, horizon_), effort_)) {
    const rbac::v1::RoleRef role(binding->member("roleRef").slot());
    const std::optional<HeldRules> held = rules_of(role, binding->space, horizon_);
    if (!held) continue;
    for (const rbac::v1::PolicyRule rule : held->rules) {
      if (allows(rule, access)) return {Decision::Allowed, binding_text(*binding, role)};
    }
    if (unknown.empty()) unknown = held->unknown;
  }
  return {unknown.empty() ? Decision::Denied : Decision::Unknown, unknown};
}

Rights rights_of(const Request& request) {
  const store::Item* sent =
      request.group() == kRbacGroup ? request.store.find(request.kind_name(), request.space, request.name) : nullptr;
  const uint32_t horizon = sent != nullptr && sent->is_input() ? sent->input_number() : UINT32_MAX;
  return {request.store, request.checker().release(), request.settings, authenticated(request.user),
          horizon,       &request.outcome.effort};
}

}  // namespace kubelith::admission
