#include "capi/src/answers.h"

namespace kubelith::capi {
namespace {

// Unlike clone(), this copies text and numbers too.
Value detached(Arena& arena, Value value) {
  switch (value.kind()) {
    case Value::Kind::Int: return Value::integer(arena, value.as_int());
    case Value::Kind::Double: return Value::number(arena, value.as_double(), arena.copy(value.number_literal()));
    case Value::Kind::String: return Value::string(arena, arena.copy(value.as_string()));
    case Value::Kind::Raw: return Value::raw(arena, arena.copy(value.raw_json()));
    case Value::Kind::List: {
      const Value copy = Value::list(arena, value.items());
      for (Value& item : copy.items()) item = detached(arena, item);
      return copy;
    }
    case Value::Kind::Map:
    case Value::Kind::Record: {
      std::vector<Entry> entries;
      value.for_each_member([&](std::string_view key, Value member) {
        entries.push_back({Value::string(arena, arena.copy(key)), detached(arena, member)});
      });
      return Value::map(arena, entries);
    }
    default: return value;
  }
}

}  // namespace

kl_document* answer_copied_from(Value value) {
  return answer_built_by([&](Arena& arena) { return detached(arena, value); }, nullptr);
}

}  // namespace kubelith::capi
