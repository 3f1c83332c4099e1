// What a Job's `scheduling` has in common with the kinds of scheduling.k8s.io. Each has its own types for it.
#pragma once

#include "core/rules/formats.h"
#include "core/rules/string_set.h"

namespace kubelith {

inline void check_one_member(Checker& c, View parent, View first, View second, std::string_view names) {
  if (!parent.is_set() || first.is_set() != second.is_set()) return;
  c.invalid(parent, "scheduling-one-of"_rule, concat("set exactly one of ", names));
}

template <class Constraints>
void check_group_topology(Checker& c, Constraints constraints) {
  if (!c.max_items(constraints.topology(), 1)) return;
  for (const auto constraint : constraints.topology()) {
    if (c.required(constraint.key())) c.format(constraint.key(), kQualifiedName);
  }
}

template <class Claim>
void check_group_claims(Checker& c, List<Claim> claims) {
  constexpr size_t kMostClaims = 4;
  if (!c.max_items(claims, kMostClaims)) return;
  StringSet names(c.arena());
  for (const Claim claim : claims) {
    if (!names.insert(claim.name()))
      c.duplicate(claim, "group-claim-repeated"_rule, concat("another claim is named ", quote(claim.name())));
    if (c.required(claim.name())) c.format(claim.name(), kDnsLabel);
    c.format(claim.resource_claim_name(), kDnsSubdomain);
    c.format(claim.resource_claim_template_name(), kDnsSubdomain);
    check_one_member(c, claim, claim.resource_claim_name(), claim.resource_claim_template_name(),
                     "resourceClaimName and resourceClaimTemplateName");
  }
}

}  // namespace kubelith
