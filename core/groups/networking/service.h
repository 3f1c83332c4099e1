#pragma once

#include <string_view>

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

inline bool is_external_name(core::v1::ServiceSpec spec) { return spec.type() == "ExternalName"; }
inline bool is_load_balancer(core::v1::ServiceSpec spec) { return spec.type() == "LoadBalancer"; }
inline bool has_node_ports(core::v1::ServiceSpec spec) { return spec.type() == "NodePort" || is_load_balancer(spec); }
// Whether a port that names no node port is given one.
inline bool allocates_node_ports(core::v1::ServiceSpec spec) {
  return spec.type() == "NodePort" || (is_load_balancer(spec) && spec.allocate_load_balancer_node_ports().value());
}
inline bool is_headless(core::v1::ServiceSpec spec) {
  return spec.cluster_ips().size() == 1 && spec.cluster_ips()[0] == "None";
}
inline bool takes_external_traffic(core::v1::ServiceSpec spec) {
  return has_node_ports(spec) || (spec.type() == "ClusterIP" && !spec.external_ips().empty());
}
inline bool has_health_check(core::v1::ServiceSpec spec) {
  return is_load_balancer(spec) && spec.external_traffic_policy() == "Local";
}

// A port's number and protocol as text in `arena`, for a StringSet.
std::string_view port_key(Arena& arena, int64_t number, std::string_view protocol = {});

void default_service(Editor& e, core::v1::Service service);
// Does what the server does before it validates, but allocates nothing: an address or port that the cluster would
// choose stays unset. If this finds errors, the server looks no further.
void prepare_service(Editor& e, core::v1::Service service, core::v1::Service previous);
void check_service(Checker& c, core::v1::Service service, core::v1::Service previous);

}  // namespace kubelith
