// CEL's types, which double as a host's declarations of the documents that it binds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/arena.h"

namespace kubelith::cel {

enum class Kind : uint8_t {
  Dyn,  // any value; also int-or-string
  Null,
  Bool,
  Int,
  Uint,
  Double,
  String,
  Bytes,      // in a document: base64
  Duration,   // in a document: OpenAPI's `duration`, which knows days and weeks
  Timestamp,  // in a document: `date-time`, or `date` if Type::is_date
  List,
  Map,
  Object,
  Optional,
  Type,
  Quantity,
  Semver,
  Url,
  Ip,
  Cidr,
  Format,
  Parameter,  // only while checking: a type not yet inferred
  Error,
};

// How a list of a document compares and concatenates: x-kubernetes-list-type.
enum class ListSemantics : uint8_t { Atomic, Set, Map };

struct Type;

struct Field {
  std::string_view name;  // as the document spells it; the engine sees to escaping
  const Type* type;
};

// Finds one of many fields by its name, in constant time. Its table lives in an arena.
class FieldIndex {
 public:
  // `fields` must start with those of the last call, under the same names.
  void extend(Arena& arena, std::span<const Field> fields);
  // Calls `is_match(position)` on the few fields that may have this name, until it returns true. Not if empty().
  template <class Compare>
  void search(std::string_view name, const Compare& is_match) const {
    size_t slot = first_slot(name);
    while (slots_[slot] != kFree && !is_match(slots_[slot])) slot = (slot + 1) & (capacity_ - 1);
  }
  bool empty() const { return count_ == 0; }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  size_t first_slot(std::string_view name) const { return std::hash<std::string_view>()(name) & (capacity_ - 1); }

  uint32_t* slots_ = nullptr;
  uint32_t capacity_ = 0;  // a power of two
  uint32_t count_ = 0;
};

// A type owns nothing: it is a constant, or lives in an arena, and must outlive the programs compiled with it.
// Two object types are the same type only if they have the same address.
struct Type {
  Kind kind = Kind::Dyn;
  const Type* element = nullptr;  // of a List, Map, Optional or Type
  const Type* key = nullptr;      // of a Map
  std::string_view name;          // of an Object
  std::span<const Field> fields;  // of an Object, in any order
  ListSemantics semantics = ListSemantics::Atomic;
  std::span<const std::string_view> map_keys;  // of a ListSemantics::Map, as the document spells them
  bool is_date = false;
  // Of a Dyn: it is google.protobuf.Any, which no comprehension goes through and `format` does not take.
  bool is_any = false;
  // Of an Object. An open one has any field, of type dyn; a constructible one may be written as `name{field: value}`.
  bool is_open = false;
  bool is_constructible = false;
  bool has_plain_names = false;  // its fields are spelt as they are, never escaped
  // For the cost estimate: the most items, entries or bytes that a value holds.
  uint64_t max_size = 0;
  // The fewest bytes that a value takes as JSON. Only for the host, which derives its parent's max_size from it.
  uint64_t min_serialized_size = 0;

  FieldIndex index;  // of `fields`, if set_fields() was given many

  // For an object that may have many. A later call may add fields at the end.
  void set_fields(Arena& arena, std::span<const Field> all);
  // Copies this type into `arena`; what it points to stays shared.
  const Type* store(Arena& arena) const;
};

inline constexpr Type kDyn{.kind = Kind::Dyn};
inline constexpr Type kNull{.kind = Kind::Null};
inline constexpr Type kBool{.kind = Kind::Bool};
inline constexpr Type kInt{.kind = Kind::Int};
inline constexpr Type kUint{.kind = Kind::Uint};
inline constexpr Type kDouble{.kind = Kind::Double};
inline constexpr Type kString{.kind = Kind::String};
inline constexpr Type kBytes{.kind = Kind::Bytes};
inline constexpr Type kDuration{.kind = Kind::Duration};
inline constexpr Type kTimestamp{.kind = Kind::Timestamp};
inline constexpr Type kQuantity{.kind = Kind::Quantity};
inline constexpr Type kSemver{.kind = Kind::Semver};

constexpr Type list_of(const Type& element, uint64_t max_size = 0) {
  return {.kind = Kind::List, .element = &element, .max_size = max_size};
}
constexpr Type map_of(const Type& key, const Type& element, uint64_t max_size = 0) {
  return {.kind = Kind::Map, .element = &element, .key = &key, .max_size = max_size};
}
constexpr Type optional_of(const Type& element) { return {.kind = Kind::Optional, .element = &element}; }
constexpr Type object_of(std::string_view name, std::span<const Field> fields) {
  return {.kind = Kind::Object, .name = name, .fields = fields};
}

// As CEL writes it: "map(string, list(int))".
std::string describe(const Type& type);

bool is_reserved_word(std::string_view word);

// How an expression spells a property ("a-b" is "a__dash__b"), or nothing if it cannot be reached.
std::optional<std::string> escape_field(std::string_view name);

}  // namespace kubelith::cel
