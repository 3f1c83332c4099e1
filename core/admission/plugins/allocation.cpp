// The node ports and cluster addresses that a Service names must be in the cluster's ranges, and free.
#include <algorithm>

#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/base/ip.h"
#include "core/gen/networking_v1.h"
#include "core/groups/networking/service.h"
#include "core/groups/pod/spec.h"

namespace kubelith::admission {
namespace {

using core::v1::Service;
using core::v1::ServiceSpec;

constexpr store::KindName kServiceKind{"", "Service"};
constexpr store::KindName kServiceRangeKind{"networking.k8s.io", "ServiceCIDR"};

std::optional<IpAddress> address_in(String text) {
  const std::optional<IpAddress> address = IpAddress::parse_sloppy(text);
  return address ? std::optional(address->unmapped()) : std::nullopt;
}

// The node ports and addresses of a Service, each under a name such as "node port 30080".
std::map<std::string, View> holdings_of(ServiceSpec spec) {
  std::map<std::string, View> held;
  const auto hold_port = [&](Int port) {
    if (port.value() != 0) held.emplace(concat("node port ", port.value()), port);
  };
  for (const auto port : has_node_ports(spec) ? spec.ports() : List<core::v1::ServicePort>())
    hold_port(port.node_port());
  if (has_health_check(spec)) hold_port(spec.health_check_node_port());
  const auto hold_address = [&](String text) {
    if (const auto address = address_in(text)) held.emplace(concat("address ", address->to_string()), text);
  };
  if (is_external_name(spec)) return held;
  for (const String text : spec.cluster_ips()) hold_address(text);
  hold_address(spec.cluster_ip());
  return held;
}

// Whether an update to `next` lets go of what it does not name. What it leaves unset, it inherits.
bool gives_up(ServiceSpec next, View holding) {
  if (!holding.raw().is(Value::Kind::Int)) return is_external_name(next);
  const auto inherits = [](core::v1::ServicePort port) { return !port.node_port().is_set(); };
  const bool inherits_health_check = has_health_check(next) && !next.health_check_node_port().is_set();
  return !has_node_ports(next) || (!pod::any_item(next.ports(), inherits) && !inherits_health_check);
}

struct Holders {
  std::map<std::string, const store::Item*> of;
};

Holders holders_in(const store::Store& store) {
  Holders holders;
  for (const store::Item* item : store.list(kServiceKind)) {
    const store::Item* live = item->in_cluster();
    if (live == nullptr) continue;
    const ServiceSpec next = item->as<Service>().spec();
    const std::map<std::string, View> kept = holdings_of(next);
    for (const auto& [name, field] : holdings_of(live->as<Service>().spec())) {
      if (kept.contains(name) || !gives_up(next, field)) holders.of.emplace(name, item);
    }
  }
  return holders;
}

std::vector<Cidr> service_ranges(const Request& request) {
  std::vector<Cidr> ranges;
  const auto add = [&](std::string_view text) {
    if (const std::optional<Cidr> range = Cidr::parse(text)) ranges.push_back(*range);
  };
  for (const std::string& text : request.settings.service_ranges) add(text);
  // A run may add a range, which says nothing of those that the cluster has.
  if (ranges.empty() && !request.store.is_complete(kServiceRangeKind)) return ranges;
  for (const store::Item* item : request.store.list(kServiceRangeKind)) {
    for (const String text : item->as<networking::v1::ServiceCIDR>().spec().cidrs()) add(text);
  }
  return ranges;
}

// The first address of a range is never handed out, nor the last of an IPv4 one.
bool hands_out(const Cidr& range, const IpAddress& address) {
  if (!range.contains(address) || address == range.masked().address) return false;
  if (address.is_v6()) return true;
  uint32_t bits = 0;
  for (size_t i = 0; i < 4; ++i) bits = bits << 8 | address.bytes()[i];
  const uint32_t host_mask = UINT32_MAX >> range.prefix_length;
  return (bits & host_mask) != host_mask;
}

void check_families(Request& request, ServiceSpec spec, const std::vector<Cidr>& ranges) {
  if (is_external_name(spec) || (is_headless(spec) && spec.selector().empty())) return;
  const auto has_range = [&](IpFamily family) {
    return std::any_of(ranges.begin(), ranges.end(), [&](const Cidr& range) { return range.family() == family; });
  };
  if (spec.ip_family_policy() == "RequireDualStack" && !(has_range(IpFamily::kV4) && has_range(IpFamily::kV6))) {
    return request.refuse(spec.ip_family_policy(), "service-family-unavailable"_rule,
                          "the cluster has addresses of one family only; use PreferDualStack or SingleStack", 422,
                          Reason::Invalid);
  }
  // Where a Service names no family, IPv4 was filled in for it, so only IPv6 is certain to be its own wish.
  for (const String family : spec.ip_families()) {
    if (family != "IPv6" || has_range(IpFamily::kV6)) continue;
    request.refuse(family, "service-family-unavailable"_rule,
                   "the cluster has no IPv6 addresses for Services; use IPv4", 422, Reason::Invalid);
  }
}

// Why the cluster cannot hand this out at all, or "".
std::string outside_range(Request& request, View field, const std::vector<Cidr>& ranges) {
  if (field.raw().is(Value::Kind::Int)) {
    const PortRange range = request.settings.node_ports;
    const int64_t port = field.raw().as_int();
    return range.first <= port && port <= range.last ? "" : concat(range.first, " to ", range.last);
  }
  if (ranges.empty()) {
    request.skip("whether a Service's address is in range, since no ServiceCIDR is exported and no range is set");
    return "";
  }
  std::string listed;
  for (const Cidr& range : ranges) {
    if (hands_out(range, address_in(String(field.slot())).value_or(IpAddress()))) return "";
    listed += concat(listed.empty() ? "" : " or ", range.to_string());
  }
  return listed;
}

}  // namespace

void check_allocations(Request& request) {
  const ServiceSpec spec = written<Service>(request).spec();
  if (!spec.is_set() || !request.settings.checks_allocations) return;
  const std::vector<Cidr> ranges = service_ranges(request);
  if (!ranges.empty()) check_families(request, spec, ranges);

  const std::map<std::string, View> kept = holdings_of(request.previous_as<Service>().spec());
  for (const auto& [name, field] : holdings_of(spec)) {
    if (kept.contains(name)) continue;
    // The server takes a failure to allocate the port of a health check for a fault of its own.
    const int code = field.slot() == spec.health_check_node_port().slot() ? 500 : 422;
    const Path at = field.raw().is(Value::Kind::Int) ? Path(field) : Path(field).as("spec.clusterIPs");
    if (const std::string range = outside_range(request, field, ranges); !range.empty()) {
      request.refuse(at, "allocation-out-of-range"_rule,
                     concat("the ", name, " is not among those that the cluster hands out; choose one in ", range,
                            ", or leave it unset"),
                     code, Reason::Invalid);
      continue;
    }
    const std::string problem = concat("another Service has the ", name, "; choose a free one, or leave it unset");
    const auto holders = request.store.cached<Holders>({kServiceKind}, [&] { return holders_in(request.store); });
    const auto holder = holders->of.find(name);
    if (holder != holders->of.end() &&
        (holder->second->space() != request.space || holder->second->name() != request.name)) {
      request.refuse(at, "allocation-taken"_rule,
                     concat(problem, " (", quote(concat(holder->second->space(), '/', holder->second->name())), ')'),
                     code, Reason::Invalid);
      continue;
    }
    request.outcome.claims.reservations.push_back(
        {name, quote(concat(request.space, '/', request.name)),
         request.draft(at, "allocation-taken"_rule, problem, Reason::Invalid)});
  }
}

}  // namespace kubelith::admission
