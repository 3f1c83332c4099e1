// The `+k8s:` tags from which the server generates its declarative validation, as rows that core/groups/declared
// applies. The table is generated into core/gen/tags.cpp.
#pragma once

#include <cstdint>
#include <span>

#include "core/schema/traits.h"

namespace kubelith::schema {

struct Tag {
  // In the order in which they are applied to a field.
  enum class Test : uint8_t {
    // Between fields of one record. `other` is the second field.
    Union,           // exactly one of the fields `names` is set
    UnionMember,     // set if and only if `other` is names[0]
    RequiredInMode,  // the same, with other reasons
    OptionalInMode,  // set only if `other` is names[0]
    Needs,           // if it is set, so is `other`
    Excludes,        // if it is set, `other` is not
    // If one of these fails, nothing below applies.
    Optional,
    Required,
    Immutable,
    NoSet,
    NoUnset,
    NoModify,
    NoAddItem,     // `names` are the keys of the items
    NoRemoveItem,  // the same
    MaxItems,
    // Of the value.
    Format,  // names[0]
    Enum,
    Minimum,
    Maximum,
    MaxLength,
    MaxBytes,
    NotFalse,
    Monotonic,
    Unique,   // by the keys `names`, or else by value
    Descend,  // the records in it have tags; a list's items are matched with the previous ones by the keys `names`
  };
  // What is tested: the field, each of its values or keys, or the field `other` of the record that it holds.
  enum class Target : uint8_t { Field, Values, Keys, Subfield };
  // The server only compares what an alpha tag finds with its handwritten rules. A beta tag is behind a gate.
  enum class Stability : uint8_t { Alpha, Beta, Stable };

  uint8_t field;  // a position in the record
  uint8_t other;
  ReleaseRange releases;
  Test test;
  Target target;
  Stability stability;
  int64_t number;
  Names names;
};

// Those between fields come first, and then the others field by field.
std::span<const Tag> tags_of(TypeId record);

}  // namespace kubelith::schema
