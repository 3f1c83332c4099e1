// Merges and compares values by their types.
#include "core/merge/structure.h"

#include <algorithm>

#include "core/merge/keyed_list.h"

namespace kubelith::merge {
namespace {

// The applied items come in their own order. An item that only the live list has keeps its place among the items
// that both have, as far as their order agrees.
Value merge_keyed_lists(Arena& arena, Value live_list, Value applied_list, Type type) {
  const KeyedList live(arena, live_list, type);
  const KeyedList applied(arena, applied_list, type);
  const Type item_type = type.item();
  const Value room = Value::list(arena, live.size() + applied.size());
  size_t size = 0;
  size_t next = 0;         // the next applied item
  size_t next_shared = 0;  // the first from there on that the live list has too

  const auto find_next_shared = [&] {
    next_shared = std::max(next_shared, next);
    while (next_shared < applied.size() && live.position(applied.key(next_shared)) == Positions::kNone) ++next_shared;
  };
  const auto take_applied = [&] {
    // Live items that repeat the key are all dropped for the applied one.
    const size_t partner = live.position(applied.key(next));
    const bool merges = partner != Positions::kNone && !live.is_repeated(partner);
    room.items()[size++] = merges ? merge_structures(arena, live[partner], applied[next], item_type) : applied[next];
    ++next;
    find_next_shared();
  };

  find_next_shared();
  for (size_t i = 0; i < live.size(); ++i) {
    const size_t partner = applied.position(live.key(i));
    if (partner == Positions::kNone) {
      room.items()[size++] = live[i];
    } else if (partner == next_shared) {
      while (next <= partner) take_applied();
    } else if (next_shared == applied.size() && next < applied.size()) {
      take_applied();
    }
  }
  while (next < applied.size()) take_applied();

  const std::span<const Value> items = room.items().first(size);
  const bool is_same =
      std::equal(items.begin(), items.end(), live_list.items().begin(), live_list.items().end(), identical);
  return is_same ? live_list : Value::list(arena, items);
}

// For lists with the same keys in the same order, which is how they mostly come.
Value merge_in_step(Arena& arena, Value live, Value applied, Type item_type) {
  size_t next = 0;
  return with_items_changed(
      arena, live, [&](Value item) { return merge_structures(arena, item, applied.items()[next++], item_type); });
}

class Comparer {
 public:
  explicit Comparer(Arena& arena) : arena_(arena), changed_(arena), removed_(arena) {}

  // Either may be absent.
  Comparison values(Value before, Value after, Type type) {
    const bool had_members = has_members(before) && !type.is_atomic_object();
    const bool now_has_members = has_members(after) && !type.is_atomic_object();
    const bool had_items = !before.items().empty() && is_granular_list(before, type);
    const bool now_has_items = !after.items().empty() && is_granular_list(after, type);
    if (!had_members && !now_has_members && !had_items && !now_has_items) {
      if (after.is_absent()) return {.removed = kOnlySelf};
      return {.changed = {.has_self = !same_json(arena_, before, after)}};
    }

    const size_t changed_level = changed_.open();
    const size_t removed_level = removed_.open();
    if (had_members || now_has_members) {
      for_each_unshared(before, after, [&](const Slot& slot, Value old_member, Value member) {
        add({FieldStep::Field, slot.name}, values(old_member, member, type.member(slot)));
      });
    } else {
      items(KeyedList(arena_, before, type), KeyedList(arena_, after, type), type.item());
    }
    // Null counts as an empty container of either sort.
    const bool is_new_sort = !after.is_absent() && !is_null(before) && !is_null(after) &&
                             (is_object(before) != is_object(after) || is_list(before) != is_list(after));
    return {changed_.close(changed_level, before.is_absent() || is_new_sort),
            removed_.close(removed_level, after.is_absent())};
  }

 private:
  void add(const FieldStep& step, const Comparison& below) {
    changed_.add(step, below.changed);
    removed_.add(step, below.removed);
  }

  // Items that share a key are owned as one whole, which is another thing than a single item with that key.
  void items(const KeyedList& before, const KeyedList& after, Type type) {
    for (size_t i = 0; i < before.size(); ++i) {
      if (!before.is_first(i)) continue;
      const size_t partner = after.position(before.key(i));
      const bool is_matched = partner != Positions::kNone && before.is_repeated(i) == after.is_repeated(partner);
      if (!is_matched) {
        add(before.step(i), before.is_repeated(i) ? Comparison{.removed = kOnlySelf} : values(before[i], {}, type));
      } else if (before.is_repeated(i)) {
        if (!same_repeats(before, i, after, partner)) changed_.add(before.step(i), kOnlySelf);
      } else if (!identical(before[i], after[partner])) {
        add(before.step(i), values(before[i], after[partner], type));
      }
    }
    for (size_t i = 0; i < after.size(); ++i) {
      const size_t partner = before.position(after.key(i));
      if (!after.is_first(i) || (partner != Positions::kNone && before.is_repeated(partner) == after.is_repeated(i)))
        continue;
      add(after.step(i), after.is_repeated(i) ? Comparison{.changed = kOnlySelf} : values({}, after[i], type));
    }
  }

  bool same_repeats(const KeyedList& a, size_t first_in_a, const KeyedList& b, size_t first_in_b) {
    size_t in_a = first_in_a;
    size_t in_b = first_in_b;
    do {
      if (!same_json(arena_, a[in_a], b[in_b])) return false;
      in_a = a.next_repeat(in_a);
      in_b = b.next_repeat(in_b);
    } while (in_a != first_in_a && in_b != first_in_b);
    return in_a == first_in_a && in_b == first_in_b;
  }

  Arena& arena_;
  FieldSetBuilder changed_;
  FieldSetBuilder removed_;
};

}  // namespace

Value merge_structures(Arena& arena, Value live, Value applied, Type type) {
  const bool is_open_object = has_members(live) && !type.is_atomic_object();
  const bool is_open_list = !live.items().empty() && is_granular_list(live, type);
  if (is_null(applied) && (is_open_object || is_open_list)) return live;
  if (is_open_list && is_list(applied)) {
    return have_same_keys(arena, live, applied, type) ? merge_in_step(arena, live, applied, type.item())
                                                      : merge_keyed_lists(arena, live, applied, type);
  }
  // What does not change stays the live value, so that comparing the two afterwards passes over it.
  if (!is_open_object || !is_object(applied)) return same_json(arena, live, applied) ? live : applied;
  ObjectDraft draft(arena, live);
  for_each_slot(applied, [&](const Slot& slot, Value member) {
    const Value current = member_at(live, slot);
    if (current.is_absent() || is_object(current) || is_list(current)) {
      draft.set(slot, current.is_absent() ? member : merge_structures(arena, current, member, type.member(slot)));
    } else if (!same_json(arena, current, member)) {
      draft.set(slot, member);
    }
  });
  return draft.finish();
}

Comparison compare(Arena& arena, Value before, Value after, Type type) {
  return identical(before, after) ? Comparison() : Comparer(arena).values(before, after, type);
}

}  // namespace kubelith::merge
