#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>
#include <vector>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/codec/protobuf.h"
#include "core/codec/writer.h"
#include "core/schema/traits.h"

namespace kubelith::protobuf {
namespace {

using schema::Shape;
using schema::TypeId;
using schema::WireType;

void append_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

uint64_t tag_of(uint32_t number, WireType type) { return uint64_t{number} << 3 | static_cast<uint64_t>(type); }

// A message's length stands before it. Written from the last byte to the first, each length is known when it is due.
class BackwardWriter {
 public:
  std::string finish() {
    std::reverse(reversed_.begin(), reversed_.end());
    return std::move(reversed_);
  }

  void record(Value value) {
    const std::span<const schema::Field> fields = schema::type(value.type()).fields();
    for (const Entry& entry : value.unknown_fields().entries())
      throw std::invalid_argument(concat("protobuf has no number for the field ", quote(entry.key.as_string())));
    std::vector<Member> members;
    for (size_t i = 0; i < fields.size(); ++i) {
      const Value member = value.fields()[i];
      const schema::ProtobufField& wire = schema::protobuf_field(fields[i]);
      if (member.is_absent() || member.is(Value::Kind::Null) || wire.number == 0) continue;
      Member& added = members.emplace_back(Member{{wire.embedded_in[0], wire.embedded_in[1], 0}, &fields[i], member});
      *std::find(added.path.begin(), added.path.end(), 0) = wire.number;
    }
    std::sort(members.begin(), members.end(), [](const Member& a, const Member& b) { return a.path > b.path; });
    write_members(members, 0);
  }

 private:
  struct Member {
    std::array<uint8_t, 3> path;  // the numbers of the inlined structs around it, its own, then zeros
    const schema::Field* field;
    Value value;
  };

  void write_members(std::span<const Member> members, size_t depth) {
    while (!members.empty()) {
      const Member& first = members.front();
      const uint8_t number = first.path[depth];
      size_t count = 1;
      if (depth + 1 < first.path.size() && first.path[depth + 1] != 0) {
        while (count < members.size() && members[count].path[depth] == number) ++count;
        message(number, [&] { write_members(members.first(count), depth + 1); });
      } else {
        name_ = first.field->name;
        const bool is_repeated =
            schema::type(first.field->type).shape == Shape::List && !schema::protobuf_field(*first.field).wrapped_list;
        is_repeated ? items(number, first.value, first.field->type) : single(number, first.value, first.field->type);
      }
      members = members.subspan(count);
    }
  }

  void varint(uint64_t value) {
    const auto start = static_cast<ptrdiff_t>(reversed_.size());
    append_varint(reversed_, value);
    std::reverse(reversed_.begin() + start, reversed_.end());
  }

  void integer(uint32_t number, int64_t value) {
    varint(static_cast<uint64_t>(value));
    varint(tag_of(number, WireType::Varint));
  }

  template <class Write>
  void message(uint32_t number, const Write& write) {
    const size_t start = reversed_.size();
    write();
    varint(reversed_.size() - start);
    varint(tag_of(number, WireType::Bytes));
  }

  void bytes(uint32_t number, std::string_view content) {
    message(number, [&] {
      reversed_.resize(reversed_.size() + content.size());
      std::copy(content.begin(), content.end(), reversed_.rbegin());
    });
  }

  [[noreturn]] void refuse_value() const {
    throw std::invalid_argument(
        concat("the value of ", quote(name_), " is not of its type, so protobuf cannot hold it"));
  }

  // A null item of a list or map is a zero.
  Value expect(Value value, Value::Kind kind) const {
    if (!value.is(kind) && !value.is(Value::Kind::Null)) refuse_value();
    return value;
  }

  template <class T>
  T expect(std::optional<T> parsed) const {
    if (!parsed) refuse_value();
    return *std::move(parsed);
  }

  std::string_view text(Value value) const { return expect(value, Value::Kind::String).as_string(); }

  int64_t whole(Value value, Shape shape) const {
    const int64_t number = expect(value, Value::Kind::Int).as_int();
    if (shape != Shape::Int64 && number != static_cast<int32_t>(number)) refuse_value();
    return number;
  }

  static std::string json_of(Value value) {
    std::string json;
    write_json(json, value);
    return json;
  }

  void items(uint32_t number, Value list, TypeId type) {
    const std::span<Value> all = expect(list, Value::Kind::List).items();
    for (size_t i = all.size(); i-- > 0;) single(number, all[i], schema::type(type).element);
  }

  void entries(uint32_t number, Value map, TypeId element) {
    const std::span<Entry> all = expect(map, Value::Kind::Map).entries();
    std::vector<Entry> sorted(all.begin(), all.end());
    std::sort(sorted.begin(), sorted.end(),
              [](const Entry& a, const Entry& b) { return a.key.as_string() > b.key.as_string(); });
    for (const Entry& entry : sorted) {
      message(number, [&] {
        single(2, entry.value, element);
        bytes(1, entry.key.as_string());
      });
    }
  }

  void single(uint32_t number, Value value, TypeId id) {
    const schema::Type& type = schema::type(id);
    switch (type.shape) {
      case Shape::String: return bytes(number, text(value));
      case Shape::Bytes: return bytes(number, expect(base64_decode(text(value))));
      case Shape::Bool: return integer(number, expect(value, Value::Kind::Bool).as_bool() ? 1 : 0);
      case Shape::Int32:
      case Shape::Int64: return integer(number, whole(value, type.shape));
      case Shape::Double: return real(number, value.is(Value::Kind::Int) ? value : expect(value, Value::Kind::Double));
      case Shape::Map: return entries(number, value, type.element);
      default: return message(number, [&] { content(value, id); });
    }
  }

  void real(uint32_t number, Value value) {
    const auto bits = std::bit_cast<uint64_t>(value.as_double());
    for (int shift = 56; shift >= 0; shift -= 8) reversed_ += static_cast<char>(bits >> shift);
    varint(tag_of(number, WireType::Fixed64));
  }

  // The fields of a value that is a message.
  void content(Value value, TypeId id) {
    if (value.is(Value::Kind::Null)) return;
    const schema::Type& type = schema::type(id);
    const bool is_number = value.is(Value::Kind::Int) || value.is(Value::Kind::Double);
    switch (type.shape) {
      case Shape::Quantity: return is_number ? bytes(1, json_of(value)) : bytes(1, text(value));
      case Shape::Duration: return integer(1, expect(parse_duration(text(value))));
      case Shape::IntOrString:
        bytes(3, is_number ? "" : text(value));
        integer(2, is_number ? whole(value, type.shape) : 0);
        return integer(1, is_number ? 0 : 1);
      case Shape::Time:
      case Shape::MicroTime: {
        const Timestamp time = expect(parse_rfc3339(text(value)));
        integer(2, type.shape == Shape::Time ? 0 : time.nanos - time.nanos % 1000);
        return integer(1, time.seconds);
      }
      case Shape::List: return items(1, value, id);
      case Shape::Either: return either(value, type);
      case Shape::Record: return record(expect(value, Value::Kind::Record));
      default: return bytes(1, json_of(value));
    }
  }

  void either(Value value, const schema::Type& type) {
    const bool is_schema = value.is(Value::Kind::Record);
    if (schema::type(type.alternative).shape != Shape::Bool)
      return is_schema ? single(1, value, type.element) : items(2, value, type.alternative);
    if (is_schema) single(2, value, type.element);
    single(1, is_schema ? Value::boolean(true) : value, type.alternative);
  }

  std::string reversed_;
  std::string_view name_;  // of the field being written, for messages
};

}  // namespace

void append_varint_field(std::string& out, uint32_t number, uint64_t value) {
  append_varint(out, tag_of(number, WireType::Varint));
  append_varint(out, value);
}

void append_bytes_field(std::string& out, uint32_t number, std::string_view bytes) {
  append_varint(out, tag_of(number, WireType::Bytes));
  append_varint(out, bytes.size());
  out += bytes;
}

std::string message_of(Value record) {
  if (!record.is(Value::Kind::Record)) throw std::invalid_argument("only built-in kinds can be written as protobuf");
  BackwardWriter writer;
  writer.record(record);
  return writer.finish();
}

std::string envelope(std::string_view api_version, std::string_view kind, std::string_view message) {
  std::string names;
  append_bytes_field(names, 1, api_version);
  append_bytes_field(names, 2, kind);
  std::string out(kProtobufMagic);
  append_bytes_field(out, 1, names);
  append_bytes_field(out, 2, message);
  // The content's encoding and type, which are empty for protobuf.
  append_bytes_field(out, 3, "");
  append_bytes_field(out, 4, "");
  return out;
}

}  // namespace kubelith::protobuf

void kubelith::write_protobuf(std::string& out, Value object) {
  out += protobuf::envelope(object.get("apiVersion").as_string(), object.get("kind").as_string(),
                            protobuf::message_of(object));
}
