// The one form that data takes in the core: JSON values, with objects of known type laid out as records.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/base/arena.h"
#include "core/base/short_text.h"
#include "core/schema/schema.h"

namespace kubelith {

struct Entry;

// Eight bytes: a kind (4 bits), a length or type (12), and an address or small integer (48).
// A Value owns nothing. It points into an arena and into the text that it was read from.
// An accessor called on a value of another kind returns zero or empty.
class Value {
 public:
  enum class Kind : uint8_t { Absent, Null, Bool, Int, Double, String, List, Map, Record, Raw };

  constexpr Value() = default;
  static constexpr Value null() { return {Kind::Null, 0, 0}; }
  static constexpr Value boolean(bool value) { return {Kind::Bool, 0, value ? 1U : 0U}; }
  static Value integer(Arena& arena, int64_t value) {
    const Value small(Kind::Int, 0, static_cast<uint64_t>(value) & kPayloadMask);
    return small.as_int() == value ? small : boxed(arena, Kind::Int, value);
  }
  // `literal` is how the number was written, if it was; it is borrowed.
  static Value number(Arena& arena, double value, std::string_view literal = {}) {
    return boxed(arena, Kind::Double, Number{value, literal});
  }
  // These two borrow `text`. Use Arena::copy for text that would not outlive the value.
  static Value string(Arena& arena, std::string_view text) { return of_text(arena, Kind::String, text); }
  static Value raw(Arena& arena, std::string_view json) { return of_text(arena, Kind::Raw, json); }
  // A list of `size` absent items, or a copy of `items`.
  static Value list(Arena& arena, size_t size);
  static Value list(Arena& arena, std::span<const Value> items);
  // Copies `entries`, whose keys must be distinct strings, and keeps their order.
  static Value map(Arena& arena, std::span<const Entry> entries);
  // A record with every field absent.
  static Value record(Arena& arena, schema::TypeId type) {
    const size_t slots = schema::type(type).field_count + size_t{1};
    auto* memory = arena.allocate<Value>(slots);
    size_t bytes = slots * sizeof(Value);
    // If gcc knows that the size is small it clears with `rep stos`, which is slower to start than a call.
    asm("" : "+r"(bytes));
    std::memset(static_cast<void*>(memory), 0, bytes);
    return {Kind::Record, type, address(memory + 1)};
  }

  Kind kind() const { return static_cast<Kind>(bits_ >> 60); }
  bool is(Kind other) const { return kind() == other; }
  bool is_absent() const { return bits_ == 0; }

  bool as_bool() const { return bits_ == boolean(true).bits_; }
  int64_t as_int() const {
    if (!is(Kind::Int)) return 0;
    return extra() == kBoxed ? *pointer<int64_t>() : static_cast<int64_t>(bits_ << 16) >> 16;
  }
  // Of a Double or an Int.
  double as_double() const { return is(Kind::Double) ? pointer<Number>()->value : static_cast<double>(as_int()); }
  std::string_view number_literal() const { return is(Kind::Double) ? pointer<Number>()->literal : ""; }
  std::string_view as_string() const { return is(Kind::String) ? text() : ""; }
  // Well-formed JSON. read_json() turns it into values.
  std::string_view raw_json() const { return is(Kind::Raw) ? text() : ""; }

  // The spans below are writable for the sake of whoever builds a value. A Document's values are never changed.
  std::span<Value> items() const { return is(Kind::List) ? std::span(pointer<Value>(), count()) : std::span<Value>(); }
  // Of a Map, in the order written. Keys must not be changed in place: a large map has an index of them.
  std::span<Entry> entries() const;
  // Of a Map, in logarithmic time; null if there is no such key.
  Entry* find(std::string_view key) const;
  // The same with no call, but only where can_scan_for(key).
  Entry* scan_for(std::string_view key) const;
  bool can_scan_for(std::string_view key) const {
    return is(Kind::Map) && count() <= kLargestUnindexedMap && key.size() < kBoxed;
  }

  // Of a Record: its type, and a slot for each of that type's fields.
  schema::TypeId type() const { return is(Kind::Record) ? extra() : schema::kAnyType; }
  std::span<Value> fields() const { return {pointer<Value>(), schema::type(type()).field_count}; }
  // Only of a Record: a Map of the keys that no release knows, or absent.
  Value& unknown_fields() const { return pointer<Value>()[-1]; }
  Value* first_field() const { return pointer<Value>(); }

  // A member of a Map or Record by name, or absent.
  Value get(std::string_view key) const;
  // Calls `visit(name, value)` for each member of a Map, or each present field of a Record and then its unknown ones.
  template <class Visit>
  void for_each_member(Visit&& visit) const;

 private:
  struct Number {
    double value;
    std::string_view literal;
  };
  // A larger map is followed in memory by the positions of its entries, sorted by key.
  static constexpr size_t kLargestUnindexedMap = 16;
  static constexpr uint16_t kBoxed = 0xfff;
  static constexpr uint64_t kPayloadMask = (uint64_t{1} << 48) - 1;

  constexpr Value(Kind kind, uint64_t extra, uint64_t payload)
      : bits_(static_cast<uint64_t>(kind) << 60 | extra << 48 | payload) {}
  static uint64_t address(const void* memory) { return reinterpret_cast<uintptr_t>(memory); }
  template <class T>
  static Value boxed(Arena& arena, Kind kind, const T& content) {
    return {kind, kBoxed, address(std::memcpy(static_cast<void*>(arena.allocate<T>()), &content, sizeof(T)))};
  }
  static Value of_text(Arena& arena, Kind kind, std::string_view text) {
    return text.size() < kBoxed ? Value(kind, text.size(), address(text.data())) : boxed(arena, kind, text);
  }

  static Value indexed_map(Arena& arena, std::span<const Entry> entries);
  Entry* search_for(std::string_view key) const;

  uint16_t extra() const { return (bits_ >> 48) & kBoxed; }
  template <class T>
  T* pointer() const {
    return reinterpret_cast<T*>(bits_ & kPayloadMask);
  }
  std::string_view text() const {
    return extra() == kBoxed ? *pointer<std::string_view>() : std::string_view(pointer<const char>(), extra());
  }
  size_t count() const { return pointer<uint64_t>()[-1]; }

  uint64_t bits_ = 0;
};

struct Entry {
  Value key;
  Value value;
};

inline std::span<Entry> Value::entries() const {
  return is(Kind::Map) ? std::span(pointer<Entry>(), count()) : std::span<Entry>();
}

[[gnu::always_inline]] inline Entry* Value::scan_for(std::string_view key) const {
  for (Entry& entry : std::span(pointer<Entry>(), count())) {
    if (entry.key.extra() == key.size() && same_bytes(entry.key.pointer<char>(), key.data(), key.size())) return &entry;
  }
  return nullptr;
}

template <class Visit>
void Value::for_each_member(Visit&& visit) const {
  const std::span<const schema::Field> known = schema::type(type()).fields();
  for (size_t i = 0; i < known.size(); ++i) {
    if (!first_field()[i].is_absent()) visit(known[i].name, first_field()[i]);
  }
  for (const Entry& entry : (is(Kind::Record) ? unknown_fields() : *this).entries()) {
    visit(entry.key.as_string(), entry.value);
  }
}

// Equality as JSON: the order of members does not count, and 1 equals 1.0.
bool equal(Value a, Value b);

// Copies the containers into `arena`. Text and numbers stay shared with the original.
Value clone(Arena& arena, Value value);

// "a string", "a list" and so on, for messages.
std::string_view describe(Value::Kind kind);

}  // namespace kubelith
