#include "core/merge/patch.h"
#include "core/merge/values.h"

namespace kubelith::merge {
namespace {

// Unlike the RFC, the server also drops the null members of objects inside a new list.
Value merge_patched(Arena& arena, Value object, Value patch) {
  object = expanded(arena, object);
  patch = expanded(arena, patch);
  if (!is_object(object)) return without_nulls(arena, patch);
  if (!is_object(patch)) return patch;
  ObjectDraft draft(arena, object);
  for_each_slot(patch, [&](const Slot& slot, Value change) {
    draft.set(slot, is_null(change) ? Value() : merge_patched(arena, member_at(object, slot), change));
  });
  return draft.finish();
}

// The nulls of a patch, or else all but them. An object that this leaves empty goes too.
Value half_of_patch(Arena& arena, Value patch, bool wants_nulls) {
  ObjectDraft half(arena);
  for_each_slot(patch, [&](const Slot& slot, Value change) {
    if (has_members(change)) {
      if (const Value inner = half_of_patch(arena, change, wants_nulls); has_members(inner)) half.set(slot, inner);
    } else if (is_null(change) == wants_nulls) {
      half.set(slot, change);
    }
  });
  return half.finish();
}

Value joined_halves(Arena& arena, Value removals, Value changes) {
  if (!is_object(removals) || !is_object(changes)) return changes;
  ObjectDraft joined(arena, removals);
  for_each_slot(changes, [&](const Slot& slot, Value change) {
    joined.set(slot, joined_halves(arena, member_at(removals, slot), change));
  });
  return joined.finish();
}

}  // namespace

Value apply_merge_patch(Arena& arena, Value object, Value patch) {
  if (!is_object(patch)) {
    throw Error(Status::BadRequest, "patch-malformed"_rule,
                R"(a merge patch is a mapping, such as {"spec": {"replicas": 2}})");
  }
  return merge_patched(arena, object, patch);
}

Value make_merge_patch(Arena& arena, Value from, Value to) {
  ObjectDraft patch(arena);
  for_each_unshared(from, to, [&](const Slot& slot, Value before, Value after) {
    before = expanded(arena, before);
    after = expanded(arena, after);
    if (after.is_absent()) {
      patch.set(slot, Value::null());
    } else if (is_object(before) && is_object(after)) {
      if (const Value inner = make_merge_patch(arena, before, after); has_members(inner)) patch.set(slot, inner);
    } else if (!same_json(arena, before, after)) {
      patch.set(slot, after);
    }
  });
  return patch.finish();
}

Value make_three_way_merge_patch(Arena& arena, Value last_applied, Value wanted, Value live) {
  return joined_halves(arena, half_of_patch(arena, make_merge_patch(arena, last_applied, wanted), true),
                       half_of_patch(arena, make_merge_patch(arena, live, wanted), false));
}

}  // namespace kubelith::merge
