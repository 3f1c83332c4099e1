// Reading, walking and writing documents.
#include <bit>

#include "capi/src/handles.h"
#include "core/codec/protobuf.h"
#include "core/codec/writer.h"

using namespace kubelith;
using namespace kubelith::capi;

namespace {

schema::TypeId type_named(const char* name) {
  if (name == nullptr) return schema::kAnyType;
  if (const schema::TypeId type = schema::find_type(name); type != schema::kAnyType) return type;
  std::vector<std::string_view> names;
  names.reserve(schema::kTypeCount);
  for (schema::TypeId type = 0; type < schema::kTypeCount; ++type) names.push_back(schema::type(type).name);
  const std::vector<std::string_view> near = nearest(name, names);
  throw std::invalid_argument(
      concat("there is no type ", quote(name),
             near.empty() ? "; write one as core/v1.Toleration" : concat("; did you mean ", near[0], '?')));
}

Value value_of(kl_value value) { return std::bit_cast<Value>(value); }
kl_value handle_of(Value value) { return std::bit_cast<kl_value>(value); }

struct Member {
  std::string_view key;
  Value value;
};

// Takes constant time, given that a record has few fields.
Member member_at(Value object, size_t index) {
  const std::span<const schema::Field> fields = schema::type(object.type()).fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!object.fields()[i].is_absent() && index-- == 0) return {fields[i].name, object.fields()[i]};
  }
  const std::span<Entry> entries = (object.is(Value::Kind::Record) ? object.unknown_fields() : object).entries();
  return index < entries.size() ? Member{entries[index].key.as_string(), entries[index].value} : Member{};
}

template <class T>
kl_status give(T* result, bool kind_fits, T content) {
  if (result == nullptr) return KL_ERROR_ARGUMENT;
  *result = content;
  return kind_fits ? KL_OK : KL_ERROR_TYPE;
}

kl_str type_name(const kl_document* self, std::string_view Object::*member, std::string_view key) {
  if (self == nullptr) return borrow("");
  return borrow(self->object != nullptr ? self->object->*member : self->value().get(key).as_string());
}

}  // namespace

Reader kubelith::capi::open_reader(const char* data, size_t size, unsigned flags, const char* type) {
  if ((flags & ~unsigned{KL_READ_SERVER_MODE | KL_READ_BORROW | KL_READ_TO_JUDGE}) != 0)
    throw std::invalid_argument("`flags` has an unknown flag");
  const InputMode mode = (flags & KL_READ_SERVER_MODE) != 0 ? InputMode::Server : InputMode::Kubectl;
  const std::string_view bytes = text_of(data, size);
  const auto copy = (flags & KL_READ_BORROW) != 0 ? nullptr : std::make_shared<const std::string>(bytes);
  Reader reader(copy != nullptr ? *copy : bytes, copy, mode, type_named(type));
  if ((flags & KL_READ_TO_JUDGE) != 0) reader.limit_objects();
  return reader;
}

kl_status kl_document_read(const char* data, size_t size, unsigned flags, const char* type, kl_document** document,
                           kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(document, "document");
    Reader reader = open_reader(data, size, flags, type);
    std::shared_ptr<Document> first = reader.next();
    if (first == nullptr) throw ReadError("empty-input"_rule.id, {1, 1}, "there is no document here");
    if (const auto second = reader.next()) {
      throw ReadError("several-documents"_rule.id, second->source.position(0),
                      "a second document starts here; read the text as a stream");
    }
    out = kl_document::whole(std::move(first));
  });
}

kl_status kl_reader_new(const char* data, size_t size, unsigned flags, const char* type, kl_reader** reader,
                        kl_error** error) {
  return guard(error, [&] {
    kl_reader*& out = result(reader, "reader");
    out = new kl_reader{open_reader(data, size, flags, type)};
  });
}

kl_status kl_reader_next(kl_reader* self, kl_document** document, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(document, "document");
    if (std::shared_ptr<Document> next = non_null(self, "self")->reader.next())
      out = kl_document::whole(std::move(next));
  });
}

void kl_reader_free(kl_reader* self) { delete self; }

kl_str kl_document_api_version(const kl_document* self) { return type_name(self, &Object::api_version, "apiVersion"); }
kl_str kl_document_kind(const kl_document* self) { return type_name(self, &Object::kind, "kind"); }

uint32_t kl_document_line(const kl_document* self) {
  uint32_t line = 0;
  if (self != nullptr)
    guard(nullptr,
          [&] { line = self->document->source.position(self->object != nullptr ? self->object->begin : 0).line; });
  return line;
}

size_t kl_document_object_count(const kl_document* self) { return self != nullptr ? self->objects().size() : 0; }

kl_status kl_document_object(const kl_document* self, size_t index, kl_document** object, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(object, "object");
    if (index >= non_null(self, "self")->objects().size())
      throw std::invalid_argument("`index` is past the last object");
    out = new kl_document{self->document, &self->objects()[index]};
  });
}

kl_status kl_value_write(kl_value self, kl_format format, kl_buffer** text, kl_error** error) {
  return guard(error, [&] {
    kl_buffer*& out = result(text, "text");
    const Value value = value_of(self);
    if (value.is_absent()) throw std::invalid_argument("there is nothing to write");
    std::string written;
    switch (format) {
      case KL_FORMAT_JSON: write_json(written, value); break;
      case KL_FORMAT_JSON_INDENTED: write_json(written, value, 2); break;
      case KL_FORMAT_YAML: write_yaml(written, value); break;
      case KL_FORMAT_PROTOBUF: write_protobuf(written, value); break;
      default: throw std::invalid_argument("`format` is unknown");
    }
    out = new kl_buffer{std::move(written)};
  });
}

kl_status kl_document_write(const kl_document* self, kl_format format, kl_buffer** text, kl_error** error) {
  return kl_value_write(kl_document_root(self), format, text, error);
}

void kl_document_free(kl_document* self) { delete self; }

kl_value kl_document_root(const kl_document* self) { return handle_of(self != nullptr ? self->value() : Value()); }

kl_value_kind kl_value_kind_of(kl_value self) {
  switch (value_of(self).kind()) {
    case Value::Kind::Null: return KL_VALUE_NULL;
    case Value::Kind::Bool: return KL_VALUE_BOOL;
    case Value::Kind::Int: return KL_VALUE_INT;
    case Value::Kind::Double: return KL_VALUE_DOUBLE;
    case Value::Kind::String: return KL_VALUE_STRING;
    case Value::Kind::List: return KL_VALUE_LIST;
    case Value::Kind::Map:
    case Value::Kind::Record: return KL_VALUE_OBJECT;
    case Value::Kind::Raw: return KL_VALUE_JSON;
    default: return KL_VALUE_ABSENT;
  }
}

kl_status kl_value_bool(kl_value self, int* result) {
  return give(result, value_of(self).is(Value::Kind::Bool), value_of(self).as_bool() ? 1 : 0);
}

kl_status kl_value_int(kl_value self, int64_t* result) {
  return give(result, value_of(self).is(Value::Kind::Int), value_of(self).as_int());
}

kl_status kl_value_double(kl_value self, double* result) {
  const Value value = value_of(self);
  return give(result, value.is(Value::Kind::Double) || value.is(Value::Kind::Int), value.as_double());
}

kl_status kl_value_string(kl_value self, kl_str* result) {
  const Value value = value_of(self);
  const bool is_json = value.is(Value::Kind::Raw);
  return give(result, is_json || value.is(Value::Kind::String), borrow(is_json ? value.raw_json() : value.as_string()));
}

size_t kl_value_size(kl_value self) {
  const Value value = value_of(self);
  if (!value.is(Value::Kind::Record)) return value.items().size() + value.entries().size();
  size_t size = value.unknown_fields().entries().size();
  for (const Value field : value.fields()) size += field.is_absent() ? 0 : 1;
  return size;
}

kl_value kl_value_at(kl_value self, size_t index) {
  const std::span<Value> items = value_of(self).items();
  return handle_of(index < items.size() ? items[index] : member_at(value_of(self), index).value);
}

kl_str kl_value_key_at(kl_value self, size_t index) { return borrow(member_at(value_of(self), index).key); }

kl_value kl_value_get(kl_value self, const char* key, size_t key_size) {
  return handle_of(key != nullptr ? value_of(self).get({key, key_size}) : Value());
}
