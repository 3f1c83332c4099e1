// The pod spec as a whole, and its smaller parts.
// Answers to the rules of pods in pkg/apis/core/validation.
#include "core/groups/pod/spec.h"

#include "core/groups/common/scheduling.h"
#include "core/groups/pod/addresses.h"
#include "core/groups/storage/volumes.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith::pod {
namespace {

constexpr size_t kMostNameservers = 3;
constexpr size_t kMostSearches = 32;
constexpr size_t kLongestSearchLine = 2048;
constexpr size_t kLongestHostname = 64;
constexpr size_t kMostResponders = 10;
constexpr int64_t kLeastResponderPriority = 1000;  // those below are for Kubernetes' own
constexpr int64_t kMostResponderPriority = 100000;

void check_claims(Checker& c, List<PodResourceClaim> claims, ObjectMeta metadata, StringSet& names) {
  if (claims.empty()) return;
  const bool is_static = c.since(Change::StaticPodsWithoutClaims) && metadata.annotations().contains(kMirrorAnnotation);
  if (is_static)
    c.forbidden(Path(claims).as("[]"), "static-pod-claims"_rule, "a static pod cannot have resourceClaims");
  for (const PodResourceClaim claim : claims) {
    const String name = claim.name();
    const bool is_new = name.empty() || names.insert(name);
    if (is_static) continue;
    if (!is_new) {
      c.duplicate(name, "pod-claim-repeated"_rule, concat("another claim is named ", quote(name), ": rename one"));
    } else if (c.required(name)) {
      c.format(name, kDnsLabel);
    }
    if (claim.resource_claim_name().is_set() == claim.resource_claim_template_name().is_set()) {
      c.invalid(claim, "pod-claim-one-source"_rule,
                "set exactly one of resourceClaimName and resourceClaimTemplateName");
    }
    c.format(claim.resource_claim_name(), kDnsSubdomain);
    c.format(claim.resource_claim_template_name(), kDnsSubdomain);
  }
}

std::string_view without_root(std::string_view domain) {
  return domain.substr(0, domain.size() - (domain.ends_with('.') ? 1 : 0));
}
bool is_strict_search(std::string_view domain) { return is_dns1123_subdomain(without_root(domain)); }
bool is_search(std::string_view domain) {
  return domain == "." || is_dns1123_subdomain_with_underscore(without_root(domain));
}

void check_dns(Checker& c, PodSpec spec, const Leniency& leniency) {
  c.one_of(spec.dns_policy(), {"ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"});
  const PodDNSConfig config = spec.dns_config();
  if (spec.dns_policy() == "None" && config.nameservers().empty()) {
    c.missing(config.is_set() ? Path(config.nameservers()) : Path(config), "dns-needs-nameserver"_rule,
              "with dnsPolicy: None, give at least one address in dnsConfig.nameservers");
    return;
  }
  if (!config.is_set()) return;
  if (config.nameservers().size() > kMostNameservers) {
    c.invalid(config.nameservers(), "dns-limits"_rule, concat("give at most ", kMostNameservers, " nameservers"));
  }
  for (const String address : config.nameservers()) check_legacy_ip(c, address);
  const Format search{leniency.any_dns_searches ? is_search : is_strict_search, kDnsSubdomain.rule,
                      kDnsSubdomain.description};
  size_t line = 0;
  for (const String domain : config.searches()) {
    c.format(domain, search, Unset::IsChecked);
    line += domain.size() + 1;
  }
  if (config.searches().size() > kMostSearches || line > kLongestSearchLine + 1) {
    c.invalid(config.searches(), "dns-limits"_rule,
              concat("give at most ", kMostSearches, " domains, of ", kLongestSearchLine,
                     " characters with the spaces between"));
  }
  for (const PodDNSConfigOption option : config.options()) {
    if (option.name().empty()) c.missing(option, "dns-option-name"_rule, "give the option a name, such as ndots");
  }
}

void check_host_names(Checker& c, PodSpec spec) {
  c.format(spec.hostname(), kDnsLabel);
  c.format(spec.subdomain(), kDnsLabel);
  for (const HostAlias alias : spec.host_aliases()) {
    check_legacy_ip(c, alias.ip());
    for (const String name : alias.hostnames()) c.format(name, kDnsSubdomain, Unset::IsChecked);
  }
  const String name = spec.hostname_override();
  if (!name.is_set()) return;
  if (spec.set_hostname_as_fqdn().value() || spec.host_network().value()) {
    c.forbidden(name, "hostname-override"_rule, "this does not go with hostNetwork or setHostnameAsFQDN: remove one");
  }
  c.max_bytes(name, kLongestHostname);
  c.format(name, kDnsSubdomain);
}

void check_host_network_ports(Checker& c, PodSpec spec) {
  for (const Container container : spec.containers()) {
    for (const ContainerPort port : container.ports()) {
      // A pod's hostPort has its default by now; a template's gets it later.
      if (!port.host_port().is_set() || port.host_port().value() == port.container_port().value()) continue;
      c.invalid(port.host_port(), "host-network-port"_rule,
                "with hostNetwork, make this equal to containerPort or leave it out");
    }
  }
}

void check_gates(Checker& c, PodSpec spec) {
  for (const PodReadinessGate gate : spec.readiness_gates())
    c.format(gate.condition_type(), kQualifiedName, Unset::IsChecked);
  StringSet names(c.arena());
  for (const PodSchedulingGate gate : spec.scheduling_gates()) {
    const Rename as_gate(c, gate.name(), Path(gate.name()).up());
    c.format(gate.name(), kQualifiedName, Unset::IsChecked);
    if (!names.insert(gate.name())) {
      c.duplicate(gate.name(), "scheduling-gate-repeated"_rule, concat("list ", quote(gate.name()), " only once"));
    }
  }
}

void check_env_file_volumes(Checker& c, PodSpec spec) {
  // Unlike a mount, this may name a volume that has errors. Of two with one name, the last counts.
  StringSet names(c.arena());
  StringSet empty_dirs(c.arena());
  for_each_container(spec, [&](Container container) {
    for (const EnvVar variable : container.env()) {
      const FileKeySelector file = variable.value_from().file_key_ref();
      if (!file.is_set()) continue;
      for (size_t i = names.empty() ? spec.volumes().size() : 0; i-- > 0;) {
        const Volume volume = spec.volumes()[i];
        if (names.insert(volume.name()) && volume.empty_dir().is_set()) empty_dirs.insert(volume.name());
      }
      const String name = file.volume_name();
      if (empty_dirs.contains(name)) continue;
      c.report(name, names.contains(name) ? Reason::Invalid : Reason::NotFound, "env-file-volume"_rule,
               concat(quote(name), " is not one of the pod's emptyDir volumes: name one that is"));
    }
  });
}

void check_responders(Checker& c, List<EvictionResponder> responders) {
  if (!c.max_items(responders, kMostResponders)) return;
  StringSet names(c.arena());
  for (const EvictionResponder responder : responders) {
    const String name = responder.name();
    check_eviction_party(c, name);
    if (!names.insert(name))
      c.duplicate(responder, "responder-repeated"_rule, concat("list ", quote(name), " only once"));
    if (c.required(responder.priority()))
      c.in_range(responder.priority(), kLeastResponderPriority, kMostResponderPriority);
  }
}

void check_group(Checker& c, PodSpec spec) {
  if (const WorkloadReference workload = spec.workload_ref(); workload.is_set()) {
    c.format(workload.name(), kDnsSubdomain, Unset::IsChecked);
    c.format(workload.pod_group(), kDnsLabel, Unset::IsChecked);
    c.format(workload.pod_group_replica_key(), kDnsLabel);
  }
  const PodSchedulingGroup group = spec.scheduling_group();
  if (!group.is_set()) return;
  if (!group.pod_group_name().is_set()) {
    c.invalid(group.pod_group_name(), "scheduling-group-name"_rule, "name the PodGroup that the pod belongs to");
  }
  c.format(group.pod_group_name(), kDnsSubdomain);
  if (!spec.eviction_responders().empty()) {
    c.forbidden(group, "scheduling-group-responders"_rule, "set schedulingGroup or evictionResponders, not both");
  }
}

}  // namespace

void check_spec(Checker& c, PodSpec spec, ObjectMeta metadata, PodSpec previous, const Leniency& leniency) {
  UsableVolumes volumes(c.arena());
  check_volumes(c, spec.volumes(), {metadata.name(), previous.volumes()}, volumes);
  StringSet claim_names(c.arena());
  check_claims(c, spec.resource_claims(), metadata, claim_names);
  const Surroundings pod{spec, metadata.is_set() ? Holder::Pod : Holder::Template, leniency, volumes, claim_names};
  check_containers(c, pod);
  check_pod_resources(c, pod);
  check_pod_overhead(c, spec.overhead(), leniency.indivisible_huge_pages);
  if (c.enabled(Gate::EnvFiles) || previous.is_set()) check_env_file_volumes(c, spec);
  check_pod_security(c, spec, leniency);

  c.one_of(spec.restart_policy(), {"Always", "OnFailure", "Never"});
  c.in_range(spec.active_deadline_seconds(), 1, INT32_MAX);
  for (const String name :
       {spec.service_account_name(), spec.node_name(), spec.priority_class_name(), spec.runtime_class_name()}) {
    c.format(name, kDnsSubdomain);
  }
  if (const String policy = spec.preemption_policy(); policy.is_set() && c.required(policy)) {
    c.one_of(policy, {"PreemptLowerPriority", "Never"});
  }

  check_dns(c, spec, leniency);
  check_host_names(c, spec);
  if (spec.host_network().value()) check_host_network_ports(c, spec);

  check_labels(c, spec.node_selector());
  check_affinity(c, spec.affinity(), leniency);
  check_spread_constraints(c, spec.topology_spread_constraints(), leniency);
  check_tolerations(c, spec.tolerations(), {.comparison_operators = leniency.toleration_comparisons});
  check_gates(c, spec);
  check_group(c, spec);
  if (!spec.eviction_responders().empty()) check_responders(c, spec.eviction_responders());
}

}  // namespace kubelith::pod
