// Typed views of values. The views of records are generated into core/gen/<group>_<version>.h.
//
// A view is the address of a slot, so it is free to copy, and a finding's path is worked out from it only when needed.
// Rules see a decoded object, which behaves as the server's Go structs do:
//  - is_set() is "not nil" for a pointer, list or map, and "not zero" for a scalar held by value.
//  - A struct held by value is always there.
//  - Reading through something unset gives unset values: zero, "" and empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/document/value.h"

namespace kubelith {

// What the fields of an unset record are read from.
inline constexpr Value kAbsentSlots[256] = {};

class View {
 public:
  View() = default;
  explicit View(const Value* slot) : slot_(slot) {}
  bool is_set() const { return !slot_->is_absent(); }
  const Value* slot() const { return slot_; }
  Value raw() const { return *slot_; }

 private:
  const Value* slot_ = kAbsentSlots;
};

struct String : View {
  using View::View;
  std::string_view value() const { return raw().as_string(); }
  operator std::string_view() const { return value(); }
  bool empty() const { return value().empty(); }
  size_t size() const { return value().size(); }
  bool operator==(std::string_view other) const { return value() == other; }
  bool operator==(const String& other) const { return value() == other.value(); }
};

struct Bool : View {
  using View::View;
  bool value() const { return raw().as_bool(); }
};

struct Int : View {
  using View::View;
  int64_t value() const { return raw().as_int(); }
};

struct Double : View {
  using View::View;
  double value() const { return raw().as_double(); }
};

struct IntOrString : View {
  using View::View;
  bool is_string() const { return raw().is(Value::Kind::String); }
  int64_t number() const { return raw().as_int(); }
  std::string_view text() const { return raw().as_string(); }
};

// Once decoded, these hold well-formed, canonical text, for the parsers in core/base.
struct Encoded : View {
  using View::View;
  std::string_view text() const { return raw().as_string(); }
};
struct Bytes : Encoded {  // base64
  using Encoded::Encoded;
};
struct QuantityText : Encoded {
  using Encoded::Encoded;
};
struct TimeText : Encoded {  // a Time or a MicroTime
  using Encoded::Encoded;
};
struct DurationText : Encoded {
  using Encoded::Encoded;
};

// Shapes Any and Raw are plain Views.

template <class Item, class Slot>
class ViewIterator {
 public:
  explicit ViewIterator(const Slot* slot) : slot_(slot) {}
  Item operator*() const { return Item(slot_); }
  ViewIterator& operator++() {
    ++slot_;
    return *this;
  }
  bool operator==(const ViewIterator&) const = default;

 private:
  const Slot* slot_;
};

template <class Item>
struct List : View {
  using View::View;
  size_t size() const { return raw().items().size(); }
  bool empty() const { return size() == 0; }
  // Unset past the end.
  Item operator[](size_t index) const { return index < size() ? Item(raw().items().data() + index) : Item(); }
  auto begin() const { return ViewIterator<Item, Value>(raw().items().data()); }
  auto end() const { return ViewIterator<Item, Value>(raw().items().data() + size()); }
};

// For `for (auto [key, value] : map)`. A finding at either has the path `map[key]`.
template <class Item>
struct MapEntry {
  explicit MapEntry(const Entry* entry) : key(&entry->key), value(&entry->value) {}
  String key;
  Item value;
};

template <class Item>
struct Map : View {
  using View::View;
  size_t size() const { return raw().entries().size(); }
  bool empty() const { return size() == 0; }
  bool contains(std::string_view key) const { return raw().find(key) != nullptr; }
  // Unset if there is no such key.
  Item operator[](std::string_view key) const {
    const Entry* entry = raw().find(key);
    return entry != nullptr ? Item(&entry->value) : Item();
  }
  auto begin() const { return ViewIterator<MapEntry<Item>, Entry>(raw().entries().data()); }
  auto end() const { return ViewIterator<MapEntry<Item>, Entry>(raw().entries().data() + size()); }
};

// At most one of the two is set.
template <class Object, class Alternative>
struct Either : View {
  using View::View;
  Object record() const { return raw().is(Value::Kind::Record) ? Object(slot()) : Object(); }
  Alternative alternative() const { return raw().is(Value::Kind::Record) ? Alternative() : Alternative(slot()); }
};

// The base of the generated views, each of which also has `static constexpr schema::TypeId kType`.
struct Record : View {
  using View::View;

 protected:
  const Value* field(size_t position) const {
    return (raw().is(Value::Kind::Record) ? raw().first_field() : kAbsentSlots) + position;
  }
};

}  // namespace kubelith
