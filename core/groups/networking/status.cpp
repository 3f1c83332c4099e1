// Writes to the status of Services, Ingresses and ServiceCIDRs.
#include "core/groups/status.h"

#include "core/gen/gates.h"
#include "core/gen/networking_v1.h"
#include "core/groups/networking/cidr.h"
#include "core/groups/networking/service.h"
#include "core/groups/pod/addresses.h"
#include "core/rules/formats.h"
#include "core/rules/string_set.h"

namespace kubelith::subresources {
namespace {

using core::v1::Service;
using networking::v1::Ingress;
using networking::v1::ServiceCIDR;

// Where a load balancer takes traffic in. An address that was there before is not checked again.
template <class Point>
void check_ingress_points(Checker& c, List<Point> points, List<Point> previous) {
  StringSet known(c.arena());
  for (const Point point : previous) known.insert(point.ip());
  for (const Point point : points) {
    if (!point.ip().empty() && !known.contains(point.ip())) check_legacy_ip(c, point.ip());
    warn_of_ip(c, point.ip());
    if (!family_name(point.hostname()).empty()) {
      c.invalid(point.hostname(), "load-balancer-hostname"_rule, "this is an address; move it to ip");
    } else {
      c.format(point.hostname(), kDnsSubdomain);
    }
  }
}

void prepare_service_status(Editor& e, Service service, Service previous) {
  // A default goes by the type that was sent, not by the stored one.
  if (is_load_balancer(service.spec()) && e.enabled(Gate::LoadBalancerIPMode)) {
    for (const auto point : service.status().load_balancer().ingress()) {
      if (!point.ip().empty()) e.default_text(point.ip_mode(), "VIP");
    }
  }
  keep_spec(e, service, previous);
}

void check_ip_mode(Checker& c, core::v1::LoadBalancerIngress point) {
  const String mode = point.ip_mode();
  if (!mode.is_set()) {
    if (!point.ip().empty() && c.enabled(Gate::LoadBalancerIPMode))
      c.missing(mode, "load-balancer-ip-mode"_rule, "with an ip, set this to VIP or Proxy");
  } else if (point.ip().empty()) {
    c.forbidden(mode, "load-balancer-ip-mode"_rule, "this describes an ip; set that, or remove this");
  } else {
    c.one_of(mode, {"Proxy", "VIP"});
  }
}

void check_service_status(Checker& c, Service service, Service previous) {
  check_finalizer_names(c, service.metadata());
  const auto points = service.status().load_balancer().ingress();
  if (!points.empty() && !is_load_balancer(service.spec()) && !c.enabled(Gate::AllowServiceLBStatusOnNonLB)) {
    c.forbidden(points, "load-balancer-status-type"_rule,
                "only a Service of the type LoadBalancer has this; remove it");
    return;
  }
  check_ingress_points(c, points, previous.status().load_balancer().ingress());
  for (const auto point : points) check_ip_mode(c, point);
}

void check_ingress_status(Checker& c, Ingress ingress, Ingress previous) {
  check_finalizer_names(c, ingress.metadata());
  check_ingress_points(c, ingress.status().load_balancer().ingress(), previous.status().load_balancer().ingress());
}

void check_service_cidr_status(Checker& c, ServiceCIDR cidr, ServiceCIDR /*previous*/) {
  check_finalizer_names(c, cidr.metadata());
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<Ingress, check_ingress_status>,
    kStatusRules<Service, check_service_status, prepare_service_status>,
    kStatusRules<ServiceCIDR, check_service_cidr_status, keep_spec_and_metadata<ServiceCIDR>>,
};

}  // namespace

extern constexpr std::span<const SubresourceRules> kNetworking = kRules;

}  // namespace kubelith::subresources
