// A custom resource is plain maps throughout, but its metadata, and that of any resource in it, is an ObjectMeta.
#pragma once

#include "core/crd/node.h"
#include "core/crd/trail.h"

namespace kubelith::crd {

// A decoded value with each record turned into a Map of its fields that are not empty.
Value as_maps(Arena& arena, Value decoded);

// The apiVersion, kind and metadata of each x-kubernetes-embedded-resource at or under `at`.
// With `is_resource`, the value at `at` is taken for one.
void check_embedded_resources(const Reporter& reporter, const Node& schema, const Trail& at, bool is_resource = false);

// A form for the name of a kind, which may have capitals.
bool is_kind_name(std::string_view text);
inline constexpr Format kKindName{
    is_kind_name, "kind-name"_rule,
    "the name of a kind: use 1 to 63 letters, digits and inner '-', starting with a letter"};

}  // namespace kubelith::crd
