#include "core/merge/keyed_list.h"

#include <algorithm>
#include <numeric>
#include <string>

namespace kubelith::merge {
namespace {

// Writes what names the items of one list.
class ItemNamer {
 public:
  ItemNamer(Arena& arena, Type list) : arena_(arena), item_type_(list.item()), names_(list.list_keys()) {
    if (std::is_sorted(names_.begin(), names_.end())) return;
    auto* sorted = arena.allocate<std::string_view>(names_.size());
    std::partial_sort_copy(names_.begin(), names_.end(), sorted, sorted + names_.size());
    names_ = {sorted, names_.size()};
  }

  std::string_view name(Value item) {
    text_.clear();
    if (names_.empty()) {
      if (!is_object(item) && !is_list(item) && !is_null(item)) append_go_json(text_, item);
    } else if (is_object(item)) {
      append_keys(item);
    }
    return arena_.copy(text_);
  }

 private:
  // An item may lack some of its keys, as long as it has one.
  void append_keys(Value item) {
    for (const std::string_view name : names_) {
      Value key = item.get(name);
      if (key.is_absent()) key = item_type_.key_default(arena_, name);
      if (key.is_absent()) continue;
      text_ += text_.empty() ? '{' : ',';
      append_go_json(text_, Value::string(arena_, name));
      text_ += ':';
      append_go_json(text_, key);
    }
    if (!text_.empty()) text_ += '}';
  }

  Arena& arena_;
  Type item_type_;
  std::span<const std::string_view> names_;
  std::string text_;
};

FieldStep::Kind step_kind_of(Type list) { return list.list_type() == ListType::Map ? FieldStep::Key : FieldStep::Item; }

std::span<const std::string_view> names_of_items(Arena& arena, std::span<const Value> items, Type list) {
  if (items.empty()) return {};
  ItemNamer namer(arena, list);
  auto* keys = arena.allocate<std::string_view>(items.size());
  for (size_t i = 0; i < items.size(); ++i) keys[i] = namer.name(items[i]);
  return {keys, items.size()};
}

}  // namespace

FieldStep step_of_item(Arena& arena, Value item, Type list) {
  return {step_kind_of(list), ItemNamer(arena, list).name(item)};
}

KeyedList::KeyedList(Arena& arena, Value list, Type type)
    : items_(list.items()),
      kind_(step_kind_of(type)),
      keys_(names_of_items(arena, items_, type)),
      positions_(arena, keys_) {
  // Going backwards and putting each repeat straight after the first item leaves every ring in order.
  for (size_t i = size(); i-- > 1;) {
    const size_t first = position(keys_[i]);
    if (first == i) continue;
    if (next_ == nullptr) {
      next_ = arena.allocate<size_t>(size());
      std::iota(next_, next_ + size(), 0);
    }
    next_[i] = next_[first];
    next_[first] = i;
  }
}

}  // namespace kubelith::merge
