// PodDisruptionBudget.
// Answers to pkg/apis/policy/validation and pkg/registry/policy.
#include "core/gen/policy_v1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

using policy::v1::PodDisruptionBudget;

void check_budget(Checker& c, PodDisruptionBudget budget, PodDisruptionBudget previous) {
  const auto spec = budget.spec();
  if (spec.min_available().is_set() && spec.max_unavailable().is_set()) {
    // The server blames the parent, not either field.
    c.invalid(spec, "pdb-one-bound"_rule, "set minAvailable or maxUnavailable, not both");
  }
  c.count_or_percent(spec.min_available());
  c.count_or_percent(spec.max_unavailable());
  c.one_of(spec.unhealthy_pod_eviction_policy(), {"AlwaysAllow", "IfHealthyBudget"});
  check_selector(c, spec.selector(), {.invalid_values = has_invalid_values(previous.spec().selector())});
}

constexpr KindRules kKinds[] = {kKindRules<PodDisruptionBudget, check_budget, kStatusSubresource | kGenerationOfSpec>};

}  // namespace

extern constexpr Group kPolicyGroup{.kinds = kKinds};

}  // namespace kubelith
