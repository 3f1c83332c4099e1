#include "core/pipeline/fields.h"

#include <vector>

#include "core/base/text.h"

namespace kubelith {
namespace {

using Kind = Value::Kind;

Value* child_slot(Value parent, std::string_view name) {
  if (parent.is(Kind::List)) {
    const auto index = static_cast<uint64_t>(parse_int64(name).value_or(-1));
    return index < parent.items().size() ? &parent.items()[index] : nullptr;
  }
  if (parent.is(Kind::Record)) {
    const int position = schema::type(parent.type()).find_field(name);
    if (position >= 0) return parent.fields()[position].is_absent() ? nullptr : &parent.fields()[position];
    parent = parent.unknown_fields();
  }
  Entry* entry = parent.find(name);
  return entry != nullptr ? &entry->value : nullptr;
}

struct Child {
  std::string_view name;
  Value* slot = nullptr;
};

// Takes the first step off `field`. A key may have dots and brackets of its own, so the longest that exists is meant.
Child take_child(Value parent, std::string_view& field) {
  const bool is_bracketed = field.starts_with('[');
  const std::string_view rest = field.substr(is_bracketed || field.starts_with('.') ? 1 : 0);
  for (size_t end = rest.size() + 1; end-- > 0;) {
    const char next = end < rest.size() ? rest[end] : '.';
    if (is_bracketed ? next != ']' : next != '.' && next != '[') continue;
    if (Value* slot = child_slot(parent, rest.substr(0, end))) {
      field = rest.substr(end + (is_bracketed ? 1 : 0));
      return {rest.substr(0, end), slot};
    }
  }
  return {};
}

void drop_absent_entries(Arena& arena, Value& value) {
  for (Value& item : value.items()) {
    if (item.is_absent()) item = Value::null();
    drop_absent_entries(arena, item);
  }
  if (value.is(Kind::Record)) {
    for (Value& field : value.fields()) drop_absent_entries(arena, field);
    drop_absent_entries(arena, value.unknown_fields());
  }
  std::vector<Entry> kept;
  for (Entry& entry : value.entries()) {
    drop_absent_entries(arena, entry.value);
    if (!entry.value.is_absent()) kept.push_back(entry);
  }
  if (kept.size() < value.entries().size()) value = Value::map(arena, kept);
}

}  // namespace

std::string json_pointer(Value object, std::string_view field) {
  std::string pointer;
  while (!field.empty()) {
    const Child child = take_child(object, field);
    if (child.slot == nullptr) break;
    pointer += '/';
    for (const char c : child.name) pointer += c == '~' ? "~0" : c == '/' ? "~1" : concat(c);
    object = *child.slot;
  }
  return pointer;
}

Value without_fields(Arena& arena, Value object, std::span<const std::string_view> fields) {
  Value copy = clone(arena, object);
  for (std::string_view field : fields) {
    Value* slot = &copy;
    while (slot != nullptr && !field.empty()) slot = take_child(*slot, field).slot;
    if (slot != nullptr && slot != &copy) *slot = Value();
  }
  drop_absent_entries(arena, copy);
  return copy;
}

}  // namespace kubelith
