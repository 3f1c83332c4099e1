#include "core/merge/values.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/base/text.h"
#include "core/codec/json_reader.h"

namespace kubelith::merge {
namespace {

// Up to here, a search from the start beats a hash table.
constexpr size_t kFew = 8;

int position_in(Value record, const Slot& slot) {
  return slot.record == record.type() ? slot.position : schema::type(record.type()).find_field(slot.name);
}

void append_go_object(std::string& out, Value object) {
  std::vector<std::pair<std::string_view, Value>> members;
  object.for_each_member([&](std::string_view name, Value member) { members.emplace_back(name, member); });
  std::sort(members.begin(), members.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  out += '{';
  std::string_view separator;
  for (const auto& [name, member] : members) {
    out += std::exchange(separator, ",");
    append_go_string(out, name);
    out += ':';
    append_go_json(out, member);
  }
  out += '}';
}

}  // namespace

bool has_members(Value value) {
  if (!value.is(Value::Kind::Record)) return !value.entries().empty();
  const std::span<const Value> fields = value.fields();
  return std::any_of(fields.begin(), fields.end(), [](Value field) { return !field.is_absent(); }) ||
         !value.unknown_fields().entries().empty();
}

Value member_at(Value object, const Slot& slot) {
  const bool is_own_field = object.is(Value::Kind::Record) && slot.record == object.type();
  return is_own_field ? object.first_field()[slot.position] : object.get(slot.name);
}

Value* ObjectDraft::find(const Slot& slot) const {
  Value map = object_;
  if (object_.is(Value::Kind::Record)) {
    if (const int position = position_in(object_, slot); position >= 0) return object_.first_field() + position;
    map = object_.unknown_fields();
  }
  if (Entry* entry = map.find(slot.name)) return &entry->value;
  if (added_.size() > kFew) {
    const auto found = added_positions_.find(slot.name);
    return found != added_positions_.end() ? &added_[found->second].value : nullptr;
  }
  for (Entry& entry : added_) {
    if (entry.key.as_string() == slot.name) return &entry.value;
  }
  return nullptr;
}

Value ObjectDraft::get(const Slot& slot) const {
  const Value* found = find(slot);
  return found != nullptr ? *found : Value();
}

void ObjectDraft::copy_once() {
  if (std::exchange(is_changed_, true)) return;
  if (object_.is(Value::Kind::Record)) {
    const Value copy = Value::record(arena_, object_.type());
    std::copy(object_.fields().begin(), object_.fields().end(), copy.first_field());
    if (const Value unknown = object_.unknown_fields(); !unknown.is_absent())
      copy.unknown_fields() = Value::map(arena_, unknown.entries());
    object_ = copy;
  } else if (!object_.is_absent()) {
    object_ = Value::map(arena_, object_.entries());
  }
}

void ObjectDraft::set(const Slot& slot, Value value) {
  if (identical(get(slot), value)) return;
  copy_once();
  has_removed_entries_ = has_removed_entries_ || value.is_absent();
  if (Value* found = find(slot)) {
    *found = value;
    return;
  }
  added_.push_back({Value::string(arena_, slot.name), value});
  if (added_.size() <= kFew) return;
  for (size_t i = added_positions_.size(); i < added_.size(); ++i) added_positions_[added_[i].key.as_string()] = i;
}

Value ObjectDraft::finish() {
  const bool is_record = object_.is(Value::Kind::Record);
  if (added_.empty() && !has_removed_entries_) return object_.is_absent() ? Value::map(arena_, {}) : object_;
  Value& map = is_record ? object_.unknown_fields() : object_;
  added_.insert(added_.begin(), map.entries().begin(), map.entries().end());
  std::erase_if(added_, [](const Entry& entry) { return entry.value.is_absent(); });
  map = is_record && added_.empty() ? Value() : Value::map(arena_, added_);
  return object_;
}

Value with_member(Arena& arena, Value object, std::initializer_list<std::string_view> path, Value value) {
  const auto below = [&](const auto& self, Value holder, const std::string_view* step) -> Value {
    if (step == path.end()) return value;
    if (value.is_absent() && holder.get(*step).is_absent()) return holder;
    ObjectDraft draft(arena, holder);
    draft.set(*step, self(self, holder.get(*step), step + 1));
    return draft.finish();
  };
  return below(below, object, path.begin());
}

Positions::Positions(Arena& arena, std::span<const std::string_view> texts) : texts_(texts) {
  if (texts.size() <= kFew) return;
  const size_t size = std::bit_ceil(2 * texts.size());
  table_ = {arena.allocate<uint32_t>(size), size};
  std::fill(table_.begin(), table_.end(), 0);
  for (size_t i = 0; i < texts.size(); ++i) {
    size_t at = std::hash<std::string_view>()(texts[i]) & (size - 1);
    while (table_[at] != 0 && texts[table_[at] - 1] != texts[i]) at = (at + 1) & (size - 1);
    if (table_[at] == 0) table_[at] = static_cast<uint32_t>(i + 1);
  }
}

size_t Positions::find(std::string_view text) const {
  if (table_.empty()) {
    const auto found = std::find(texts_.begin(), texts_.end(), text);
    return found != texts_.end() ? static_cast<size_t>(found - texts_.begin()) : kNone;
  }
  const size_t mask = table_.size() - 1;
  for (size_t at = std::hash<std::string_view>()(text) & mask; table_[at] != 0; at = (at + 1) & mask) {
    if (texts_[table_[at] - 1] == text) return table_[at] - 1;
  }
  return kNone;
}

Value expanded(Arena& arena, Value value) {
  return value.is(Value::Kind::Raw) ? read_json(arena, value.raw_json()) : value;
}

bool same_json(Arena& arena, Value a, Value b) {
  if (identical(a, b)) return true;
  if (a.is(Value::Kind::String)) return b.is(Value::Kind::String) && a.as_string() == b.as_string();
  if (a.is(Value::Kind::Raw) || b.is(Value::Kind::Raw)) {
    return a.raw_json() == b.raw_json() || same_json(arena, expanded(arena, a), expanded(arena, b));
  }
  if (is_list(a) && is_list(b)) {
    return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(),
                      [&](Value x, Value y) { return same_json(arena, x, y); });
  }
  if (!is_object(a) || !is_object(b)) return equal(a, b);
  bool same = true;
  for_each_unshared(a, b, [&](const Slot&, Value in_a, Value in_b) { same = same && same_json(arena, in_a, in_b); });
  return same;
}

Value as_type(Arena& arena, Value value, schema::TypeId type_id) {
  const schema::Type& type = schema::type(type_id);
  if (type.shape == schema::Shape::Either)
    return as_type(arena, value, is_object(value) ? type.element : type.alternative);
  if (type.shape != schema::Shape::Raw) value = expanded(arena, value);
  if (is_list(value)) {
    const schema::TypeId element = type.shape == schema::Shape::List ? type.element : schema::kAnyType;
    return with_items_changed(arena, value, [&](Value item) { return as_type(arena, item, element); });
  }
  if (!is_object(value)) return value;

  const bool wants_record = type.shape == schema::Shape::Record;
  const bool fits = value.type() == (wants_record ? type_id : schema::kAnyType);
  ObjectDraft draft(arena, fits ? value : wants_record ? Value::record(arena, type_id) : Value());
  for_each_slot(value, [&](const Slot& slot, Value member) {
    schema::TypeId member_type = type.shape == schema::Shape::Map ? type.element : schema::kAnyType;
    if (wants_record) {
      const int position = slot.record == type_id ? slot.position : type.find_field(slot.name);
      if (position >= 0) member_type = type.fields()[position].type;
    }
    draft.set(slot, as_type(arena, member, member_type));
  });
  return draft.finish();
}

Value without_nulls(Arena& arena, Value value) {
  if (is_list(value)) return with_items_changed(arena, value, [&](Value item) { return without_nulls(arena, item); });
  if (!is_object(value)) return value;
  ObjectDraft draft(arena, value);
  for_each_slot(value, [&](const Slot& slot, Value member) {
    draft.set(slot, is_null(member) ? Value() : without_nulls(arena, member));
  });
  return draft.finish();
}

void append_go_string(std::string& out, std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"<", "\\u003c"}, {">", "\\u003e"}, {"&", "\\u0026"}, {"\u2028", "\\u2028"}, {"\u2029", "\\u2029"}};
  if (plain_prefix_size(text) == text.size()) {
    out += '"';
    out += text;
    out += '"';
    return;
  }
  std::string quoted;
  append_json_string(quoted, text);
  for (std::string_view rest = quoted; !rest.empty();) {
    const auto* escape = std::find_if(std::begin(kEscapes), std::end(kEscapes),
                                      [&](const auto& known) { return rest.starts_with(known.first); });
    const bool is_plain = escape == std::end(kEscapes);
    out += is_plain ? rest.substr(0, 1) : escape->second;
    rest.remove_prefix(is_plain ? 1 : escape->first.size());
  }
}

void append_go_json(std::string& out, Value value) {
  switch (value.kind()) {
    case Value::Kind::Absent:
    case Value::Kind::Null: out += "null"; break;
    case Value::Kind::Bool: out += value.as_bool() ? "true" : "false"; break;
    case Value::Kind::Int: Piece(value.as_int()).append_to(out); break;
    case Value::Kind::Double: out += format_double(value.as_double()); break;
    case Value::Kind::String: append_go_string(out, value.as_string()); break;
    case Value::Kind::List:
      out += '[';
      for (const Value& item : value.items()) {
        if (&item != value.items().data()) out += ',';
        append_go_json(out, item);
      }
      out += ']';
      break;
    case Value::Kind::Map:
    case Value::Kind::Record: append_go_object(out, value); break;
    case Value::Kind::Raw: {
      Arena arena;
      append_go_json(out, expanded(arena, value));
    }
  }
}

}  // namespace kubelith::merge
