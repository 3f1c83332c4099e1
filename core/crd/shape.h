// Gives an object the shape of its schema, as the server does when it decodes one: pruning, nulls and defaults.
#pragma once

#include <cstddef>
#include <functional>

#include "core/crd/node.h"
#include "core/crd/trail.h"

namespace kubelith::crd {

// Defaults within defaults can multiply without end. An object is refused if they add more values than this.
inline constexpr size_t kMaxDefaultedValues = 1'000'000;

struct Shaping {
  bool is_resource = true;  // the root keeps its apiVersion, kind and metadata
  bool prunes = true;
  bool drops_nulls = true;
  bool applies_defaults = true;
  // Where unknown fields are reported. With none they are only counted.
  const Reporter* reporter = nullptr;
  // Turns the metadata of an embedded resource into an ObjectMeta record, and reports what it cannot.
  std::function<Value(Checker&, const Value& written)> decode_metadata;
};

// Changes `object`, whose containers must be the caller's own, and returns the number of unknown fields removed.
size_t shape(Arena& arena, const Node& schema, Value& object, const Shaping& shaping);

// A copy of the containers of `value`, as it is once written as JSON and read again: 1.0 has become 1.
Value copy_through_json(Arena& arena, Value value);

// A copy of a Map with `key` set to `value` or, if that is absent, without it.
Value with_member(Arena& arena, Value map, std::string_view key, Value value);

}  // namespace kubelith::crd
