// Writes to the status of evictions and of requests for them.
#include "core/groups/status.h"

#include "core/gen/lifecycle_v1alpha1.h"
#include "core/rules/formats.h"

namespace kubelith::subresources {
namespace {

using lifecycle::v1alpha1::Eviction;
using lifecycle::v1alpha1::EvictionRequest;

constexpr size_t kMostResponders = 11;

template <class Object>
void check_eviction_progress(Checker& c, Object object, Object previous) {
  const auto status = object.status();
  if (c.max_items(status.conditions(), 100)) check_conditions(c, status.conditions());
  if (c.at_least(status.observed_generation(), 1))
    check_not_decreased(c, status.observed_generation(), previous.status().observed_generation());
}

// Calls `check(party, previous)` for each, with the party of that name in the previous list.
template <class Party, class Check>
void check_parties(Checker& c, List<Party> parties, List<Party> previous, size_t most, const Check& check) {
  if (!c.max_items(parties, most)) return;
  StringSet seen(c.arena());
  for (const Party party : parties) {
    check_listed_once(c, seen, party, party.name());
    if (c.required(party.name())) c.format(party.name(), kQualifiedName);
    Party before;
    for (const Party other : previous) {
      if (other.name() == party.name()) before = other;
    }
    check(party, before);
  }
}

void check_eviction_status(Checker& c, Eviction eviction, Eviction previous) {
  const auto status = eviction.status();
  const auto old_status = previous.status();
  const auto check_set_once = [&](View field, View before) {
    if (before.is_set()) c.immutable(field, before);
  };
  check_eviction_progress(c, eviction, previous);
  check_parties(c, status.requesters(), old_status.requesters(), 100, [&](auto requester, auto /*before*/) {
    if (c.required(requester.intent())) c.one_of(requester.intent(), {"Eviction", "Withdrawn"});
  });
  check_parties(c, status.target_responders(), old_status.target_responders(), kMostResponders,
                [&](auto target, auto before) {
                  if (c.required(target.priority())) c.in_range(target.priority(), 0, 100'000);
                  check_set_once(target.priority(), before.priority());
                  c.required(target.state());
                });
  check_parties(c, status.responders(), old_status.responders(), kMostResponders, [&](auto responder, auto before) {
    check_set_once(responder.start_time(), before.start_time());
    check_set_once(responder.completion_time(), before.completion_time());
    c.max_bytes(responder.message(), 4000);
  });
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<Eviction, check_eviction_status, keep_spec_and_metadata<Eviction>>,
    kStatusRules<EvictionRequest, check_eviction_progress<EvictionRequest>, keep_spec_and_metadata<EvictionRequest>>,
};

}  // namespace

extern constexpr std::span<const SubresourceRules> kLifecycle = kRules;

}  // namespace kubelith::subresources
