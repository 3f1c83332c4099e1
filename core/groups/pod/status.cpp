// Writes to a pod's status.
#include "core/groups/status.h"

#include <vector>

#include "core/groups/common/resources.h"
#include "core/groups/networking/cidr.h"
#include "core/groups/pod/addresses.h"
#include "core/groups/pod/spec.h"
#include "core/rules/formats.h"

namespace kubelith::subresources {
namespace {

using core::v1::Container;
using core::v1::ContainerStatus;
using core::v1::Pod;
using core::v1::PodSpec;
using core::v1::PodStatus;

// The items of a list by a key of theirs. Of two with one key, the first counts.
template <class Item>
class ItemsByKey {
 public:
  ItemsByKey(Arena& arena, List<Item> items, String (Item::*key)() const) : keys_(arena) {
    for (const Item item : items) {
      if (keys_.insert((item.*key)())) items_.push_back(item);
    }
  }
  // Unset if there is none.
  Item operator[](std::string_view key) const {
    const size_t position = keys_.position(key);
    return position == StringSet::kNotFound ? Item() : items_[position];
  }

 private:
  StringSet keys_;
  std::vector<Item> items_;
};

// podIP is the first of podIPs. Where they disagree, the older field wins.
void merge_pod_ips(Editor& e, PodStatus status) {
  if (status.pod_ip().empty()) {
    e.put(status.pod_ip(), status.pod_ips()[0].ip().raw());
  } else if (status.pod_ips()[0].ip() != status.pod_ip()) {
    e.clear(status.pod_ips());
    e.put(e.append_record(status.pod_ips()).ip(), status.pod_ip().raw());
  }
}

// A client that knows nothing of these fields does not clear them.
void keep_observed_generations(Editor& e, PodStatus status, PodStatus previous) {
  if (!status.observed_generation().is_set()) e.copy(status.observed_generation(), previous.observed_generation());
  // The conditions of one type are paired in order.
  StringSet types(e.arena());
  std::vector<std::vector<Int>> generations;
  for (size_t i = previous.conditions().size(); i-- > 0;) {
    const auto condition = previous.conditions()[i];
    if (types.insert(condition.type())) generations.emplace_back();
    generations[types.position(condition.type())].push_back(condition.observed_generation());
  }
  for (const auto condition : status.conditions()) {
    const size_t position = types.position(condition.type());
    if (position == StringSet::kNotFound || generations[position].empty()) continue;
    if (!condition.observed_generation().is_set())
      e.copy(condition.observed_generation(), generations[position].back());
    generations[position].pop_back();
  }
}

void prepare_pod_status(Editor& e, Pod pod, Pod previous) {
  const PodStatus status = pod.status();
  keep_spec(e, pod, previous);
  e.copy(pod.metadata().owner_references(), previous.metadata().owner_references());
  e.copy(pod.metadata().deletion_timestamp(), previous.metadata().deletion_timestamp());
  if (!status.qos_class().is_set()) e.copy(status.qos_class(), previous.status().qos_class());
  keep_observed_generations(e, status, previous.status());
  merge_pod_ips(e, status);
  for (const auto list :
       {status.init_container_statuses(), status.container_statuses(), status.ephemeral_container_statuses()}) {
    for (const ContainerStatus container : list) round_up_to_milli(e, container.allocated_resources());
  }
}

// A pod and its node each have one address, or one of each family.
template <class Address>
void check_address_pair(Checker& c, List<Address> addresses, List<Address> previous) {
  StringSet known(c.arena());
  for (const Address address : previous) known.insert(address.ip());
  bool is_readable = true;
  for (const Address address : addresses) {
    warn_of_ip(c, address.ip());
    is_readable &= !family_name(address.ip()).empty();
    if (known.contains(address.ip())) continue;
    const Rename at_item(c, address.ip(), address);
    check_legacy_ip(c, address.ip());
  }
  if (addresses.size() < 2) return;
  if (!is_readable) {
    c.report(addresses, Reason::Internal, "pod-address-families"_rule,
             "the families cannot be told: mend each address first");
  }
  if (!is_readable || addresses.size() > 2 || family_name(addresses[0].ip()) == family_name(addresses[1].ip()))
    c.invalid(addresses, "pod-address-families"_rule, "give one address, or one of IPv4 and one of IPv6");
}

void check_pod_addresses(Checker& c, PodStatus status, PodStatus previous) {
  check_address_pair(c, status.pod_ips(), previous.pod_ips());
  check_address_pair(c, status.host_ips(), previous.host_ips());
  if (!status.host_ips().empty() && status.host_ips()[0].ip() != status.host_ip())
    c.invalid(status.host_ips()[0].ip(), "pod-host-address"_rule, "the first of hostIPs is hostIP; make them the same");
}

bool restarts_under(std::string_view policy, int64_t exit_code) {
  return policy == "Always" || (policy == "OnFailure" && exit_code != 0);
}

// By the container's own rules and policy, and else by the pod's.
bool may_restart(Container container, PodSpec spec, int64_t exit_code) {
  for (const auto rule : container.restart_policy_rules()) {
    const auto codes = rule.exit_codes();
    const bool is_listed = pod::any_item(codes.values(), [&](Int code) { return code.value() == exit_code; });
    if (codes.is_set() && is_listed == (codes.operator_() == "In")) return true;
  }
  return restarts_under(container.restart_policy().is_set() ? container.restart_policy() : spec.restart_policy(),
                        exit_code);
}

// `restarts(name, exit_code)` tells whether a container that ended so can run again.
template <class Restarts>
void check_stay_terminated(Checker& c, List<ContainerStatus> statuses, List<ContainerStatus> previous,
                           const Restarts& restarts) {
  StringSet names(c.arena());
  std::vector<ContainerStatus> revived;
  for (const ContainerStatus status : statuses) {
    if (!status.state().terminated().is_set() && names.insert(status.name())) revived.push_back(status);
  }
  for (size_t i = 0; i < previous.size(); ++i) {
    const auto ended = previous[i].state().terminated();
    const size_t position = names.position(previous[i].name());
    if (!ended.is_set() || position == StringSet::kNotFound || restarts(previous[i].name(), ended.exit_code().value()))
      continue;
    // The server gives the index that the container had before.
    c.forbidden(Path(revived[position].state()).up(2).index(i).child("state"), "container-stays-terminated"_rule,
                concat(quote(previous[i].name()), " has ended and is not restarted; keep its state terminated"));
  }
}

void check_container_states(Checker& c, PodSpec spec, PodStatus status, PodStatus previous) {
  const bool restarts_all = pod::any_container(spec, [](Container container) {
    return pod::any_item(container.restart_policy_rules(),
                         [](auto rule) { return rule.action() == "RestartAllContainers"; });
  });
  const auto check = [&](List<Container> containers, List<ContainerStatus> now, List<ContainerStatus> before) {
    const ItemsByKey by_name(c.arena(), containers, &Container::name);
    check_stay_terminated(c, now, before, [&](String name, int64_t exit_code) {
      return restarts_all || may_restart(by_name[name], spec, exit_code);
    });
  };
  check(spec.containers(), status.container_statuses(), previous.container_statuses());
  check(spec.init_containers(), status.init_container_statuses(), previous.init_container_statuses());
  check_stay_terminated(c, status.ephemeral_container_statuses(), previous.ephemeral_container_statuses(),
                        [](String /*name*/, int64_t /*exit_code*/) { return false; });
}

void check_container_user(Checker& c, core::v1::LinuxContainerUser user, PodSpec spec) {
  if (!user.is_set()) return;
  if (pod::is_windows(spec))
    return c.forbidden(user, "container-user-os"_rule, "a Windows pod has no Linux user; remove it");
  c.in_range(user.uid(), 0, INT32_MAX);
  c.in_range(user.gid(), 0, INT32_MAX);
  for (const Int group : user.supplemental_groups()) c.in_range(group, 0, INT32_MAX);
}

// A resource that the container requests, or "claim:NAME" or "claim:NAME/REQUEST" of one of its claims.
StringSet health_subjects(Arena& arena, Container container) {
  StringSet names(arena);
  for (const auto [name, amount] : container.resources().requests()) names.insert(name);
  for (const auto claim : container.resources().claims())
    names.insert(arena.copy(concat("claim:", claim.name(), claim.request().empty() ? "" : "/", claim.request())));
  return names;
}

void check_resource_health(Checker& c, List<core::v1::ResourceStatus> statuses, Container container) {
  if (statuses.empty()) return;
  const StringSet subjects = health_subjects(c.arena(), container);
  for (const auto status : statuses) {
    if (container.is_set() && !subjects.contains(status.name())) {
      c.invalid(Path(status.name()), "resource-health-name"_rule,
                concat(quote(status.name()), " is not one of the container's requests, nor claim:NAME of its claims"));
    }
    StringSet seen(c.arena());
    for (const auto resource : status.resources()) {
      c.one_of(resource.health(), {"Healthy", "Unhealthy", "Unknown"}, Unset::IsChecked);
      c.max_bytes(resource.message(), 1024);
      check_listed_once(c, seen, resource.resource_id(), resource.resource_id());
    }
  }
}

void check_container_statuses(Checker& c, PodSpec spec, PodStatus status) {
  const auto check = [&](List<Container> containers, List<ContainerStatus> statuses) {
    const ItemsByKey by_name(c.arena(), containers, &Container::name);
    for (const ContainerStatus container : statuses) {
      check_container_user(c, container.user().linux_(), spec);
      check_resource_health(c, container.allocated_resources_status(), by_name[container.name()]);
    }
  };
  check(spec.containers(), status.container_statuses());
  check(spec.init_containers(), status.init_container_statuses());
  for (const ContainerStatus container : status.ephemeral_container_statuses()) {
    check_container_user(c, container.user().linux_(), spec);
    if (container.allocated_resources_status().empty()) continue;
    c.forbidden(container.allocated_resources_status(), "resource-health-name"_rule,
                "an ephemeral container has no resources; remove this");
  }
}

void check_claim_statuses(Checker& c, PodSpec spec, List<core::v1::PodResourceClaimStatus> statuses) {
  const ItemsByKey claims(c.arena(), spec.resource_claims(), &core::v1::PodResourceClaim::name);
  StringSet seen(c.arena());
  for (const auto status : statuses) {
    if (!claims[status.name()].is_set()) {
      c.invalid(status.name(), "pod-claim-status"_rule, concat(quote(status.name()), " is not in spec.resourceClaims"));
    }
    check_listed_once(c, seen, status.name(), status.name());
    Rename(c, status.resource_claim_name(), status.name())->format(status.resource_claim_name(), kDnsSubdomain);
  }
}

void check_extended_claim_status(Checker& c, PodSpec spec, core::v1::PodExtendedResourceClaimStatus status) {
  if (!status.is_set()) return;
  c.format(status.resource_claim_name(), kDnsSubdomain, Unset::IsChecked);
  c.required(status.request_mappings());
  const ItemsByKey containers(c.arena(), spec.containers(), &Container::name);
  const ItemsByKey init_containers(c.arena(), spec.init_containers(), &Container::name);
  StringSet seen(c.arena());
  for (const auto mapping : status.request_mappings()) {
    const String name = mapping.container_name();
    const Container container = containers[name].is_set() ? containers[name] : init_containers[name];
    if (!container.is_set()) {
      c.invalid(name, "pod-claim-status"_rule, concat("the pod has no container named ", quote(name)));
    } else if (!container.resources().requests().contains(mapping.resource_name())) {
      c.invalid(mapping.resource_name(), "pod-claim-status"_rule,
                concat(quote(name), " does not request ", quote(mapping.resource_name())));
    }
    c.format(mapping.request_name(), kDnsLabel, Unset::IsChecked);
    if (!seen.insert(c.arena().copy(concat(name, ' ', mapping.resource_name())))) {
      for (const String part : {name, mapping.resource_name()})
        c.duplicate(part, "status-entry-repeated"_rule, "map each resource of a container once");
    }
  }
}

void check_nominated_node(Checker& c, Pod pod, Pod previous) {
  const String node = pod.status().nominated_node_name();
  if (node.empty() || node == previous.status().nominated_node_name()) return;
  c.format(node, kDnsSubdomain);
  if (!pod.spec().node_name().empty() && c.enabled(Gate::ClearingNominatedNodeNameAfterBinding))
    c.forbidden(node, "pod-nominated-when-bound"_rule, "the pod has its node already; remove this");
}

void check_pod_status(Checker& c, Pod pod, Pod previous) {
  const PodSpec spec = pod.spec();
  const PodStatus status = pod.status();
  const Map<String> annotations = pod.metadata().annotations();
  check_finalizer_names(c, pod.metadata());
  pod::check_annotation_changes(c, annotations, previous.metadata().annotations());
  pod::check_pod_annotations(c, annotations, spec, previous.metadata().annotations(), pod::leniency_for(c, spec, spec));

  for (const auto condition : status.conditions()) {
    Rename(c, condition.type(), Path(condition).child("Type"))
        ->format(condition.type(), kQualifiedName, Unset::IsChecked);
    c.non_negative(condition.observed_generation());
  }
  c.non_negative(status.observed_generation());
  c.immutable(status.qos_class(), previous.status().qos_class());
  check_nominated_node(c, pod, previous);
  check_pod_addresses(c, status, previous.status());
  check_container_states(c, spec, status, previous.status());
  check_container_statuses(c, spec, status);
  check_claim_statuses(c, spec, status.resource_claim_statuses());
  check_extended_claim_status(c, spec, status.extended_resource_claim_status());
  StringSet volumes(c.arena());
  for (const auto health : status.volume_health()) {
    if (c.required(health.name())) check_listed_once(c, volumes, health, health.name());
    check_volume_health(c, health.health_conditions());
  }
}

constexpr SubresourceRules kRules[] = {kStatusRules<Pod, check_pod_status, prepare_pod_status>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kPod = kRules;

}  // namespace kubelith::subresources
