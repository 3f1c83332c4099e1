#include "core/document/detached.h"

namespace kubelith {
namespace {

Value detach(Arena& arena, Value value) {
  using Kind = Value::Kind;
  switch (value.kind()) {
    case Kind::Int: return Value::integer(arena, value.as_int());
    case Kind::Double: return Value::number(arena, value.as_double());
    case Kind::String: return Value::string(arena, arena.copy(value.as_string()));
    case Kind::Raw: return Value::raw(arena, arena.copy(value.raw_json()));
    case Kind::List: {
      const Value copy = Value::list(arena, value.items());
      for (Value& item : copy.items()) item = detach(arena, item);
      return copy;
    }
    case Kind::Map: {
      // The keys' text moves and their order does not, so a large map's index stays true.
      const Value copy = Value::map(arena, value.entries());
      for (Entry& entry : copy.entries()) entry = {detach(arena, entry.key), detach(arena, entry.value)};
      return copy;
    }
    case Kind::Record: {
      const Value copy = Value::record(arena, value.type());
      for (size_t i = 0; i < copy.fields().size(); ++i) copy.fields()[i] = detach(arena, value.fields()[i]);
      copy.unknown_fields() = detach(arena, value.unknown_fields());
      return copy;
    }
    default: return value;
  }
}

}  // namespace

std::shared_ptr<Document> detached_document(Value value) {
  auto document = std::make_shared<Document>();
  document->mode = InputMode::Server;
  const Value root = document->root = detach(document->arena, value);
  document->objects.push_back({root, root.get("apiVersion").as_string(), root.get("kind").as_string()});
  return document;
}

}  // namespace kubelith
