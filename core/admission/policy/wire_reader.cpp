#include "core/admission/policy/wire_reader.h"

#include <algorithm>

#include "core/admission/policy/slots.h"
#include "core/codec/json_reader.h"

namespace kubelith::admission {
namespace {

const Value& slot_of(const void* handle) { return *static_cast<const Value*>(handle); }

// Among all the fields of a record, the position of the present one that has that number.
size_t present_field(Value record, size_t index) {
  size_t position = 0;
  while (record.first_field()[position].is_absent() || index-- > 0) ++position;
  return position;
}

}  // namespace

cel::Datum WireReader::read(const Value& slot) {
  switch (slot.kind()) {
    case Value::Kind::String: return cel::Datum::string(slot.as_string());
    case Value::Kind::Int: return cel::Datum::integer(slot.as_int());
    case Value::Kind::Bool: return cel::Datum::boolean(slot.as_bool());
    case Value::Kind::Double: return cel::Datum::number(slot.as_double());
    case Value::Kind::List: return cel::Datum::hosted(cel::Kind::List, *this, &slot);
    case Value::Kind::Map:
    case Value::Kind::Record: return cel::Datum::hosted(cel::Kind::Map, *this, &slot);
    case Value::Kind::Raw: return read(parsed(slot));
    default: return {};
  }
}

// Reading is priced as one step, so it must not parse the same text each time.
const Value& WireReader::parsed(const Value& raw) {
  const auto [entry, is_new] = parsed_.try_emplace(&raw);
  if (is_new) entry->second = new (arena_.allocate<Value>()) Value(read_json(arena_, raw.raw_json()));
  return *entry->second;
}

const Value& WireReader::slot_at(const Value& container, size_t index) {
  if (container.is(Value::Kind::List)) return container.items()[index];
  if (container.is(Value::Kind::Map)) return container.entries()[index].value;
  return container.first_field()[present_field(container, index)];
}

size_t WireReader::count(const void* handle) {
  const Value container = slot_of(handle);
  if (container.is(Value::Kind::List)) return container.items().size();
  if (container.is(Value::Kind::Map)) return container.entries().size();
  const std::span<Value> fields = container.fields();
  return static_cast<size_t>(std::count_if(fields.begin(), fields.end(), [](Value v) { return !v.is_absent(); }));
}

std::string_view WireReader::key(const void* handle, size_t index) {
  const Value object = slot_of(handle);
  if (object.is(Value::Kind::Map)) return object.entries()[index].key.as_string();
  return schema::type(object.type()).fields()[present_field(object, index)].name;
}

cel::Datum WireReader::value(const void* handle, size_t index) { return read(slot_at(slot_of(handle), index)); }

bool WireReader::find(const void* handle, std::string_view key, cel::Datum& found) {
  const Value* slot = member_slot(slot_of(handle), key);
  if (slot == nullptr || slot->is_absent()) return false;
  found = read(*slot);
  return true;
}

}  // namespace kubelith::admission
