#pragma once

#include "core/crd/node.h"

namespace kubelith::crd {

// What the server takes for the largest object when it estimates costs.
inline constexpr uint64_t kMaxRequestBytes = uint64_t{3} << 20;

// The type that rules see for a node whose children have their `cel_type` already, or null if it has none.
// A resource, whether the root or embedded, also has a kind, an apiVersion and its names.
const cel::Type* make_cel_type(Arena& arena, const Node& node, bool is_resource, Release release);

}  // namespace kubelith::crd
