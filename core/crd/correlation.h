// Telling list items apart by their keys, and pairing the parts of an update with those of the previous object.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/crd/node.h"

namespace kubelith::crd {

// Finds the items of a list by the values of its sorted `keys` or, if there are none, by their whole value.
class ItemIndex {
 public:
  static constexpr size_t kNotFound = ~size_t{0};

  ItemIndex(Arena& arena, Value list, std::span<const std::string_view> keys) : items_(list.items()), keys_(keys) {
    if (!items_.empty()) fill(arena);
  }

  // The position of the first item with the identity of `item`.
  size_t find(Value item) const;
  // The same for the list's own item at `position`.
  size_t first_like(size_t position) const { return firsts_[position]; }

 private:
  static constexpr uint32_t kFree = ~uint32_t{0};
  struct Slot {
    uint32_t hash = 0;
    uint32_t position = kFree;
  };

  void fill(Arena& arena);
  // The slot of the first item with this one's identity, or else the free one where it would go.
  Slot& probe(Value item, uint32_t hash) const;
  bool is_key(const Entry& entry) const;
  uint32_t hash_identity(Value item) const;
  bool same_identity(Value a, Value b) const;

  std::span<const Value> items_;
  std::span<const std::string_view> keys_;
  std::span<Slot> table_;
  uint32_t* firsts_ = nullptr;
};

// The previous values of a list's items. Only the items of an x-kubernetes-list-type: map have any.
class PreviousItems {
 public:
  PreviousItems(Arena& arena, const Node& list, Value previous)
      : keys_(previous.is_absent() ? std::span<const std::string_view>() : list.list_map_keys),
        previous_(list.list_type == cel::ListSemantics::Map && !keys_.empty() ? previous : Value()),
        index_(arena, previous_, keys_) {}

  // Absent if `item` is new, or cannot be told from the others.
  Value of(Value item) const;

 private:
  std::span<const std::string_view> keys_;
  Value previous_;
  ItemIndex index_;
};

// Whether an update leaves a value as it was, so that its faults are forgiven. As on the server, the order of a keyed
// list does not count, and an object with a member that the schema does not describe always counts as changed.
bool is_unchanged(Arena& arena, const Node& node, Value value, Value previous);

}  // namespace kubelith::crd
