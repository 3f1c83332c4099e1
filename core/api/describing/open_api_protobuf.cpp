// The numbers here are those of the fields in gnostic's OpenAPIv2.proto. Only what clients read is written.
#include "core/api/describing/open_api_schemas.h"
#include "core/codec/protobuf.h"

namespace kubelith::api {
namespace {

class Message {
 public:
  Message& add(uint32_t number, std::string_view bytes) {
    protobuf::append_bytes_field(bytes_, number, bytes);
    return *this;
  }
  Message& add(uint32_t number, const Message& inner) { return add(number, inner.bytes_); }
  // A string, or each string of a list.
  Message& add_texts(uint32_t number, Value value) {
    if (value.is(Value::Kind::String)) add(number, value.as_string());
    for (const Value item : value.items()) add(number, item.as_string());
    return *this;
  }
  // Each member of `object`, as a name and what `encode` makes of its value.
  Message& add_named(uint32_t number, Value object, Message (*encode)(Value)) {
    for (const Entry& entry : object.entries())
      add(number, Message().add(1, entry.key.as_string()).add(2, encode(entry.value)));
    return *this;
  }
  // An extension's value is YAML, which JSON is too.
  Message& add_extensions(uint32_t number, Value object) {
    for (const Entry& entry : object.entries()) {
      if (entry.key.as_string().starts_with("x-"))
        add(number, Message().add(1, entry.key.as_string()).add(2, Message().add(2, Json(entry.value).text())));
    }
    return *this;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

Message schema_message(Value schema) {
  Message message;
  message.add_texts(1, schema.get("$ref")).add_texts(2, schema.get("format")).add_texts(4, schema.get("description"));
  message.add_texts(19, schema.get("required"));
  if (const Value values = schema.get("additionalProperties"); values.is(Value::Kind::Map))
    message.add(21, Message().add(1, schema_message(values)));
  if (const Value type = schema.get("type"); !type.is_absent()) message.add(22, Message().add_texts(1, type));
  if (const Value items = schema.get("items"); !items.is_absent())
    message.add(23, Message().add(1, schema_message(items)));
  if (const Value properties = schema.get("properties"); !properties.is_absent())
    message.add(25, Message().add_named(1, properties, schema_message));
  return message.add_extensions(31, schema);
}

Message operation_message(Value operation) {
  Message message;
  message.add_texts(7, operation.get("consumes"));
  for (const Value parameter : operation.get("parameters").items()) {
    Message query;
    query.add(2, "query").add_texts(4, parameter.get("name")).add_texts(6, parameter.get("type"));
    // It stands in three unions: a parameter, one outside the body, and one of the query.
    message.add(8, Message().add(1, Message().add(2, Message().add(3, query))));
  }
  return message.add_extensions(13, operation);
}

Message path_message(Value path) {
  constexpr std::pair<std::string_view, uint32_t> kMethods[] = {
      {"get", 2}, {"put", 3}, {"post", 4}, {"delete", 5}, {"patch", 8}};
  Message message;
  for (const auto& [method, number] : kMethods) {
    if (!path.get(method).is_absent()) message.add(number, operation_message(path.get(method)));
  }
  return message;
}

}  // namespace

std::string open_api_v2_protobuf(Value document) {
  return Message()
      .add_texts(1, document.get("swagger"))
      .add(2, Message().add_texts(1, at(document, "info.title")).add_texts(2, at(document, "info.version")))
      .add(8, Message().add_named(2, document.get("paths"), path_message))
      .add(9, Message().add_named(1, document.get("definitions"), schema_message))
      .bytes();
}

}  // namespace kubelith::api
