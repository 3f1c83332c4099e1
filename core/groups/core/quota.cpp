// ResourceQuota.
// Answers to pkg/apis/core/validation and pkg/registry/core/resourcequota.
#include <algorithm>
#include <array>

#include "core/groups/common/resources.h"
#include "core/groups/core/limits.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace core::v1;

namespace {

// The standard resources that a scope can count.
enum Counts : uint8_t { kPods = 1, kCompute = 2, kClaims = 4, kOthers = 8 };

struct QuotaScope {
  std::string_view name;
  unsigned counts;
  bool takes_values;
  Release since;
  std::string_view opposite;
};

constexpr QuotaScope kScopes[] = {
    {"BestEffort", kPods, false, kOldestRelease, "NotBestEffort"},
    {"NotBestEffort", kPods | kCompute, false, kOldestRelease, "BestEffort"},
    {"Terminating", kPods | kCompute, false, kOldestRelease, "NotTerminating"},
    {"NotTerminating", kPods | kCompute, false, kOldestRelease, "Terminating"},
    {"CrossNamespacePodAffinity", kPods | kCompute, false, kOldestRelease, ""},
    {"PriorityClass", kPods | kCompute, true, kOldestRelease, ""},
    {"VolumeAttributesClass", kClaims, true, 33, ""},
};

Counts class_of(std::string_view resource) {
  if (resource == "pods") return kPods;
  if (resource == "persistentvolumeclaims" || resource == "requests.storage") return kClaims;
  for (const std::string_view compute :
       {"cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}) {
    if (resource == compute) return kCompute;
  }
  return kOthers;
}

// Checks the scopes of one list, against each other and against the quota's resources.
class ScopeList {
 public:
  ScopeList(Checker& checker, Map<QuantityText> hard) : checker_(checker), seen_(checker.arena()) {
    for (auto [name, amount] : hard) {
      if (is_standard_quota_resource(name)) examples_[class_of(name)] = name;
    }
  }

  // Null for a scope that the server does not know. `list` is the field that the server blames for a misfit.
  const QuotaScope* add(String name, const Path& unknown_at, const Path& list) {
    const QuotaScope* scope = std::find_if(std::begin(kScopes), std::end(kScopes), [&](const QuotaScope& known) {
      return name == known.name && checker_.release() >= known.since;
    });
    if (scope == std::end(kScopes)) {
      checker_.invalid(
          unknown_at, "quota-scope"_rule,
          concat(quote(name), " is not a scope: use one such as BestEffort, Terminating or PriorityClass"));
      return nullptr;
    }
    seen_.insert(scope->name);
    if (seen_.contains(scope->opposite)) {
      checker_.invalid(list, "quota-scopes-conflict"_rule,
                       concat("no pod is both ", scope->name, " and ", scope->opposite, ": remove one"));
    }
    for (const Counts counted : {kPods, kCompute, kClaims, kOthers}) {
      if ((scope->counts & counted) != 0 || examples_[counted].empty()) continue;
      checker_.invalid(list, "quota-scope-resource"_rule,
                       concat("the scope ", scope->name, " does not apply to ", quote(examples_[counted]),
                              ": move that to another quota"));
    }
    return scope;
  }

 private:
  Checker& checker_;
  StringSet seen_;
  std::array<std::string_view, kOthers + 1> examples_;  // by Counts
};

void check_scopes(Checker& c, ResourceQuotaSpec spec) {
  ScopeList scopes(c, spec.hard());
  for (const String name : spec.scopes()) scopes.add(name, Path(name).up(), Path(name).up());
}

void check_scope_selector(Checker& c, ResourceQuotaSpec spec) {
  ScopeList scopes(c, spec.hard());
  for (const ScopedResourceSelectorRequirement requirement : spec.scope_selector().match_expressions()) {
    const Rename without_index(c, requirement, Path(requirement).up());
    const QuotaScope* scope = scopes.add(requirement.scope_name(), requirement.scope_name(), requirement);
    const String operation = requirement.operator_();
    if (scope != nullptr && !scope->takes_values && operation != "Exists") {
      c.invalid(operation, "quota-scope-operator"_rule,
                concat("the scope ", scope->name, " has no values: use Exists"));
    }
    if (operation == "In" || operation == "NotIn") {
      c.required(requirement.values());
    } else if (operation != "Exists" && operation != "DoesNotExist") {
      c.invalid(operation, "quota-scope-operator"_rule, "use In, NotIn, Exists or DoesNotExist");
    } else if (!requirement.values().empty()) {
      c.invalid(requirement.values(), "quota-scope-values"_rule, "remove the values, or use the operator In or NotIn");
    }
  }
}

bool has_all(Checker& c, List<String> list, List<String> wanted) {
  StringSet present(c.arena());
  for (const String item : list) present.insert(item);
  for (const String item : wanted) {
    if (!present.contains(item)) return false;
  }
  return true;
}

void warn_of_requests_above_limits(Checker& c, Map<QuantityText> hard) {
  constexpr std::array<std::string_view, 3> kNames[] = {
      {"limits.cpu", "requests.cpu", "cpu"},
      {"limits.memory", "requests.memory", "memory"},
      {"limits.ephemeral-storage", "requests.ephemeral-storage", ""},
  };
  for (const auto& [limit_name, request_name, short_name] : kNames) {
    const QuantityText limit = hard[limit_name];
    const QuantityText request = hard[hard.contains(request_name) ? request_name : short_name];
    if (!limit.is_set() || !request.is_set() || quantity_of(request) <= quantity_of(limit)) continue;
    c.warn(request, "quota-request-above-limit"_rule,
           concat("this is more than ", limit_name, ", so it can never be used up: lower it or raise that"));
  }
}

}  // namespace

void default_quota(Editor& e, ResourceQuota quota) {
  for (const auto amounts : {quota.spec().hard(), quota.status().hard(), quota.status().used()}) {
    round_up_to_milli(e, amounts);
  }
}

void check_quota(Checker& c, ResourceQuota quota, ResourceQuota previous) {
  check_metadata_and_finalizers(c, quota.metadata(), Scope::Namespaced,
                                previous.is_set() ? kPathSegment : kDnsSubdomain);
  const ResourceQuotaSpec spec = quota.spec();
  for (auto [name, amount] : spec.hard()) {
    check_quota_resource_name(c, name, name);
    check_resource_quantity(c, name, amount);
  }
  check_scopes(c, spec);
  check_scope_selector(c, spec);
  if (!previous.is_set()) {
    if (c.since(Change::QuotaRequestsAboveLimitsWarning)) warn_of_requests_above_limits(c, spec.hard());
    return;
  }
  const List<String> old_scopes = previous.spec().scopes();
  if (!has_all(c, spec.scopes(), old_scopes) || !has_all(c, old_scopes, spec.scopes())) {
    c.immutable(spec.scopes(), old_scopes);
  }
}

}  // namespace kubelith
