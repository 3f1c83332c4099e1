// Writes to a disruption budget's status.
#include "core/groups/status.h"

#include "core/gen/policy_v1.h"

namespace kubelith::subresources {
namespace {

using policy::v1::PodDisruptionBudget;

void check_budget_status(Checker& c, PodDisruptionBudget budget, PodDisruptionBudget /*previous*/) {
  const auto status = budget.status();
  check_conditions(c, status.conditions());
  for (const Int count :
       {status.disruptions_allowed(), status.current_healthy(), status.desired_healthy(), status.expected_pods()})
    c.non_negative(count);
}

constexpr SubresourceRules kRules[] = {kStatusRules<PodDisruptionBudget, check_budget_status>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kPolicy = kRules;

}  // namespace kubelith::subresources
