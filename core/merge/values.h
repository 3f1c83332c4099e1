// Walking and rebuilding values, alike for records and maps. A merge never changes its inputs: its result shares with
// them every part that it leaves alone.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/document/value.h"
#include "core/merge/type.h"

namespace kubelith::merge {

inline bool is_object(Value value) { return value.is(Value::Kind::Map) || value.is(Value::Kind::Record); }
inline bool is_list(Value value) { return value.is(Value::Kind::List); }
inline bool is_null(Value value) { return value.is(Value::Kind::Null); }
// The very same value in memory, which says in one step that two shared parts are equal.
inline bool identical(Value a, Value b) { return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b); }
// False for anything but an object.
bool has_members(Value value);

Value member_at(Value object, const Slot& slot);

// Calls `visit(slot, value)` for each member.
template <class Visit>
void for_each_slot(Value object, Visit&& visit) {
  if (object.is(Value::Kind::Record)) {
    const std::span<const schema::Field> fields = schema::type(object.type()).fields();
    const Value* values = object.first_field();
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!values[i].is_absent()) visit(Slot{fields[i].name, object.type(), static_cast<uint8_t>(i)}, values[i]);
    }
    object = object.unknown_fields();
  }
  for (const Entry& entry : object.entries()) visit(Slot{entry.key.as_string()}, entry.value);
}

// Calls `visit(slot, in_a, in_b)` for each member that the two do not share. One of the two values may be absent.
template <class Visit>
void for_each_unshared(Value a, Value b, Visit&& visit) {
  if (a.is(Value::Kind::Record) && a.type() == b.type()) {
    const std::span<const schema::Field> fields = schema::type(a.type()).fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      const Value in_a = a.first_field()[i];
      const Value in_b = b.first_field()[i];
      if (!identical(in_a, in_b)) visit(Slot{fields[i].name, a.type(), static_cast<uint8_t>(i)}, in_a, in_b);
    }
    a = a.unknown_fields();
    b = b.unknown_fields();
    if (identical(a, b)) return;
  }
  for_each_slot(a, [&](const Slot& slot, Value in_a) {
    if (const Value in_b = member_at(b, slot); !identical(in_a, in_b)) visit(slot, in_a, in_b);
  });
  for_each_slot(b, [&](const Slot& slot, Value in_b) {
    if (member_at(a, slot).is_absent()) visit(slot, Value(), in_b);
  });
}

// `list` with `change` applied to each item.
template <class Change>
Value with_items_changed(Arena& arena, Value list, Change&& change) {
  Value result = list;
  for (size_t i = 0; i < list.items().size(); ++i) {
    const Value item = change(list.items()[i]);
    if (identical(item, list.items()[i])) continue;
    if (identical(result, list)) result = Value::list(arena, list.items());
    result.items()[i] = item;
  }
  return result;
}

// An object with some members changed. It is copied at the first change, and stays a record if it was one.
class ObjectDraft {
 public:
  // A `base` that is no object counts as an empty one.
  explicit ObjectDraft(Arena& arena, Value base = {}) : arena_(arena), object_(is_object(base) ? base : Value()) {}

  Value get(const Slot& slot) const;
  // An absent value removes the member. The name is borrowed.
  void set(const Slot& slot, Value value);
  void set(std::string_view name, Value value) { set(Slot{name}, value); }
  bool is_changed() const { return is_changed_; }
  // The draft may not be used afterwards.
  Value finish();

 private:
  Value* find(const Slot& slot) const;
  void copy_once();

  Arena& arena_;
  Value object_;
  bool is_changed_ = false;
  bool has_removed_entries_ = false;
  mutable std::vector<Entry> added_;
  std::unordered_map<std::string_view, size_t> added_positions_;  // only of a long `added_`
};

// `object` with `value` at `path`, and any object on the way that it lacked. An absent value removes the member.
Value with_member(Arena& arena, Value object, std::initializer_list<std::string_view> path, Value value);

// Where each of some texts first stands.
class Positions {
 public:
  static constexpr size_t kNone = SIZE_MAX;

  // It borrows `texts`.
  Positions(Arena& arena, std::span<const std::string_view> texts);
  size_t find(std::string_view text) const;
  bool has(std::string_view text) const { return find(text) != kNone; }

 private:
  std::span<const std::string_view> texts_;
  std::span<uint32_t> table_;  // a position plus one, by hash; empty for a few texts
};

// The value that a Raw holds; any other as it is.
Value expanded(Arena& arena, Value value);
// As equal(), and a Raw counts for what it holds.
bool same_json(Arena& arena, Value a, Value b);
// With records exactly where `type` has them, as if it had been read as that type. kAnyType gives plain maps.
Value as_type(Arena& arena, Value value, schema::TypeId type);
// Without the members that are null, at any depth. Items that are null stay.
Value without_nulls(Arena& arena, Value value);

// As Go writes JSON: keys sorted, and `<`, `>` and `&` escaped. Annotations and managedFields hold text in this form.
void append_go_json(std::string& out, Value value);
void append_go_string(std::string& out, std::string_view text);
// How many characters at the start of `text` are ASCII that Go writes as it is.
inline size_t plain_prefix_size(std::string_view text) {
  static constexpr auto kIsPlain = [] {
    std::array<bool, 256> is_plain{};
    for (size_t c = ' '; c < 0x80; ++c) is_plain[c] = c != '"' && c != '\\' && c != '<' && c != '>' && c != '&';
    return is_plain;
  }();
  size_t size = 0;
  while (size < text.size() && kIsPlain[static_cast<unsigned char>(text[size])]) ++size;
  return size;
}

}  // namespace kubelith::merge
