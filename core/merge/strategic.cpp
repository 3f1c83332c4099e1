#include "core/merge/strategic.h"

#include <string>

#include "core/base/text.h"

namespace kubelith::merge::strategic {
namespace {

std::span<const std::string_view> keys_of_items(Arena& arena, Items items, std::string_view merge_key) {
  auto* keys = arena.allocate<std::string_view>(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const Value key = merge_key.empty() ? items[i] : items[i].get(merge_key);
    if (key.is_absent()) {
      throw Error(Status::Internal, "merge-key-missing"_rule,
                  concat("an item of this list has no ", quote(merge_key), ", which patches match its items by; give ",
                         "every item one, in the stored object too"),
                  items[i]);
    }
    keys[i] = key_text(arena, key);
  }
  return {keys, items.size()};
}

}  // namespace

KeyedItems::KeyedItems(Arena& arena, Items items, std::string_view merge_key)
    : items_(items), keys_(keys_of_items(arena, items, merge_key)), positions_(arena, keys_) {}

std::string_view key_text(Arena& arena, Value value) {
  if (value.is(Value::Kind::String)) return value.as_string();
  std::string text(1, '\0');
  append_go_json(text, value);
  return arena.copy(text);
}

bool holds_objects(Items first, Items second) {
  const Value sample = !first.empty() ? first[0] : !second.empty() ? second[0] : Value();
  if (is_list(sample) || is_null(sample)) {
    throw Error(is_list(sample) ? Status::Unprocessable : Status::Internal, "merge-mixed-list"_rule,
                concat("a patch cannot merge a list that has ", describe(sample.kind()), " for an item"), sample);
  }
  for (const Items items : {first, second}) {
    for (const Value item : items) {
      if (is_object(sample) ? is_object(item) : item.kind() == sample.kind()) continue;
      throw Error(Status::Internal, "merge-mixed-list"_rule,
                  concat("a patch cannot merge a list that has both ", describe(sample.kind()), " and ",
                         describe(item.kind()), " among its items"),
                  item);
    }
  }
  return is_object(sample);
}

Type mergeable_member(Type type, const Slot& slot, Value culprit) {
  const Type member = type.member(slot);
  if (member.is_known() && !type.is_schemaless()) return member;
  throw Error(Status::Internal, "merge-untyped-field"_rule,
              concat("a strategic merge patch cannot merge ", quote(slot.name),
                     ", which has no type in the API; use a merge patch or server-side apply"),
              culprit);
}

}  // namespace kubelith::merge::strategic
