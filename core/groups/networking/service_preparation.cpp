// A Service's defaults, and what the server works out about its addresses and node ports.
// Answers to pkg/registry/core/service.
#include <algorithm>
#include <cstring>

#include "core/groups/networking/cidr.h"
#include "core/groups/networking/service.h"
#include "core/groups/pod/addresses.h"
#include "core/rules/string_set.h"

namespace kubelith {
namespace {

using core::v1::Service;
using core::v1::ServiceSpec;

constexpr int64_t kDefaultAffinitySeconds = 10800;

void append_text(Editor& e, List<String> list, std::string_view text) {
  e.append(list, Value::string(e.arena(), text));
}

void keep_first(Editor& e, List<String> list) {
  if (list.size() > 1) e.put(list, Value::list(e.arena(), list.raw().items().first(1)));
}

void collect_node_ports(Arena& arena, ServiceSpec spec, StringSet& node_ports) {
  for (const auto port : spec.ports()) {
    if (port.node_port().is_set()) node_ports.insert(port_key(arena, port.node_port().value()));
  }
}

// A port that names no node port keeps that of its namesake, unless another port has taken it.
void inherit_node_ports(Editor& e, ServiceSpec spec, ServiceSpec previous) {
  StringSet taken(e.arena());
  collect_node_ports(e.arena(), spec, taken);
  StringSet names(e.arena());
  for (const auto port : previous.ports()) names.insert(port.name());
  for (const auto port : spec.ports()) {
    const Int before = previous.ports()[names.position(port.name())].node_port();
    if (!port.node_port().is_set() && !taken.contains(port_key(e.arena(), before.value()))) {
      e.copy(port.node_port(), before);
    }
  }
}

// So that the manifest which made a Service can be applied again.
void inherit_allocations(Editor& e, ServiceSpec spec, ServiceSpec previous) {
  if (!is_external_name(spec) && !is_external_name(previous)) {
    if (spec.cluster_ip().empty()) e.copy(spec.cluster_ip(), previous.cluster_ip());
    if (spec.cluster_ips().empty()) e.copy(spec.cluster_ips(), previous.cluster_ips());
  }
  if (allocates_node_ports(spec) && allocates_node_ports(previous)) inherit_node_ports(e, spec, previous);
  if (has_health_check(spec) && has_health_check(previous) && !spec.health_check_node_port().is_set()) {
    e.copy(spec.health_check_node_port(), previous.health_check_node_port());
  }
}

// For clients that know only the single clusterIP.
void follow_cluster_ip(Editor& e, ServiceSpec spec, ServiceSpec previous) {
  if (spec.cluster_ip() == previous.cluster_ip()) {
    if (spec.cluster_ips().empty()) e.copy(spec.cluster_ips(), previous.cluster_ips());
  } else if (same(spec.cluster_ips(), previous.cluster_ips())) {
    e.clear(spec.cluster_ips());
    if (!spec.cluster_ip().empty()) append_text(e, spec.cluster_ips(), spec.cluster_ip());
  }
}

// Returns whether each is an address, or there is only "None".
bool check_cluster_ip_forms(Checker& c, List<String> addresses, List<String> previous) {
  const size_t errors = c.error_count();
  for (size_t i = 0; i < addresses.size(); ++i) {
    const String address = addresses[i];
    if (i == 0 && address == "None") {
      if (addresses.size() > 1) c.invalid(addresses, "service-headless-alone"_rule, "after None, list nothing else");
    } else if (address.empty() || (address != previous[0] && address != previous[1])) {
      check_legacy_ip(c, address);
    }
  }
  return c.error_count() == errors;
}

void check_cluster_ips(Checker& c, ServiceSpec spec, ServiceSpec previous) {
  const auto addresses = spec.cluster_ips();
  const auto families = spec.ip_families();
  if (addresses.empty()) {
    if (!spec.cluster_ip().empty()) c.required(addresses);
  } else if (spec.cluster_ip().empty() || spec.cluster_ip() != addresses[0]) {
    c.invalid(addresses, "service-cluster-ip-first"_rule, "give clusterIP the same value as the first of these");
  }
  StringSet seen(c.arena());
  for (const String family : families) {
    c.one_of(family, {"IPv4", "IPv6"}, Unset::IsChecked);
    if (!seen.insert(family)) c.duplicate(family, "service-family-repeated"_rule, "list each family once");
  }
  c.one_of(spec.ip_family_policy(), {"PreferDualStack", "RequireDualStack", "SingleStack"});

  const bool well_formed = check_cluster_ip_forms(c, addresses, previous.cluster_ips());
  if (addresses.size() > 2 ||
      (well_formed && addresses.size() == 2 && family_name(addresses[0]) == family_name(addresses[1]))) {
    c.invalid(addresses, "service-one-ip-per-family"_rule, "list at most one IPv4 and one IPv6 address");
  }
  if (!well_formed || is_headless(spec)) return;
  for (size_t i = 0; i < addresses.size(); ++i) {
    if ((families[i] != "IPv4" && families[i] != "IPv6") || families[i] == family_name(addresses[i])) continue;
    c.invalid(addresses[i], "service-ip-family"_rule,
              concat("ipFamilies[", i, "] asks for an ", families[i].value(), " address here"));
  }
}

void fit_policy(Editor& e, ServiceSpec spec, ServiceSpec previous, List<String> now, List<String> before) {
  const String policy = spec.ip_family_policy();
  if (policy == "SingleStack") {
    if (previous.is_set() && same(now, before)) keep_first(e, now);
    if (now.size() == 2) {
      e.checker().invalid(policy, "service-needs-dual-stack"_rule,
                          "for two addresses or families, set this to PreferDualStack or RequireDualStack");
    }
  } else if (!now.empty() && now.size() < before.size()) {
    e.checker().invalid(policy, "service-needs-single-stack"_rule,
                        "to give up the second address or family, set this to SingleStack");
  }
}

// Where the cluster decides, it is taken to be IPv4 alone, unless the Service requires more.
void settle_families(Editor& e, ServiceSpec spec, ServiceSpec previous) {
  const String policy = spec.ip_family_policy();
  const auto families = spec.ip_families();
  const bool unbound = spec.cluster_ip() == "None" && spec.selector().empty();
  if (!policy.is_set()) e.copy(policy, previous.ip_family_policy());
  e.default_text(policy, unbound ? "RequireDualStack" : "SingleStack");
  check_cluster_ips(e.checker(), spec, previous);
  if (e.checker().error_count() > 0) return;

  fit_policy(e, spec, previous, spec.cluster_ips(), previous.cluster_ips());
  fit_policy(e, spec, previous, families, previous.ip_families());
  for (size_t i = families.size(); i < spec.cluster_ips().size() && !is_headless(spec); ++i) {
    append_text(e, families, family_name(spec.cluster_ips()[i]));
  }
  if (families.empty()) {
    const bool awaits_address = previous.ip_families()[0].is_set() && previous.cluster_ips().empty();
    append_text(e, families, awaits_address ? previous.ip_families()[0].value() : "IPv4");
  }
  if (families.size() == 1 && (policy == "RequireDualStack" || (unbound && policy != "SingleStack"))) {
    append_text(e, families, families[0] == "IPv4" ? "IPv6" : "IPv4");
  }
}

void report_node_port_taken(Checker& c, Int node_port) {
  c.invalid(node_port, "service-node-port-taken"_rule,
            concat("another port of this Service has the node port ", node_port.value(), "; choose a free one"));
}

// In a new Service, ports of one number share the first node port that any of them names, and other ports cannot.
void share_node_ports(Editor& e, ServiceSpec spec) {
  Arena& arena = e.arena();
  StringSet numbers(arena);
  int64_t* const shared = arena.allocate<int64_t>(spec.ports().size());
  for (const auto port : spec.ports()) {
    if (port.node_port().is_set() && numbers.insert(port_key(arena, port.port().value()))) {
      shared[numbers.size() - 1] = port.node_port().value();
    }
  }
  StringSet served(arena);
  StringSet taken(arena);
  for (const auto port : spec.ports()) {
    const std::string_view number = port_key(arena, port.port().value());
    if (!numbers.contains(number) || (!port.node_port().is_set() && !allocates_node_ports(spec))) continue;
    const int64_t first = shared[numbers.position(number)];
    e.default_number(port.node_port(), first);
    const bool claims = served.insert(number) || port.node_port().value() != first;
    if (claims && !taken.insert(port_key(arena, port.node_port().value()))) {
      report_node_port_taken(e.checker(), port.node_port());
      return;
    }
  }
  const Int health = spec.health_check_node_port();
  if (has_health_check(spec) && taken.contains(port_key(arena, health.value()))) {
    report_node_port_taken(e.checker(), health);
  }
}

bool adds_node_ports(Arena& arena, ServiceSpec spec, ServiceSpec previous) {
  StringSet node_ports(arena);
  collect_node_ports(arena, previous, node_ports);
  const size_t before = node_ports.size();
  collect_node_ports(arena, spec, node_ports);
  return node_ports.size() > before;
}

// What a new type has no use for is let go, unless this update changes it.
void drop_outgrown_fields(Editor& e, ServiceSpec spec, ServiceSpec previous) {
  const auto drop_if_same = [&](View now, View before) {
    if (same(now, before)) e.clear(now);
  };
  if (is_external_name(spec) && !is_external_name(previous)) {
    if (spec.cluster_ip() == previous.cluster_ip() && same(spec.cluster_ips(), previous.cluster_ips())) {
      e.clear(spec.cluster_ip());
      e.clear(spec.cluster_ips());
    }
    drop_if_same(spec.ip_families(), previous.ip_families());
    drop_if_same(spec.ip_family_policy(), previous.ip_family_policy());
  }
  if (has_node_ports(previous) && !has_node_ports(spec) && !adds_node_ports(e.arena(), spec, previous)) {
    for (const auto port : spec.ports()) e.clear(port.node_port());
  }
  if (has_health_check(previous) && !has_health_check(spec)) {
    drop_if_same(spec.health_check_node_port(), previous.health_check_node_port());
  }
  if (is_load_balancer(previous) && !is_load_balancer(spec)) {
    drop_if_same(spec.allocate_load_balancer_node_ports(), previous.allocate_load_balancer_node_ports());
    drop_if_same(spec.load_balancer_class(), previous.load_balancer_class());
  }
  if (takes_external_traffic(previous) && !takes_external_traffic(spec)) {
    drop_if_same(spec.external_traffic_policy(), previous.external_traffic_policy());
  }
}

}  // namespace

std::string_view port_key(Arena& arena, int64_t number, std::string_view protocol) {
  char* const key = arena.allocate<char>(sizeof number + protocol.size());
  std::memcpy(key, &number, sizeof number);
  std::copy(protocol.begin(), protocol.end(), key + sizeof number);
  return {key, sizeof number + protocol.size()};
}

void default_service(Editor& e, Service service) {
  const auto spec = service.spec();
  e.default_text(spec.type(), "ClusterIP");
  e.default_text(spec.session_affinity(), "None");
  if (spec.session_affinity() == "None") e.clear(spec.session_affinity_config());
  if (spec.session_affinity() == "ClientIP") {
    const auto client = e.ensure(e.ensure(spec.session_affinity_config()).client_ip());
    e.default_number(client.timeout_seconds(), kDefaultAffinitySeconds);
  }
  for (const auto port : spec.ports()) {
    const IntOrString target = port.target_port();
    if (target.number() == 0 && target.text().empty()) e.copy(target, port.port());
  }
  if (takes_external_traffic(spec)) e.default_text(spec.external_traffic_policy(), "Cluster");
  if (spec.type() == "ClusterIP" || has_node_ports(spec)) e.default_text(spec.internal_traffic_policy(), "Cluster");
  if (is_load_balancer(spec)) e.default_bool(spec.allocate_load_balancer_node_ports(), true);
}

void prepare_service(Editor& e, Service service, Service previous) {
  const auto spec = service.spec();
  const auto before = previous.spec();
  if (previous.is_set()) {
    // A stored Service is read with its clusterIPs, even if it was written without.
    follow_cluster_ip(e, before, {});
    inherit_allocations(e, spec, before);
  }
  follow_cluster_ip(e, spec, before);
  if (!is_external_name(spec)) {
    settle_families(e, spec, before);
  } else if (const String policy = spec.internal_traffic_policy(); policy == "Cluster" || policy == "Local") {
    e.clear(policy);
  }
  if (previous.is_set()) {
    drop_outgrown_fields(e, spec, before);
    if (!is_load_balancer(spec)) e.reset(service.status().load_balancer());
  } else if (has_node_ports(spec) && e.checker().error_count() == 0) {
    share_node_ports(e, spec);
  }
}

}  // namespace kubelith
