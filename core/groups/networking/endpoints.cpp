// Answers to pkg/apis/discovery/validation and pkg/apis/core/validation.
#include "core/groups/networking/endpoints.h"

#include "core/gen/gates.h"
#include "core/groups/networking/cidr.h"
#include "core/groups/pod/addresses.h"
#include "core/rules/generation.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using core::v1::Endpoints;
using discovery::v1::EndpointSlice;

constexpr size_t kMaxEndpoints = 1000;
constexpr size_t kMaxAddresses = 100;
constexpr size_t kMaxPorts = 20000;
constexpr size_t kMaxHints = 8;
constexpr size_t kMaxTopologyLabels = 16;

constexpr Format kDomainName{is_fully_qualified_domain_name, "domain-name"_rule,
                             "a lower-case DNS name of two parts or more, such as db.example.com"};

// From 1.33, an update is not refused for addresses that it leaves alone.
bool is_forgiven(const Checker& c, View now, View before) {
  return c.since(Change::StoredEndpointsForgiven) && before.is_set() && same(now, before);
}

void check_subset(Checker& c, core::v1::EndpointSubset subset) {
  if (subset.addresses().empty() && subset.not_ready_addresses().empty()) {
    c.missing(subset, "endpoints-no-address"_rule, "list addresses or notReadyAddresses, or remove this subset");
  }
  for (const auto addresses : {subset.addresses(), subset.not_ready_addresses()}) {
    for (const auto address : addresses) {
      check_legacy_ip(c, address.ip());
      check_reachable(c, address.ip());
      c.format(address.hostname(), kDnsLabel);
      c.format(address.node_name(), kDnsSubdomain);
    }
  }
  for (const auto port : subset.ports()) {
    if (subset.ports().size() > 1 && !port.name().is_set()) {
      c.missing(port.name(), "port-name-required"_rule, "where there are several ports, each needs a name");
    }
    c.format(port.name(), kDnsLabel);
    c.port_number(port.port(), Unset::IsChecked);
    c.format(port.app_protocol(), kQualifiedName);
    check_protocol(c, port.protocol());
  }
}

void check_slice_address(Checker& c, String address, String type) {
  if (type == "FQDN") {
    if (c.required(address)) c.format(address, kDomainName);
    return;
  }
  if (type != "IPv4" && type != "IPv6") return;
  const bool is_strict = type == "IPv6" && c.since(Change::CanonicalIpv6Endpoints);
  if (is_strict ? !c.format(address, kCanonicalIp, Unset::IsChecked) : !check_legacy_ip(c, address)) return;
  if (type != family_name(address)) {
    c.invalid(Path(address).up(c.since(Change::EndpointFamilyAtList) ? 1 : 0), "endpoint-address-type"_rule,
              concat(quote(address), " is not an ", type.value(), " address, as addressType asks"));
  }
  check_reachable(c, address);
}

template <class Hint>
bool check_hints(Checker& c, List<Hint> hints, const Format& format) {
  if (!c.max_items(hints, kMaxHints)) return false;
  StringSet names(c.arena());
  for (const Hint hint : hints) {
    if (!names.insert(hint.name())) {
      c.duplicate(hint.name(), "endpoint-hint-repeated"_rule, concat(quote(hint.name()), " is listed already"));
    }
    c.format(hint.name(), format, Unset::IsChecked);
  }
  return true;
}

void check_slice_endpoint(Checker& c, discovery::v1::Endpoint endpoint, String address_type) {
  c.required(endpoint.addresses());
  c.max_items(endpoint.addresses(), kMaxAddresses);
  for (const String address : endpoint.addresses()) check_slice_address(c, address, address_type);
  c.format(endpoint.node_name(), kDnsSubdomain);
  c.format(endpoint.hostname(), kDnsLabel);
  c.max_items(endpoint.deprecated_topology(), kMaxTopologyLabels);
  if (check_hints(c, endpoint.hints().for_zones(), kLabelValue)) {
    check_hints(c, endpoint.hints().for_nodes(), kDnsSubdomain);
  }
}

void check_slice_ports(Checker& c, List<discovery::v1::EndpointPort> ports) {
  if (!c.max_items(ports, kMaxPorts)) return;
  StringSet names(c.arena());
  for (const auto port : ports) {
    if (!port.name().empty()) c.format(port.name(), kDnsLabel);
    if (!names.insert(port.name())) {
      c.duplicate(port.name(), "endpoint-port-name-repeated"_rule, "give each port a name of its own");
    }
    c.format(port.app_protocol(), kQualifiedName);
    check_protocol(c, port.protocol());
  }
}

void drop_gated_hints(Editor& e, EndpointSlice slice, EndpointSlice previous) {
  bool keeps_hints = e.enabled(Gate::TopologyAwareHints);
  bool keeps_node_hints = e.enabled(Gate::PreferSameTrafficDistribution);
  for (const auto endpoint : previous.endpoints()) {
    keeps_hints |= endpoint.hints().is_set();
    keeps_node_hints |= endpoint.hints().for_nodes().is_set();
  }
  for (const auto endpoint : slice.endpoints()) {
    if (!keeps_hints) e.drop(endpoint.hints(), Gate::TopologyAwareHints);
    if (!keeps_node_hints) e.drop(endpoint.hints().for_nodes(), Gate::PreferSameTrafficDistribution);
  }
}

// This version cannot write deprecatedTopology. A node that only that field knew of is not lost.
void drop_topology(Editor& e, EndpointSlice slice, EndpointSlice previous) {
  constexpr std::string_view kHostLabel = "kubernetes.io/hostname";
  if (previous.is_set() && same(slice.endpoints(), previous.endpoints())) return;
  StringSet known_nodes(e.arena());
  for (const auto endpoint : previous.endpoints()) {
    const String node = endpoint.deprecated_topology()[kHostLabel];
    if (!endpoint.node_name().is_set() && is_dns1123_subdomain(node)) known_nodes.insert(node);
  }
  for (const auto endpoint : slice.endpoints()) {
    const String node = endpoint.deprecated_topology()[kHostLabel];
    if (known_nodes.contains(node)) e.default_text(endpoint.node_name(), node);
    e.clear(endpoint.deprecated_topology());
  }
}

}  // namespace

void default_endpoints(Editor& e, Endpoints endpoints) {
  for (const auto subset : endpoints.subsets()) {
    for (const auto port : subset.ports()) e.default_text(port.protocol(), "TCP");
  }
}

void check_endpoints(Checker& c, Endpoints endpoints, Endpoints previous) {
  check_metadata_and_finalizers(c, endpoints.metadata(), Scope::Namespaced);
  if (!is_forgiven(c, endpoints.subsets(), previous.subsets())) {
    for (const auto subset : endpoints.subsets()) check_subset(c, subset);
  }
  if (endpoints.metadata().labels()["endpoints.kubernetes.io/managed-by"] == "endpoint-controller") {
    return;
  }
  for (const auto subset : endpoints.subsets()) {
    for (const auto address : subset.addresses()) warn_of_ip(c, address.ip());
    for (const auto address : subset.not_ready_addresses()) warn_of_ip(c, address.ip());
  }
}

void default_slice_port(Editor& e, discovery::v1::EndpointPort port) {
  e.default_text(port.name(), "");
  e.default_text(port.protocol(), "TCP");
}

void prepare_endpoint_slice(Editor& e, EndpointSlice slice, EndpointSlice previous) {
  const bool changed =
      previous.is_set() && (!same_except(slice, previous, {slice.api_version(), slice.kind(), slice.metadata()}) ||
                            !same(slice.metadata().labels(), previous.metadata().labels()));
  set_generation(e, slice.metadata(), previous.metadata(), changed);
  drop_gated_hints(e, slice, previous);
  drop_topology(e, slice, previous);
}

void check_endpoint_slice(Checker& c, EndpointSlice slice, EndpointSlice previous) {
  const String type = slice.address_type();
  check_metadata_and_finalizers(c, slice.metadata(), Scope::Namespaced);
  if (c.required(type)) c.one_of(type, {"FQDN", "IPv4", "IPv6"});
  if (previous.is_set()) c.immutable(type, previous.address_type());
  check_slice_ports(c, slice.ports());
  if (!is_forgiven(c, slice.endpoints(), previous.endpoints()) && c.max_items(slice.endpoints(), kMaxEndpoints)) {
    for (const auto endpoint : slice.endpoints()) check_slice_endpoint(c, endpoint, type);
  }

  if (type == "FQDN") {
    if (!previous.is_set()) {
      c.warn(type, "endpoint-slice-fqdn"_rule, "FQDN is deprecated; list addresses, or use an ExternalName Service");
    }
    return;
  }
  const String manager = slice.metadata().labels()["endpointslice.kubernetes.io/managed-by"];
  if (manager == "endpointslice-controller.k8s.io" || manager == "endpointslicemirroring-controller.k8s.io") {
    return;
  }
  for (const auto endpoint : slice.endpoints()) {
    for (const String address : endpoint.addresses()) warn_of_ip(c, address);
  }
}

}  // namespace kubelith
