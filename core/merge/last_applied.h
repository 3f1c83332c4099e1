// The annotation in which `kubectl apply` keeps a manifest, and the way from there to server-side apply.
#pragma once

#include <string_view>

#include "core/merge/managers.h"
#include "core/merge/type.h"

namespace kubelith::merge {

inline constexpr std::string_view kLastApplied = "kubectl.kubernetes.io/last-applied-configuration";
inline constexpr size_t kMaxAnnotationBytes = size_t{256} << 10;
// The default managers of `kubectl apply --server-side` and of `kubectl apply`.
inline constexpr std::string_view kKubectl = "kubectl";
inline constexpr std::string_view kKubectlClientSide = "kubectl-client-side-apply";

// The annotation's text, or empty.
std::string_view last_applied_text(Value object);
// The manifest in it, or absent. Throws merge::Error if that is no JSON object.
Value read_last_applied(Arena& arena, Value object, Type type);

// `manifest` as `kubectl apply` sends it, with a copy of itself in the annotation.
Value with_own_copy(Arena& arena, Value manifest);

// When kubectl applies server-side, the server keeps an existing annotation up to date, or drops it if it is too large.
Value with_refreshed_copy(Arena& arena, Value merged, Value manifest);

// The fields that still have the value that `kubectl apply` gave them. The manager `kubectl` may take these over.
FieldSet fields_as_last_applied(Arena& arena, Value live, Type type);

// What kubectl does to the owners after its first server-side apply to an object that it applied client-side: the
// annotation gets an owner of its own, and `applier` gets all that client-side apply owned.
// True if that last happened, and kubectl therefore applies again.
bool take_over_client_side_fields(Arena& arena, Managers& managers, const Writer& applier, Value object);

}  // namespace kubelith::merge
