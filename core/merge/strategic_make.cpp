// Makes strategic merge patches.
#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "core/merge/strategic.h"

namespace kubelith::merge {
namespace strategic {
namespace {

enum class Wanted : uint8_t { Everything, OnlyRemovals, OnlyChanges };

// Positions by key. kubectl pairs the items that share a key from the last one back.
std::vector<size_t> pairing_order(const KeyedItems& items) {
  std::vector<size_t> order(items.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return printed(items.key(a)) < printed(items.key(b)); });
  return order;
}

// Calls `visit(in_from, in_to)` with the positions of each pair, or Positions::kNone for an item with no partner.
template <class Visit>
void for_each_pair(const KeyedItems& from, const KeyedItems& to, Visit&& visit) {
  const std::vector<size_t> from_order = pairing_order(from);
  auto old = from_order.begin();
  for (const size_t position : pairing_order(to)) {
    const std::string_view key = printed(to.key(position));
    while (old != from_order.end() && printed(from.key(*old)) < key) visit(*old++, Positions::kNone);
    visit(old != from_order.end() && printed(from.key(*old)) == key ? *old++ : Positions::kNone, position);
  }
  while (old != from_order.end()) visit(*old++, Positions::kNone);
}

class StrategicMaker {
 public:
  StrategicMaker(Arena& arena, Wanted wanted)
      : arena_(arena), removes_(wanted != Wanted::OnlyChanges), changes_(wanted != Wanted::OnlyRemovals) {}

  // With `retains_keys`, a patch that changes anything also clears every field that `to` does not have.
  Value object(Value from, Value to, Type type, bool retains_keys) {
    ObjectDraft patch(arena_);
    bool loses_a_field = false;
    const auto compare = [&](const Slot& slot, Value before, Value after) {
      if (!after.is_absent()) return member(patch, slot, before, after, type);
      loses_a_field = loses_a_field || !is_null(before);
      if (removes_) patch.set(slot, Value::null());
    };
    // Not only what is unshared: a field that is replaced whole is sent even if it is the same.
    for_each_slot(to, [&](const Slot& slot, Value after) { compare(slot, member_at(from, slot), after); });
    for_each_slot(from, [&](const Slot& slot, Value before) {
      if (member_at(to, slot).is_absent()) compare(slot, before, {});
    });
    if (retains_keys && (patch.is_changed() || loses_a_field)) patch.set(kRetainKeys, names_of_set_members(to));
    return patch.finish();
  }

 private:
  Value names_of_set_members(Value object) {
    std::vector<Value> names;
    for_each_slot(object, [&](const Slot& slot, Value member) {
      if (!is_null(member)) names.push_back(Value::string(arena_, slot.name));
    });
    std::sort(names.begin(), names.end(), [](Value a, Value b) { return a.as_string() < b.as_string(); });
    return names.empty() ? Value() : Value::list(arena_, names);
  }

  void member(ObjectDraft& patch, const Slot& slot, Value before, Value after, Type holder) {
    const bool are_objects = is_object(before) && is_object(after);
    if (are_objects || (is_list(before) && is_list(after))) {
      const bool has_no_type = holder.is_schemaless() || !holder.member(slot).is_known();
      if (has_no_type && same_json(arena_, before, after)) return;
      const Type type = mergeable_member(holder, slot, after);
      if (!are_objects && type.has_strategy(schema::MergeTraits::kMerge))
        return list(patch, slot.name, before, after, type);
      if (are_objects && !type.has_strategy(schema::MergeTraits::kReplace)) {
        const Value inner = object(before, after, type, type.has_strategy(schema::MergeTraits::kRetainKeys));
        if (has_members(inner)) patch.set(slot, inner);
        return;
      }
    }
    if (changes_ && (are_objects || !same_json(arena_, before, after))) patch.set(slot, after);
  }

  void list(ObjectDraft& patch, std::string_view name, Value before, Value after, Type type) {
    if (before.items().empty()) {
      if (changes_ && !after.items().empty()) patch.set(name, after);
      return;
    }
    const bool has_objects = holds_objects(before.items(), after.items());
    const std::string_view key = has_objects ? type.merge_key() : "";
    const KeyedItems from(arena_, before.items(), key);
    const KeyedItems to(arena_, after.items(), key);

    std::vector<std::pair<size_t, Value>> updates;  // each with the place of its key in `to`
    std::vector<Value> deletions;
    for_each_pair(from, to, [&](size_t old, size_t position) {
      if (position == Positions::kNone) {
        if (removes_) add_deletion(deletions, from.items()[old], key);
        return;
      }
      const Value item = to.items()[position];
      Value update = old == Positions::kNone && changes_ ? item : Value();
      if (old != Positions::kNone && has_objects) update = item_update(from.items()[old], item, type);
      if (!update.is_absent()) updates.emplace_back(to.position(to.key(position)), update);
    });
    std::stable_sort(updates.begin(), updates.end(), [](const auto& a, const auto& b) { return a.first < b.first; });

    std::vector<Value> items;
    items.reserve(updates.size());
    for (const auto& update : updates) items.push_back(update.second);
    if (has_objects) items.insert(items.end(), deletions.begin(), deletions.end());
    set_list(patch, name, items);
    if (!has_objects) set_list(patch, arena_.copy(concat(kDeleteValues, '/', name)), deletions);
    if (!items.empty() || !deletions.empty() || (changes_ && needs_order(from, to, has_objects)))
      set_list(patch, arena_.copy(concat(kSetOrder, '/', name)), order_of(after.items(), key));
  }

  void add_deletion(std::vector<Value>& deletions, Value item, std::string_view key) {
    if (key.empty()) {
      if (deletions.empty() || !equal(deletions.back(), item)) deletions.push_back(item);
      return;
    }
    const Value marked = with_member(arena_, {}, {kDirective}, Value::string(arena_, "delete"));
    deletions.push_back(with_member(arena_, marked, {key}, item.get(key)));
  }

  Value item_update(Value before, Value after, Type list) {
    const Value update = object(before, after, list.item(), list.has_strategy(schema::MergeTraits::kRetainKeys));
    return has_members(update) ? with_member(arena_, update, {list.merge_key()}, after.get(list.merge_key())) : Value();
  }

  // kubectl compares a list of scalars with the old one after sorting that, so it misses a change to sorted order.
  // Only its three-way patch has to do the same.
  bool needs_order(const KeyedItems& from, const KeyedItems& to, bool has_objects) const {
    if (from.size() != to.size()) return true;
    bool has_moved = false;
    for (size_t i = 0; i < to.size(); ++i) has_moved = has_moved || from.key(i) != to.key(i);
    if (has_objects) return has_moved;
    bool is_sorted = true;
    for (size_t i = 1; i < to.size(); ++i) is_sorted = is_sorted && printed(to.key(i - 1)) <= printed(to.key(i));
    return !is_sorted || (has_moved && removes_);
  }

  std::vector<Value> order_of(Items items, std::string_view key) {
    std::vector<Value> order;
    for (const Value item : items) order.push_back(key.empty() ? item : with_member(arena_, {}, {key}, item.get(key)));
    return order;
  }

  void set_list(ObjectDraft& patch, std::string_view name, Items items) {
    if (!items.empty()) patch.set(name, Value::list(arena_, items));
  }

  Arena& arena_;
  bool removes_;
  bool changes_;
};

}  // namespace
}  // namespace strategic

Value make_strategic_patch(Arena& arena, Value from, Value to, Type type) {
  return strategic::StrategicMaker(arena, strategic::Wanted::Everything).object(from, to, type, false);
}

Value make_three_way_strategic_patch(Arena& arena, Value last_applied, Value wanted, Value live, Type type) {
  using strategic::StrategicMaker;
  const Value changes = StrategicMaker(arena, strategic::Wanted::OnlyChanges).object(live, wanted, type, false);
  const Value removals =
      StrategicMaker(arena, strategic::Wanted::OnlyRemovals).object(last_applied, wanted, type, false);
  return strategic::combine(arena, removals, changes, type);
}

}  // namespace kubelith::merge
