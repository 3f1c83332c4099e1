#include "core/document/value.h"

#include <algorithm>
#include <numeric>

namespace kubelith {
namespace {

size_t member_count(Value value) {
  size_t count = 0;
  value.for_each_member([&](std::string_view, Value) { ++count; });
  return count;
}

bool is_object(Value value) { return value.is(Value::Kind::Map) || value.is(Value::Kind::Record); }
bool is_number(Value value) { return value.is(Value::Kind::Int) || value.is(Value::Kind::Double); }

}  // namespace

Value Value::list(Arena& arena, size_t size) {
  auto* memory = arena.allocate<uint64_t>(size + 1);
  memory[0] = size;
  std::memset(memory + 1, 0, size * sizeof(Value));
  return {Kind::List, 0, address(memory + 1)};
}

Value Value::list(Arena& arena, std::span<const Value> items) {
  auto* memory = arena.allocate<uint64_t>(items.size() + 1);
  memory[0] = items.size();
  if (!items.empty()) std::memcpy(memory + 1, items.data(), items.size_bytes());
  return {Kind::List, 0, address(memory + 1)};
}

Value Value::map(Arena& arena, std::span<const Entry> entries) {
  const size_t size = entries.size();
  if (size > kLargestUnindexedMap) return indexed_map(arena, entries);
  auto* memory = arena.allocate<uint64_t>(1 + size * 2);
  memory[0] = size;
  for (size_t i = 0; i < size; ++i) std::memcpy(memory + 1 + i * 2, &entries[i], sizeof(Entry));
  return {Kind::Map, 0, address(memory + 1)};
}

[[gnu::noinline]] Value Value::indexed_map(Arena& arena, std::span<const Entry> entries) {
  const size_t size = entries.size();
  auto* memory = arena.allocate<uint64_t>(1 + size * 2 + (size + 1) / 2);
  memory[0] = size;
  std::memcpy(memory + 1, entries.data(), entries.size_bytes());
  auto* index = reinterpret_cast<uint32_t*>(memory + 1 + size * 2);
  std::iota(index, index + size, 0);
  std::sort(index, index + size, [&](uint32_t a, uint32_t b) { return entries[a].key.text() < entries[b].key.text(); });
  return {Kind::Map, 0, address(memory + 1)};
}

Entry* Value::find(std::string_view key) const { return can_scan_for(key) ? scan_for(key) : search_for(key); }

[[gnu::noinline]] Entry* Value::search_for(std::string_view key) const {
  const std::span<Entry> all = entries();
  if (all.size() <= kLargestUnindexedMap) {
    for (Entry& entry : all) {
      if (entry.key.text() == key) return &entry;
    }
    return nullptr;
  }
  const auto* index = reinterpret_cast<const uint32_t*>(all.data() + all.size());
  const auto* found =
      std::partition_point(index, index + all.size(), [&](uint32_t i) { return all[i].key.text() < key; });
  return found != index + all.size() && all[*found].key.text() == key ? &all[*found] : nullptr;
}

Value Value::get(std::string_view key) const {
  if (is(Kind::Record)) {
    const int position = schema::type(type()).find_field(key);
    return position >= 0 ? first_field()[position] : unknown_fields().get(key);
  }
  const Entry* entry = find(key);
  return entry != nullptr ? entry->value : Value();
}

bool equal(Value a, Value b) {
  if (is_object(a) && is_object(b)) {
    bool same = member_count(a) == member_count(b);
    a.for_each_member([&](std::string_view name, Value member) { same = same && equal(member, b.get(name)); });
    return same;
  }
  if (a.kind() != b.kind()) return is_number(a) && is_number(b) && a.as_double() == b.as_double();
  switch (a.kind()) {
    case Value::Kind::Bool: return a.as_bool() == b.as_bool();
    case Value::Kind::Int: return a.as_int() == b.as_int();
    case Value::Kind::Double: return a.as_double() == b.as_double();
    case Value::Kind::String: return a.as_string() == b.as_string();
    case Value::Kind::Raw: return a.raw_json() == b.raw_json();
    case Value::Kind::List:
      return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(),
                        [](Value x, Value y) { return equal(x, y); });
    default: return true;
  }
}

Value clone(Arena& arena, Value value) {
  switch (value.kind()) {
    case Value::Kind::List: {
      const Value copy = Value::list(arena, value.items());
      for (Value& item : copy.items()) item = clone(arena, item);
      return copy;
    }
    case Value::Kind::Map: {
      const Value copy = Value::map(arena, value.entries());
      for (Entry& entry : copy.entries()) entry.value = clone(arena, entry.value);
      return copy;
    }
    case Value::Kind::Record: {
      const Value copy = Value::record(arena, value.type());
      for (size_t i = 0; i < copy.fields().size(); ++i) copy.fields()[i] = clone(arena, value.fields()[i]);
      copy.unknown_fields() = clone(arena, value.unknown_fields());
      return copy;
    }
    default: return value;
  }
}

std::string_view describe(Value::Kind kind) {
  switch (kind) {
    case Value::Kind::Absent: return "nothing";
    case Value::Kind::Null: return "null";
    case Value::Kind::Bool: return "a boolean";
    case Value::Kind::Int: return "an integer";
    case Value::Kind::Double: return "a number";
    case Value::Kind::String: return "a string";
    case Value::Kind::List: return "a list";
    default: return "a mapping";
  }
}

}  // namespace kubelith
