// The three patches that the server takes, with its own leniencies. See docs/apply.md.
//
// Inputs may be records or maps, and are never changed. A result borrows from them, and may have a map where the type
// has a record or the reverse: pass it through as_type() before it is decoded. Each of these throws merge::Error.
#pragma once

#include <cstddef>

#include "core/merge/error.h"
#include "core/merge/type.h"

namespace kubelith::merge {

// The server's limits on a JSON patch: its operations, and the size of all that they copy.
inline constexpr size_t kMaxPatchOperations = 10'000;
inline constexpr size_t kMaxCopiedBytes = size_t{3} << 20;

// RFC 6902. A `test` that fails has the rule "patch-test-failed".
Value apply_json_patch(Arena& arena, Value object, Value patch);
Value make_json_patch(Arena& arena, Value from, Value to);

// RFC 7386.
Value apply_merge_patch(Arena& arena, Value object, Value patch);
Value make_merge_patch(Arena& arena, Value from, Value to);

// `type` must be built in.
Value apply_strategic_patch(Arena& arena, Value object, Value patch, Type type);
Value make_strategic_patch(Arena& arena, Value from, Value to, Type type);

// What `kubectl apply` sends: it removes what `last_applied` has and `wanted` does not, and sets whatever of `wanted`
// differs in `live`. `last_applied` may be absent.
Value make_three_way_merge_patch(Arena& arena, Value last_applied, Value wanted, Value live);
Value make_three_way_strategic_patch(Arena& arena, Value last_applied, Value wanted, Value live, Type type);

}  // namespace kubelith::merge
