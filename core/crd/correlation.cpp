#include "core/crd/correlation.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace kubelith::crd {
namespace {

uint64_t mix(uint64_t seed, uint64_t next) {
  const uint64_t product = (seed ^ next) * 0x9e3779b97f4a7c15U;
  return product ^ (product >> 29);
}

uint64_t hash_value(Value value);
uint64_t hash_entry(const Entry& entry) { return mix(hash_value(entry.key) + 1, hash_value(entry.value)); }

// Values that are equal() have the same hash.
uint64_t hash_value(Value value) {
  uint64_t hash = 0;
  switch (value.kind()) {
    case Value::Kind::String: return std::hash<std::string_view>()(value.as_string());
    case Value::Kind::Int:
    case Value::Kind::Double: return std::hash<double>()(value.as_double());
    case Value::Kind::List:
      for (const Value item : value.items()) hash = mix(hash + 1, hash_value(item));
      return hash;
    case Value::Kind::Map:
      for (const Entry& entry : value.entries()) hash += hash_entry(entry);
      return hash;
    default: return mix(static_cast<uint64_t>(value.kind()) << 1, value.as_bool() ? 1 : 0);
  }
}

bool is_scalar(Value value) {
  return value.is(Value::Kind::String) || value.is(Value::Kind::Int) || value.is(Value::Kind::Double) ||
         value.is(Value::Kind::Bool);
}

bool items_unchanged(Arena& arena, const Node& node, Value list, Value previous) {
  if (list.items().size() != previous.items().size()) return false;
  const PreviousItems before(arena, node, previous);
  for (const Value item : list.items()) {
    if (!is_unchanged(arena, *node.items, item, before.of(item))) return false;
  }
  return true;
}

}  // namespace

void ItemIndex::fill(Arena& arena) {
  const size_t size = std::bit_ceil(items_.size() * 2);
  table_ = {arena.allocate<Slot>(size), size};
  std::fill(table_.begin(), table_.end(), Slot());
  // All hashes come first, so that the probes of a long list wait for memory together.
  firsts_ = arena.allocate<uint32_t>(items_.size());
  for (size_t i = 0; i < items_.size(); ++i) firsts_[i] = hash_identity(items_[i]);
  for (uint32_t i = 0; i < items_.size(); ++i) {
    Slot& slot = probe(items_[i], firsts_[i]);
    if (slot.position == kFree) slot = {firsts_[i], i};
    firsts_[i] = slot.position;
  }
}

size_t ItemIndex::find(Value item) const {
  const uint32_t position = items_.empty() ? kFree : probe(item, hash_identity(item)).position;
  return position == kFree ? kNotFound : position;
}

ItemIndex::Slot& ItemIndex::probe(Value item, uint32_t hash) const {
  for (size_t at = hash;; ++at) {
    Slot& slot = table_[at & (table_.size() - 1)];
    if (slot.position == kFree || (slot.hash == hash && same_identity(items_[slot.position], item))) return slot;
  }
}

bool ItemIndex::is_key(const Entry& entry) const {
  return std::binary_search(keys_.begin(), keys_.end(), entry.key.as_string());
}

uint32_t ItemIndex::hash_identity(Value item) const {
  if (keys_.empty()) return hash_value(item);
  uint64_t hash = 0;
  for (const Entry& entry : item.entries()) {
    if (is_key(entry)) hash += hash_entry(entry);
  }
  return hash;
}

bool ItemIndex::same_identity(Value a, Value b) const {
  if (keys_.empty()) return a.kind() == b.kind() && equal(a, b);
  const auto has_keys_of = [&](Value one, Value other) {
    return std::all_of(other.entries().begin(), other.entries().end(), [&](const Entry& entry) {
      return !is_key(entry) || equal(entry.value, one.get(entry.key.as_string()));
    });
  };
  return has_keys_of(a, b) && has_keys_of(b, a);
}

Value PreviousItems::of(Value item) const {
  if (previous_.items().empty()) return {};
  if (!std::all_of(keys_.begin(), keys_.end(), [&](std::string_view key) { return is_scalar(item.get(key)); })) {
    return {};
  }
  const size_t position = index_.find(item);
  return position == ItemIndex::kNotFound ? Value() : previous_.items()[position];
}

bool is_unchanged(Arena& arena, const Node& node, Value value, Value previous) {
  if (value.kind() != previous.kind()) return false;
  if (value.is(Value::Kind::List) && node.list_type == cel::ListSemantics::Map && node.items != nullptr) {
    return items_unchanged(arena, node, value, previous);
  }
  if (!value.is(Value::Kind::Map)) return equal(value, previous);

  if (value.entries().size() != previous.entries().size()) return false;
  for (const Entry& entry : value.entries()) {
    const std::string_view name = entry.key.as_string();
    const Node* schema = node.member(name);
    if (schema == nullptr || !is_unchanged(arena, *schema, entry.value, previous.get(name))) return false;
  }
  return true;
}

}  // namespace kubelith::crd
