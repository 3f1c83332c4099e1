// Objects as server-side apply sees them: by their list, map and struct types.
#pragma once

#include <vector>

#include "core/merge/error.h"
#include "core/merge/field_set.h"
#include "core/merge/type.h"

namespace kubelith::merge {

// What keeps a value from being merged by its type.
struct Misfit {
  enum Kind : uint8_t { UnknownField, WrongType, RepeatedKey, NoKey } kind;
  const Value* slot;  // in the value that was checked
  std::string message;
};

// A stored object may repeat a key of a list, and what is applied to it may not.
enum class Repeats : uint8_t { Allowed, Refused };

// The first misfits of `value`. The other functions here expect values that have none.
std::vector<Misfit> find_misfits(Arena& arena, const Value& value, Type type, Repeats repeats);

// A client sends what it applies as JSON, which the server reads as YAML. This is the first key or string that cannot
// make that trip, or null.
const Value* find_text_unfit_for_yaml(const Value& value);

// `applied` laid over `live`. Nothing is removed: a null or empty list or object leaves a full one as it is.
Value merge_structures(Arena& arena, Value live, Value applied, Type type);

// The same, for any input: it throws merge::Error for a misfit. With `refuses_atomic`, as for the mutation of an
// admission policy, so it does if `applied` has a list or object that can only be replaced whole.
Value checked_merge(Arena& arena, Value live, Value applied, Type type, bool refuses_atomic);

// What a manager that applies `value` owns.
FieldSet fields_of(Arena& arena, Value value, Type type);

struct Comparison {
  FieldSet changed;  // or added
  FieldSet removed;
};
Comparison compare(Arena& arena, Value before, Value after, Type type);

// A list or object that this leaves empty becomes null.
Value without_fields(Arena& arena, Value value, FieldSet fields, Type type);

// `fields`, and each declared field that one of them lies in.
FieldSet with_holders(Arena& arena, FieldSet fields, Type type);

// With each path into a value that is owned whole cut short there, as after a schema has changed.
FieldSet fitted_to_type(Arena& arena, FieldSet fields, Type type);

// What names an item of a list that is a map or a set. The text is empty if the item has nothing to be named by.
FieldStep step_of_item(Arena& arena, Value item, Type list);

// The slot at the end of a path or, if the value lacks it, the last one on the way.
const Value* follow_path(Arena& arena, const Value& value, Type type, std::span<const FieldStep> steps);

}  // namespace kubelith::merge
