// What the server checks in a custom resource, or in a default, once it has its shape.
#pragma once

#include "core/crd/node.h"
#include "core/crd/trail.h"

namespace kubelith::crd {

// The OpenAPI keywords: match() in values.h, with its failures reported.
void check_values(const Reporter& reporter, const Node& schema, Value previous = {}, uint64_t* steps = nullptr);

// That no x-kubernetes-list-type set or map has an item twice.
void check_keyed_lists(const Reporter& reporter, const Node& schema);

// The counts and the selector that the scale subresource reads.
void check_scale(const Reporter& reporter, apiextensions::v1::CustomResourceSubresourceScale scale);

}  // namespace kubelith::crd
