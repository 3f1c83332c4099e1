// How defaults and preparation change the pipeline's own copy of an object.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/document/view.h"
#include "core/rules/checker.h"

namespace kubelith {

// A field can be set only if the record that holds it is: use ensure() for one held by pointer.
// Text is borrowed, so pass literals, the object's own strings, or arena().copy(text).
// To make a scalar that is held by value zero, clear() it.
class Editor {
 public:
  explicit Editor(Checker& checker) : checker_(checker) {}

  Release release() const { return checker_.release(); }
  bool since(Change change) const { return checker_.since(change); }
  bool before(Change change) const { return checker_.before(change); }
  bool enabled(Gate gate) const { return checker_.enabled(gate); }
  Arena& arena() const { return checker_.arena(); }
  // For the few findings that come of preparing.
  Checker& checker() const { return checker_; }

  void put(View field, Value value);
  void clear(View field) {
    if (field.is_set()) put(field, Value());
  }
  void set_text(View field, std::string_view text) { put(field, Value::string(arena(), text)); }
  void set_number(View field, int64_t number) { put(field, Value::integer(arena(), number)); }
  void set_bool(Bool field, bool value) { put(field, Value::boolean(value)); }
  // A deep copy.
  void copy(View to, View from) { put(to, clone(arena(), from.raw())); }

  // These leave a field that is set alone.
  void default_text(View field, std::string_view text) {
    if (!field.is_set()) set_text(field, text);
  }
  void default_number(View field, int64_t number) {
    if (!field.is_set()) set_number(field, number);
  }
  void default_bool(Bool field, bool value) {
    if (!field.is_set()) set_bool(field, value);
  }

  // Go's zero value of a record type: nothing set but the structs held by value.
  Value zero_record(schema::TypeId type);
  template <class T>
  void reset(T record) {
    put(record, zero_record(T::kType));
  }
  template <class T>
  T ensure(T record) {
    if (!record.is_set()) reset(record);
    return record;
  }
  // A record outside the object, to compare with or copy from.
  template <class T>
  T scratch(Value value) {
    return T(&(Value::list(arena(), 1).items()[0] = value));
  }

  // Each of these copies its list or map, so earlier views of the items go stale, and it is not for long loops.
  View append(View list, Value item);
  template <class T>
  T append_record(List<T> list) {
    return T(append(list, zero_record(T::kType)).slot());
  }
  void set_entry(View map, std::string_view key, Value value);
  void set_entry(View map, std::string_view key, std::string_view text) {
    set_entry(map, key, Value::string(arena(), text));
  }
  void erase_entry(View map, std::string_view key);

  // Clears a field that the server drops because `gate` is off, and warns that it does.
  void drop(View field, Gate gate);

 private:
  Checker& checker_;
};

}  // namespace kubelith
