#include "core/rules/editor.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "core/rules/group.h"
#include "core/schema/feature_gates.h"

namespace kubelith {

using schema::Shape;

void Editor::put(View field, Value value) {
  if (!std::less<>()(field.slot(), kAbsentSlots) && std::less<>()(field.slot(), std::end(kAbsentSlots))) {
    throw std::logic_error("a rule set a field of a record that is unset");
  }
  // Views are read-only so that checks cannot change anything; the object itself is the pipeline's own copy.
  *const_cast<Value*>(field.slot()) = value;
}

Value Editor::zero_record(schema::TypeId type) {
  const Value record = Value::record(arena(), type);
  const std::span<const schema::Field> fields = schema::type(type).fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const bool is_struct =
        schema::type(fields[i].type).shape == Shape::Record && !fields[i].is(schema::Field::kPointer);
    if (is_struct && fields[i].releases.contains(release())) record.fields()[i] = zero_record(fields[i].type);
  }
  return record;
}

View Editor::append(View list, Value item) {
  const std::span<Value> items = list.raw().items();
  const Value longer = Value::list(arena(), items.size() + 1);
  *std::copy(items.begin(), items.end(), longer.items().begin()) = item;
  put(list, longer);
  return View(&longer.items().back());
}

void Editor::set_entry(View map, std::string_view key, Value value) {
  if (Entry* entry = map.raw().find(key)) {
    entry->value = value;
    return;
  }
  std::vector<Entry> entries(map.raw().entries().begin(), map.raw().entries().end());
  entries.push_back({Value::string(arena(), key), value});
  put(map, Value::map(arena(), entries));
}

void Editor::erase_entry(View map, std::string_view key) {
  const Entry* erased = map.raw().find(key);
  if (erased == nullptr) return;
  std::vector<Entry> entries(map.raw().entries().begin(), map.raw().entries().end());
  entries.erase(entries.begin() + (erased - map.raw().entries().data()));
  put(map, Value::map(arena(), entries));
}

void Editor::drop(View field, Gate gate) {
  if (!field.is_set()) return;
  checker_.warn(field, "advice-gated-field"_rule,
                concat("the server drops this without a word, because the feature gate ", gate_name(gate),
                       " is off in 1.", release()));
  clear(field);
}

Value convert(Editor& editor, Value value, schema::TypeId type_id) {
  const schema::Type& type = schema::type(type_id);
  Arena& arena = editor.arena();
  switch (type.shape) {
    case Shape::Any:
    case Shape::Raw:
    case Shape::Either: return value;
    case Shape::Record: {
      if (!value.is(Value::Kind::Record)) return {};
      const Value record = editor.zero_record(type_id);
      value.for_each_member([&](std::string_view name, Value member) {
        const int field = type.find_field(name);
        if (field < 0) return;
        const Value converted = convert(editor, member, type.fields()[field].type);
        if (!converted.is_absent()) record.fields()[field] = converted;
      });
      return record;
    }
    case Shape::List: {
      if (!value.is(Value::Kind::List)) return {};
      const Value list = Value::list(arena, value.items());
      for (Value& item : list.items()) {
        item = convert(editor, item, type.element);
        if (item.is_absent()) return {};
      }
      return list;
    }
    case Shape::Map: {
      if (!value.is(Value::Kind::Map)) return {};
      const Value map = Value::map(arena, value.entries());
      for (Entry& entry : map.entries()) {
        entry.value = convert(editor, entry.value, type.element);
        if (entry.value.is_absent()) return {};
      }
      return map;
    }
    default:
      return value.is(Value::Kind::Record) || value.is(Value::Kind::List) || value.is(Value::Kind::Map) ? Value()
                                                                                                        : value;
  }
}

}  // namespace kubelith
