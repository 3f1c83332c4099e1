// The server's built-in plugins, for the chain's table.
#pragma once

#include "core/admission/plugin.h"

namespace kubelith::admission {

void check_namespace_lifecycle(Request& request);

void apply_limit_ranges(Request& request);
void check_limit_ranges(Request& request);

void apply_service_account(Request& request);
void check_service_account(Request& request);

void apply_priority(Request& request);
void check_default_priority(Request& request);

void apply_runtime_class(Request& request);
void check_runtime_overhead(Request& request);

void taint_new_node(Request& request);
void add_default_tolerations(Request& request);
void copy_topology_labels(Request& request);

void apply_default_storage_class(Request& request);
void apply_default_ingress_class(Request& request);
void protect_storage_in_use(Request& request);
void check_claim_resize(Request& request);

void check_pod_security_standards(Request& request);

void check_certificate_approval(Request& request);
void check_certificate_signing(Request& request);
void check_bundle_attestation(Request& request);
void check_certificate_subject(Request& request);

void check_quotas(Request& request);

// No plugins, but what the server's storage of these kinds asks of the cluster.
void check_admin_access(Request& request);
void check_allocations(Request& request);

}  // namespace kubelith::admission
