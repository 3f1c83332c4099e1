// Lease and LeaseCandidate.
// Answers to pkg/apis/coordination/validation and pkg/registry/coordination.
#include "core/base/semver.h"
#include "core/gen/coordination_v1.h"
#include "core/gen/coordination_v1alpha2.h"
#include "core/gen/coordination_v1beta1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

using coordination::v1::Lease;
using coordination::v1beta1::LeaseCandidate;

constexpr std::string_view kOldestVersionStrategy = "OldestEmulationVersion";

void check_election_strategy(Checker& c, String strategy) {
  const Rename doubled(c, strategy, Path(strategy).child("strategy"));
  if (strategy.value().find('/') == std::string_view::npos) {
    c.one_of(strategy, {kOldestVersionStrategy});
  } else {
    c.format(strategy, kQualifiedName);
  }
}

void check_lease(Checker& c, Lease lease, Lease previous) {
  if (!previous.is_set()) check_metadata(c, lease.metadata(), Scope::Namespaced);
  const auto spec = lease.spec();
  c.at_least(spec.lease_duration_seconds(), 1);
  c.non_negative(spec.lease_transitions());
  check_election_strategy(c, spec.strategy());
  if (!spec.preferred_holder().empty() && spec.strategy().empty()) {
    c.forbidden(spec.preferred_holder(), "lease-preferred-holder"_rule,
                "only a lease with a strategy can prefer a holder; set strategy");
  }
}

std::optional<Semver> checked_version(Checker& c, String text) {
  std::optional<Semver> version = Semver::parse(text);
  if (text.is_set() && !version)
    c.invalid(text, "semver"_rule, concat(quote(text), " is not a semantic version; write one as 1.34.0, with no v"));
  return version;
}

void check_lease_candidate(Checker& c, LeaseCandidate candidate, LeaseCandidate previous) {
  const auto spec = candidate.spec();
  if (previous.is_set()) {
    c.immutable(spec.lease_name(), previous.spec().lease_name());
  } else {
    check_metadata(c, candidate.metadata(), Scope::Namespaced, kConfigKey);
  }
  c.required(spec.lease_name());
  c.required(spec.binary_version());
  const auto emulated = checked_version(c, spec.emulation_version());
  const auto binary = checked_version(c, spec.binary_version());
  // The server takes a version that it cannot read for 0.0.0.
  if (spec.binary_version().is_set() && emulated && binary.value_or(Semver()) < *emulated) {
    c.invalid(spec.binary_version(), "lease-versions"_rule,
              "a binary cannot emulate a later version; make emulationVersion no greater than this");
  }
  if (c.required(spec.strategy())) check_election_strategy(c, spec.strategy());
  if (spec.strategy() == kOldestVersionStrategy && emulated.value_or(Semver()) == Semver()) {
    c.missing(spec.emulation_version(), "lease-versions"_rule, "this strategy needs an emulationVersion");
  }
}

constexpr KindRules kKinds[] = {
    kKindRules<Lease, check_lease>,
    kKindRules<LeaseCandidate, check_lease_candidate>,
};
constexpr Conversion kConversions[] = {
    {coordination::v1alpha2::LeaseCandidate::kType, LeaseCandidate::kType},
};

}  // namespace

extern constexpr Group kCoordinationGroup{.kinds = kKinds, .conversions = kConversions};

}  // namespace kubelith
