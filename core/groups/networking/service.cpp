// Service.
// Answers to the rules of Services in pkg/apis/core/validation.
#include "core/groups/networking/service.h"

#include "core/gen/gates.h"
#include "core/groups/networking/cidr.h"
#include "core/groups/pod/addresses.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using core::v1::Service;
using core::v1::ServiceSpec;

constexpr std::string_view kTopologyMode = "service.kubernetes.io/topology-mode";
constexpr std::string_view kTopologyHints = "service.kubernetes.io/topology-aware-hints";
constexpr std::string_view kSourceRanges = "service.beta.kubernetes.io/load-balancer-source-ranges";
constexpr int64_t kMaxAffinitySeconds = 86400;
constexpr int64_t kMaxPort = 65535;

void forbid_without_load_balancer(Checker& c, ServiceSpec spec, const Path& at) {
  if (is_load_balancer(spec)) return;
  c.forbidden(at, "service-needs-load-balancer"_rule, "remove this, or make the type LoadBalancer");
}

void check_node_port(Checker& c, ServiceSpec spec, Int node_port) {
  if (spec.type() == "ClusterIP") {
    c.forbidden(node_port, "service-needs-node-port"_rule, "remove this, or make the type NodePort or LoadBalancer");
  } else if (has_node_ports(spec) && (node_port.value() < 0 || node_port.value() > kMaxPort)) {
    c.warn(node_port, "advice-node-port-range"_rule,
           "a dry run passes, but no cluster can allocate this port; most take 30000 to 32767");
  }
}

void check_ports(Checker& c, ServiceSpec spec, bool is_create) {
  const auto ports = spec.ports();
  if (!is_headless(spec) && !is_external_name(spec)) c.required(ports);
  StringSet names(c.arena());
  StringSet numbers(c.arena());
  StringSet node_ports(c.arena());
  for (const auto port : ports) {
    if (port.name().is_set()) {
      c.format(port.name(), kDnsLabel);
      if (!names.insert(port.name())) {
        c.duplicate(port.name(), "service-port-name-repeated"_rule,
                    concat("another port is named ", quote(port.name())));
      }
    } else if (ports.size() > 1) {
      c.missing(port.name(), "port-name-required"_rule, "where there are several ports, each needs a name");
    }
    c.port_number(port.port(), Unset::IsChecked);
    c.port_number_or_name(port.target_port(), Unset::IsChecked);
    c.format(port.app_protocol(), kQualifiedName);
    check_protocol(c, port.protocol());

    const bool repeated = !numbers.insert(port_key(c.arena(), port.port().value(), port.protocol()));
    if (repeated) c.duplicate(port, "service-port-repeated"_rule, "another port has this number and protocol");
    const Int node_port = port.node_port();
    if (node_port.is_set()) check_node_port(c, spec, node_port);
    // A new Service's repeated ports would be allocated one node port between them.
    if (node_port.is_set() ? !node_ports.insert(port_key(c.arena(), node_port.value(), port.protocol()))
                           : repeated && is_create && allocates_node_ports(spec)) {
      c.duplicate(node_port, "service-node-port-repeated"_rule, "another port has this node port and protocol");
    }
  }
}

void check_external_name(Checker& c, ServiceSpec spec) {
  const auto forbid = [&](View field, bool present) {
    if (present) c.forbidden(field, "service-external-name-only"_rule, "an ExternalName has no address; remove this");
  };
  forbid(spec.cluster_ips(), !spec.cluster_ips().empty());
  forbid(spec.ip_families(), !spec.ip_families().empty());
  forbid(spec.ip_family_policy(), spec.ip_family_policy().is_set());
  std::string_view name = spec.external_name();
  if (name.ends_with('.')) name.remove_suffix(1);
  if (name.empty()) {
    c.missing(spec.external_name(), "service-external-name"_rule, "give the DNS name that this Service stands for");
  } else if (!is_dns1123_subdomain(name)) {
    c.format(spec.external_name(), kDnsSubdomain);
  }
}

void check_external_ips(Checker& c, ServiceSpec spec, ServiceSpec previous) {
  StringSet forgiven(c.arena());
  for (const String address : previous.external_ips()) forgiven.insert(address);
  for (const String address : spec.external_ips()) {
    if (!forgiven.contains(address)) check_legacy_ip(c, address);
    check_reachable(c, address);
    warn_of_ip(c, address);
  }
}

void check_source_ranges(Checker& c, Service service, Service previous) {
  const auto spec = service.spec();
  if (const auto ranges = spec.load_balancer_source_ranges(); !ranges.empty()) {
    StringSet forgiven(c.arena());
    for (const String range : previous.spec().load_balancer_source_ranges()) forgiven.insert(trim_space(range));
    for (const String range : ranges) warn_of_cidr(c, range);
    const Rename capitalised(c, ranges, Path(spec).child("LoadBalancerSourceRanges"));
    forbid_without_load_balancer(c, spec, ranges);
    for (const String range : ranges) {
      if (!forgiven.contains(trim_space(range))) check_legacy_cidr(c, range, trim_space(range));
    }
    return;
  }
  const String listed = service.metadata().annotations()[kSourceRanges];
  if (!listed.is_set()) return;
  forbid_without_load_balancer(c, spec, listed);
  if (trim_space(listed).empty() || listed == previous.metadata().annotations()[kSourceRanges]) return;
  for (const std::string_view range : split(listed, ',')) check_legacy_cidr(c, listed, trim_space(range));
}

void check_traffic(Checker& c, ServiceSpec spec) {
  if (const String policy = spec.external_traffic_policy(); takes_external_traffic(spec)) {
    c.one_of(policy, {"Cluster", "Local"});
  } else if (policy.is_set()) {
    c.invalid(policy, "service-no-external-traffic"_rule,
              "only a NodePort, a LoadBalancer or a Service with externalIPs gets external traffic; remove this");
  }
  if (const Int port = spec.health_check_node_port(); has_health_check(spec)) {
    c.port_number(port);
  } else if (port.is_set()) {
    c.invalid(port, "service-no-health-check"_rule,
              "this is for a LoadBalancer whose externalTrafficPolicy is Local; remove it");
  }
  c.one_of(spec.internal_traffic_policy(), {"Cluster", "Local"});
  if (c.enabled(Gate::PreferSameTrafficDistribution)) {
    c.one_of(spec.traffic_distribution(), {"PreferClose", "PreferSameNode", "PreferSameZone"});
  } else {
    c.one_of(spec.traffic_distribution(), {"PreferClose"});
  }
  c.one_of(spec.session_affinity(), {"ClientIP", "None"});
  if (spec.session_affinity() == "ClientIP") {
    c.in_range(spec.session_affinity_config().client_ip().timeout_seconds(), 1, kMaxAffinitySeconds);
  }
}

void check_addresses_kept(Checker& c, ServiceSpec spec, ServiceSpec previous) {
  const auto now = spec.cluster_ips();
  const auto before = previous.cluster_ips();
  const size_t kept = now.size() == before.size() ? now.size() : 1;
  // An address that the cluster chose is not known here, but it is not None.
  const bool unknown = before.empty() && !is_headless(spec);
  for (size_t i = 0; i < kept && !unknown; ++i) {
    if (now[i] == before[i]) continue;
    c.invalid(Path(now).index(i), "service-cluster-ip-fixed"_rule,
              "a Service keeps its cluster IP; restore it, or delete the Service and create it again");
  }
  if (is_headless(spec) || is_headless(previous)) return;
  const auto families = spec.ip_families();
  if (!previous.ip_families().empty()) c.immutable(families[0], previous.ip_families()[0]);
}

void check_service_update(Checker& c, ServiceSpec spec, ServiceSpec previous) {
  if (!is_external_name(spec) && !is_external_name(previous)) check_addresses_kept(c, spec, previous);
  if (is_load_balancer(spec) && is_load_balancer(previous)) {
    c.immutable(spec.load_balancer_class(), previous.load_balancer_class());
  }
  if (has_health_check(spec) && has_health_check(previous) && previous.health_check_node_port().is_set()) {
    c.immutable(spec.health_check_node_port(), previous.health_check_node_port(), Reason::Forbidden);
  }
}

void warn_of_service(Checker& c, Service service) {
  const auto spec = service.spec();
  const auto ignored = [&](View field, std::string_view where) {
    c.warn(field, "service-field-ignored"_rule, concat("this has no effect in ", where, "; remove it"));
  };
  for (const String address : spec.cluster_ips()) warn_of_ip(c, address);
  warn_of_ip(c, spec.load_balancer_ip());
  const bool has_external_ips = !spec.external_ips().empty();
  if (is_external_name(spec)) {
    if (has_external_ips) ignored(spec.external_ips(), "an ExternalName");
  } else if (spec.external_name().is_set()) {
    ignored(spec.external_name(), "a Service whose type is not ExternalName");
  }
  if (is_headless(spec) && c.since(Change::HeadlessServiceWarnings)) {
    if (spec.load_balancer_ip().is_set()) ignored(spec.load_balancer_ip(), "a headless Service");
    if (has_external_ips) ignored(spec.external_ips(), "a headless Service");
    if (spec.session_affinity() != "None") ignored(spec.session_affinity(), "a headless Service");
  }

  if (const String hints = service.metadata().annotations()[kTopologyHints]; hints.is_set()) {
    c.warn(hints, "service-topology-hints"_rule, concat("this annotation is deprecated; use ", kTopologyMode));
  }
  if (c.since(Change::PreferCloseDeprecated) && spec.traffic_distribution() == "PreferClose") {
    c.warn(spec.traffic_distribution(), "service-prefer-close"_rule, "PreferClose is deprecated; use PreferSameZone");
  }
  if (c.since(Change::ExternalIpsDeprecated) && has_external_ips && !is_headless(spec) && !is_external_name(spec)) {
    c.warn(spec.external_ips(), "service-external-ips"_rule,
           "this is deprecated, and some clusters ignore it; use a LoadBalancer or a Gateway");
  }
}

const Format& name_format(const Checker& c, bool is_update) {
  if (is_update && c.since(Change::StoredServiceNamesForgiven)) return kPathSegment;
  return c.enabled(Gate::RelaxedServiceNameValidation) ? kDnsLabel : kDns1035Label;
}

}  // namespace

void check_service(Checker& c, Service service, Service previous) {
  const auto spec = service.spec();
  check_metadata_and_finalizers(c, service.metadata(), Scope::Namespaced, name_format(c, previous.is_set()));
  const String mode = service.metadata().annotations()[kTopologyMode];
  const String hints = service.metadata().annotations()[kTopologyHints];
  if (mode.is_set() && hints.is_set() && mode != hints) {
    c.invalid(mode, "service-topology-conflict"_rule, concat(kTopologyHints, " says otherwise; remove that one"));
  }

  c.one_of(spec.type(), {"ClusterIP", "ExternalName", "LoadBalancer", "NodePort"});
  if (is_external_name(spec)) check_external_name(c, spec);
  if (has_node_ports(spec) && is_headless(spec)) {
    c.invalid(spec.cluster_ips()[0], "service-headless-type"_rule,
              "only a Service of type ClusterIP can be headless; remove clusterIP: None, or change the type");
  }
  check_ports(c, spec, !previous.is_set());
  check_labels(c, spec.selector());
  check_external_ips(c, spec, previous.spec());
  check_source_ranges(c, service, previous);
  for (const View field : {View(spec.allocate_load_balancer_node_ports()), View(spec.load_balancer_class())}) {
    if (field.is_set()) forbid_without_load_balancer(c, spec, field);
  }
  if (is_load_balancer(spec)) c.format(spec.load_balancer_class(), kQualifiedName);
  check_traffic(c, spec);
  if (previous.is_set()) check_service_update(c, spec, previous.spec());
  warn_of_service(c, service);
}

}  // namespace kubelith
