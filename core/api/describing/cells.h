// The cells of built-in kinds that take more than a path to work out. Each is named for its kind and its column.
#pragma once

#include "core/api/json.h"

namespace kubelith::api::cells {

Json pod_ready(Value pod);
Json pod_status(Value pod);
Json pod_restarts(Value pod);
Json pod_readiness_gates(Value pod);
Json node_status(Value node);
Json node_roles(Value node);
Json service_external_ip(Value service);
Json service_ports(Value service);
Json endpoints_addresses(Value endpoints);
Json ingress_address(Value ingress);
Json ingress_class_parameters(Value ingress_class);
Json claim_capacity(Value claim);
Json job_status(Value job);
Json job_completions(Value job);
Json job_duration(Value job);
Json autoscaler_targets(Value autoscaler);
Json event_first_seen(Value event);
Json event_last_seen(Value event);
Json event_object(Value event);
Json event_source(Value event);
Json event_count(Value event);
Json signing_request_condition(Value request);
Json resource_claim_state(Value claim);
Json storage_class_name(Value storage_class);

// "a=b,c=d", of a map or of a LabelSelector, or "<none>".
Json labels(Value map);
Json selector(Value selector);
Json access_modes(Value modes);
// The phase of a volume or a claim.
Json phase(Value object);
Json subjects(Value binding, std::string_view kind);
Json quota_use(Value quota, bool of_limits);

}  // namespace kubelith::api::cells
