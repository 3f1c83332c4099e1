// Whatever can be read is read the same again after it has been written, as JSON and as YAML.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/codec/json_reader.h"
#include "core/codec/reader.h"
#include "core/codec/writer.h"

namespace kubelith {
namespace {

// equal() compares the JSON that a document keeps as text by its spelling, which a writer may change.
void parse_kept_text(Arena& arena, Value& value) {
  if (value.is(Value::Kind::Raw)) value = read_json(arena, value.raw_json(), schema::kAnyType);
  for (Value& item : value.items()) parse_kept_text(arena, item);
  for (Entry& entry : value.entries()) parse_kept_text(arena, entry.value);
  for (Value& field : value.fields()) parse_kept_text(arena, field);
}

Value parsed_copy(Arena& arena, Value value) {
  Value copy = clone(arena, value);
  parse_kept_text(arena, copy);
  return copy;
}

void expect_same(const std::string& text, Value original) {
  const std::shared_ptr<Document> again = Reader(text, nullptr, InputMode::Server).next();
  Arena arena;
  if (!again || !equal(parsed_copy(arena, again->root), parsed_copy(arena, original))) std::abort();
}

void round_trip(std::string_view bytes) {
  std::shared_ptr<Document> document;
  try {
    document = Reader(bytes, nullptr, InputMode::Kubectl).next();
  } catch (const ReadError&) {
    return;
  }
  // A reader takes only an object for JSON.
  if (!document || !(document->root.is(Value::Kind::Map) || document->root.is(Value::Kind::Record))) return;
  for (const int indent : {0, 2}) {
    std::string json;
    write_json(json, document->root, indent);
    expect_same(json, document->root);
  }
  std::string yaml;
  write_yaml(yaml, document->root);
  expect_same(yaml, document->root);
}

}  // namespace
}  // namespace kubelith

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kubelith::round_trip({reinterpret_cast<const char*>(data), size});
  return 0;
}
