// What making and applying a strategic merge patch share.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/merge/patch.h"
#include "core/merge/values.h"

namespace kubelith::merge::strategic {

inline constexpr std::string_view kDirective = "$patch";
inline constexpr std::string_view kRetainKeys = "$retainKeys";
// These two are followed by a slash and the name of a list.
inline constexpr std::string_view kSetOrder = "$setElementOrder";
inline constexpr std::string_view kDeleteValues = "$deleteFromPrimitiveList";

using Items = std::span<const Value>;

// Items of a list, each with the text that it is matched by: that of its merge key or, with no such key, of itself.
class KeyedItems {
 public:
  // Throws if an item lacks the key.
  KeyedItems(Arena& arena, Items items, std::string_view merge_key);

  Items items() const { return items_; }
  size_t size() const { return items_.size(); }
  std::string_view key(size_t position) const { return keys_[position]; }
  // Of the first item with the key, or Positions::kNone.
  size_t position(std::string_view key) const { return positions_.find(key); }
  bool has(std::string_view key) const { return positions_.has(key); }

 private:
  Items items_;
  std::span<const std::string_view> keys_;
  Positions positions_;
};

// A string is its own text. Any other value is its JSON after a NUL, so that 80 and "80" differ.
std::string_view key_text(Arena& arena, Value value);

// What the text is sorted by, and shown as.
inline std::string_view printed(std::string_view key) { return key.starts_with('\0') ? key.substr(1) : key; }

inline bool is_deletion(Value item) { return item.get(kDirective).as_string() == "delete"; }

// Throws unless all the items are of one kind, which is not a list. True if they are objects.
bool holds_objects(Items first, Items second);

// The type of a member that both sides have as a list or an object. Throws if there is none to merge it by.
Type mergeable_member(Type type, const Slot& slot, Value culprit);

// One patch that does what the two do. `removals` only removes, and `changes` never does.
Value combine(Arena& arena, Value removals, Value changes, Type type);

}  // namespace kubelith::merge::strategic
