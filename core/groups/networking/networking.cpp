// NetworkPolicy, IPAddress and ServiceCIDR, and the list of all the kinds in this folder.
// Answers to pkg/apis/networking/validation and pkg/registry/networking.
#include "core/gen/networking_v1alpha1.h"
#include "core/gen/networking_v1beta1.h"
#include "core/groups/networking/cidr.h"
#include "core/groups/networking/endpoints.h"
#include "core/groups/networking/ingress.h"
#include "core/groups/networking/service.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using networking::v1::IPAddress;
using networking::v1::NetworkPolicy;
using networking::v1::NetworkPolicyPeer;
using networking::v1::NetworkPolicyPort;
using networking::v1::ServiceCIDR;

constexpr Format kCanonicalCidr{is_canonical_cidr, "cidr-canonical"_rule,
                                "an address range in its canonical form, such as 10.0.0.0/16 or 2001:db8::/112"};

void default_policy_port(Editor& e, NetworkPolicyPort port) { e.default_text(port.protocol(), "TCP"); }

void default_network_policy(Editor& e, NetworkPolicy policy) {
  const auto types = policy.spec().policy_types();
  if (!types.empty()) return;
  e.append(types, Value::string(e.arena(), "Ingress"));
  if (!policy.spec().egress().empty()) e.append(types, Value::string(e.arena(), "Egress"));
}

void check_policy_ports(Checker& c, List<NetworkPolicyPort> ports) {
  for (const auto port : ports) {
    check_protocol(c, port.protocol());
    c.port_number_or_name(port.port());
    const Int end = port.end_port();
    if (!end.is_set()) continue;
    if (!port.port().is_set() || port.port().is_string()) {
      c.invalid(end, "network-policy-port-range"_rule, "a range needs a number in port to start from");
    } else if (c.port_number(end) && end.value() < port.port().number()) {
      c.invalid(end, "network-policy-port-range"_rule, concat("end the range at ", port.port().number(), " or above"));
    }
  }
}

template <class Visit>
void for_each_peer(networking::v1::NetworkPolicySpec spec, const Visit& visit) {
  for (const auto rule : spec.ingress()) {
    for (const auto peer : rule.from()) visit(peer);
  }
  for (const auto rule : spec.egress()) {
    for (const auto peer : rule.to()) visit(peer);
  }
}

bool is_strictly_inside(const Cidr& inner, const Cidr& outer) {
  const Cidr network = outer.masked();
  const IpAddress start = network.address.unmapped();
  const int unmapped_bits = network.address.bit_count() - start.bit_count();
  return outer.prefix_length < inner.prefix_length &&
         Cidr{start, outer.prefix_length - unmapped_bits}.contains(inner.masked().address.unmapped());
}

void check_ip_block(Checker& c, networking::v1::IPBlock block, const StringSet& forgiven) {
  const auto read = [&](String range) {
    if (!forgiven.contains(range)) check_legacy_cidr(c, range);
    if (c.since(Change::AmbiguousAddressWarnings)) warn_of_cidr(c, range);
    return Cidr::parse_sloppy(range);
  };
  if (!c.required(block.cidr())) return;
  const auto whole = read(block.cidr());
  if (!whole) return;
  for (const String exception : block.except()) {
    if (const auto part = read(exception); part && !is_strictly_inside(*part, *whole)) {
      c.invalid(exception, "network-policy-except"_rule,
                concat(quote(exception), " must be a smaller range inside ", quote(block.cidr())));
    }
  }
}

void check_network_policy(Checker& c, NetworkPolicy policy, NetworkPolicy previous) {
  const auto spec = policy.spec();
  check_metadata_and_finalizers(c, policy.metadata(), Scope::Namespaced);
  const SelectorLeniency leniency{.invalid_values = has_invalid_values(previous.spec().pod_selector())};
  check_selector(c, spec.pod_selector(), leniency);
  for (const auto rule : spec.ingress()) check_policy_ports(c, rule.ports());
  for (const auto rule : spec.egress()) check_policy_ports(c, rule.ports());

  StringSet forgiven(c.arena());
  for_each_peer(previous.spec(), [&](NetworkPolicyPeer peer) {
    if (peer.ip_block().is_set()) forgiven.insert(peer.ip_block().cidr());
    for (const String exception : peer.ip_block().except()) forgiven.insert(exception);
  });
  for_each_peer(spec, [&](NetworkPolicyPeer peer) {
    check_selector(c, peer.pod_selector(), leniency);
    check_selector(c, peer.namespace_selector(), leniency);
    const bool selects = peer.pod_selector().is_set() || peer.namespace_selector().is_set();
    if (peer.ip_block().is_set()) {
      check_ip_block(c, peer.ip_block(), forgiven);
      if (selects) c.forbidden(peer, "network-policy-peer"_rule, "move ipBlock into a peer of its own");
    } else if (!selects) {
      c.missing(peer, "network-policy-peer"_rule, "set podSelector, namespaceSelector or ipBlock");
    }
  });

  if (spec.policy_types().size() > 2) {
    c.invalid(spec.policy_types(), "network-policy-types"_rule, "list only Ingress, Egress or both");
    return;
  }
  for (const String type : spec.policy_types()) c.one_of(type, {"Egress", "Ingress"}, Unset::IsChecked);
}

void check_ip_address(Checker& c, IPAddress address, IPAddress previous) {
  const auto parent = address.spec().parent_ref();
  check_metadata_and_finalizers(c, address.metadata(), Scope::Cluster, kCanonicalIp);
  if (previous.is_set()) c.immutable(parent, previous.spec().parent_ref());
  if (!c.required(parent)) return;
  c.format(parent.group(), kDnsSubdomain);
  if (c.required(parent.resource())) c.format(parent.resource(), kPathSegment);
  if (c.required(parent.name())) c.format(parent.name(), kPathSegment);
  c.format(parent.namespace_(), kPathSegment);
}

void check_service_ranges(Checker& c, List<String> ranges) {
  if (!c.required(ranges)) return;
  const auto family = [](String range) -> std::string_view {
    return Cidr::parse_sloppy(range) ? family_name(range.value().substr(0, range.value().find('/'))) : "";
  };
  const bool is_unreadable = family(ranges[0]).empty() || family(ranges[1]).empty();
  const bool is_bad_pair = ranges.size() == 2 && (is_unreadable ? c.before(Change::ServiceCidrGainsFamily)
                                                                : family(ranges[0]) == family(ranges[1]));
  if (ranges.size() > 2 || is_bad_pair) {
    c.invalid(ranges, "service-cidr-one-per-family"_rule, "list at most one IPv4 and one IPv6 range");
    if (ranges.size() > 2 || c.before(Change::ServiceCidrGainsFamily)) return;
  }
  for (const String range : ranges) c.format(range, kCanonicalCidr, Unset::IsChecked);
}

void check_service_cidr(Checker& c, ServiceCIDR cidr, ServiceCIDR previous) {
  const auto ranges = cidr.spec().cidrs();
  const auto before = previous.spec().cidrs();
  const bool checks_all = !previous.is_set() || c.before(Change::ServiceCidrGainsFamily);
  const bool adds_family = before.size() == 1 && ranges.size() == 2;
  check_metadata_and_finalizers(c, cidr.metadata(), Scope::Cluster, checks_all ? kDnsSubdomain : kPathSegment);
  if (checks_all || adds_family) check_service_ranges(c, ranges);
  if (!previous.is_set()) return;
  if (c.before(Change::ServiceCidrGainsFamily) || (ranges.size() != before.size() && !adds_family)) {
    c.immutable(ranges, before);
    return;
  }
  for (size_t i = 0; i < before.size(); ++i) c.immutable(ranges[i], before[i]);
}

constexpr KindRules kKinds[] = {
    kKindRules<core::v1::Endpoints, check_endpoints>,
    kKindRules<core::v1::Service, check_service, kStatusSubresource, prepare_service>,
    kKindRules<discovery::v1::EndpointSlice, check_endpoint_slice, kNoTraits, prepare_endpoint_slice>,
    kKindRules<networking::v1::Ingress, check_ingress, kStatusSubresource | kGenerationOfSpec>,
    kKindRules<networking::v1::IngressClass, check_ingress_class, kGenerationOfSpec>,
    kKindRules<IPAddress, check_ip_address>,
    kKindRules<NetworkPolicy, check_network_policy, kGenerationOfSpec>,
    kKindRules<ServiceCIDR, check_service_cidr>,
};

constexpr Defaulter kDefaulters[] = {
    kDefaulter<core::v1::Endpoints, default_endpoints>,
    kDefaulter<core::v1::Service, default_service>,
    kDefaulter<discovery::v1::EndpointPort, default_slice_port>,
    kDefaulter<networking::v1::IngressClass, default_ingress_class>,
    kDefaulter<NetworkPolicy, default_network_policy>,
    kDefaulter<NetworkPolicyPort, default_policy_port>,
};

constexpr Conversion kConversions[] = {
    {networking::v1alpha1::IPAddress::kType, IPAddress::kType},
    {networking::v1alpha1::ServiceCIDR::kType, ServiceCIDR::kType},
    {networking::v1beta1::IPAddress::kType, IPAddress::kType},
    {networking::v1beta1::ServiceCIDR::kType, ServiceCIDR::kType},
};

}  // namespace

extern constexpr Group kNetworkingGroup{.kinds = kKinds, .defaulters = kDefaulters, .conversions = kConversions};

}  // namespace kubelith
