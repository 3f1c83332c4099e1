// Where a Service's traffic goes: EndpointSlice, and the Endpoints that came before it.
#pragma once

#include "core/gen/core_v1.h"
#include "core/gen/discovery_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

void default_endpoints(Editor& e, core::v1::Endpoints endpoints);
void check_endpoints(Checker& c, core::v1::Endpoints endpoints, core::v1::Endpoints previous);

void default_slice_port(Editor& e, discovery::v1::EndpointPort port);
void prepare_endpoint_slice(Editor& e, discovery::v1::EndpointSlice slice, discovery::v1::EndpointSlice previous);
void check_endpoint_slice(Checker& c, discovery::v1::EndpointSlice slice, discovery::v1::EndpointSlice previous);

}  // namespace kubelith
