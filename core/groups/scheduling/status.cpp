// Writes to the status of pod groups.
#include "core/groups/status.h"

#include "core/gen/scheduling_v1alpha2.h"
#include "core/gen/scheduling_v1alpha3.h"
#include "core/rules/formats.h"

namespace kubelith::subresources {
namespace {

using scheduling::v1alpha3::CompositePodGroup;

template <class PodGroup>
void check_pod_group_status(Checker& c, PodGroup group, PodGroup /*previous*/) {
  check_conditions(c, group.status().conditions());
  const auto statuses = group.status().resource_claim_statuses();
  if (!c.max_items(statuses, 4)) return;
  StringSet claims(c.arena());
  for (const auto claim : group.spec().resource_claims()) claims.insert(claim.name());
  StringSet seen(c.arena());
  for (const auto status : statuses) {
    if (!claims.contains(status.name()))
      c.invalid(status.name(), "pod-claim-status"_rule, concat(quote(status.name()), " is not in spec.resourceClaims"));
    check_listed_once(c, seen, status, status.name());
    c.format(status.resource_claim_name(), kDnsSubdomain);
  }
}

void check_composite_status(Checker& c, CompositePodGroup group, CompositePodGroup /*previous*/) {
  check_conditions(c, group.status().conditions());
}

template <class PodGroup>
constexpr SubresourceRules kPodGroupRules =
    kStatusRules<PodGroup, check_pod_group_status<PodGroup>, keep_spec_and_metadata<PodGroup>>;

constexpr SubresourceRules kRules[] = {
    kPodGroupRules<scheduling::v1alpha2::PodGroup>,
    kPodGroupRules<scheduling::v1alpha3::PodGroup>,
    kStatusRules<CompositePodGroup, check_composite_status, keep_spec_and_metadata<CompositePodGroup>>,
};

}  // namespace

extern constexpr std::span<const SubresourceRules> kScheduling = kRules;

}  // namespace kubelith::subresources
