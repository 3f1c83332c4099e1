// Checks that a value can be merged by its type.
#include "core/base/text.h"
#include "core/merge/keyed_list.h"

namespace kubelith::merge {
namespace {

constexpr size_t kMaxMisfits = 100;

class MisfitFinder {
 public:
  MisfitFinder(Arena& arena, Repeats repeats) : arena_(arena), repeats_(repeats) {}

  void check(const Value& value, Type type) {
    if (!type.is_known()) {
      add(Misfit::UnknownField, value, [] { return "the schema has no such field; remove it, or check its spelling"; });
    } else if (!type.accepts(value)) {
      add(Misfit::WrongType, value,
          [&] { return concat("this must be ", type.expectation(), ", not ", describe(value.kind())); });
    } else if (!type.is_schemaless()) {
      if (is_list(value)) check_list(value, type);
      if (is_object(value)) check_members(value, type);
    }
  }

  std::vector<Misfit> found;

 private:
  template <class Message>
  void add(Misfit::Kind kind, const Value& value, Message&& message) {
    if (found.size() < kMaxMisfits) found.push_back({kind, &value, message()});
  }

  void check_members(Value object, Type type) {
    for_each_slot(object, [&](const Slot& slot, const Value& member) {
      if (!type.plainly_takes(slot, member)) check(member, type.member(slot));
    });
  }

  void check_list(Value list, Type type) {
    const Type item_type = type.item();
    const size_t found_before = found.size();
    for (const Value& item : list.items()) check(item, item_type);
    if (type.list_type() == ListType::Atomic || found.size() > found_before) return;
    if (const Value* item = find_item_with_no_key(arena_, list, type))
      return add(Misfit::NoKey, *item, [&] { return explain_missing_key(type); });
    if (repeats_ == Repeats::Allowed || list.items().size() < 2) return;
    const KeyedList items(arena_, list, type);
    for (size_t i = 0; i < items.size(); ++i) {
      if (items.is_first(i)) continue;
      add(Misfit::RepeatedKey, list.items()[i], [&] {
        const FieldStep step = items.step(i);
        return concat("the list already has the item ", spell_path({&step, 1}),
                      ", and server-side apply refuses a repeat; remove one of the two");
      });
    }
  }

  static std::string explain_missing_key(Type list) {
    if (list.list_keys().empty()) return "server-side apply merges this list as a set, so each item must be a scalar";
    return concat("server-side apply matches the items of this list by ", join(list.list_keys(), " and "),
                  ", which this one does not have");
  }

  Arena& arena_;
  Repeats repeats_;
};

void refuse_atomic_parts(Value value, Type type) {
  const bool is_container = is_list(value) || is_object(value);
  if (is_container && !is_granular_list(value, type) && !is_granular_object(value, type)) {
    throw Error(Status::Unprocessable, "merge-atomic"_rule,
                "this would replace a list or mapping that is owned whole; use a JSON patch for that", value);
  }
  for (const Value item : value.items()) refuse_atomic_parts(item, type.item());
  for_each_slot(value, [&](const Slot& slot, Value member) {
    // The server looks only into the fields that are declared by name.
    if (const Type inner = type.member(slot); inner.is_named()) refuse_atomic_parts(member, inner);
  });
}

// Go writes these into JSON as they are, and YAML has no place for them.
bool has_unprintable_character(std::string_view text) {
  bool is_plain = true;
  for (const unsigned char byte : text) is_plain &= byte < 0x7f;
  for (size_t at = 0; !is_plain && at < text.size();) {
    const char32_t c = next_character(text, at);
    if ((c >= 0x7f && c <= 0x9f && c != 0x85) || c == 0xfffe || c == 0xffff) return true;
  }
  return false;
}

// YAML looks only so far ahead for the colon that makes a string a key.
bool is_too_long_for_key(Value key) {
  constexpr size_t kLookahead = 1024;
  constexpr size_t kLongestEscape = 6;
  if (key.as_string().size() * kLongestEscape + 2 <= kLookahead) return false;
  std::string json;
  append_go_json(json, key);
  return count_characters(json) > kLookahead;
}

}  // namespace

const Value* find_text_unfit_for_yaml(const Value& value) {
  if (value.is(Value::Kind::String)) return has_unprintable_character(value.as_string()) ? &value : nullptr;
  for (const Value& child : value.is(Value::Kind::Record) ? value.fields() : value.items()) {
    if (const Value* found = child.is_absent() ? nullptr : find_text_unfit_for_yaml(child)) return found;
  }
  for (const Entry& entry : value.entries()) {
    if (is_too_long_for_key(entry.key) || has_unprintable_character(entry.key.as_string())) return &entry.key;
    if (const Value* found = find_text_unfit_for_yaml(entry.value)) return found;
  }
  return nullptr;
}

std::vector<Misfit> find_misfits(Arena& arena, const Value& value, Type type, Repeats repeats) {
  MisfitFinder finder(arena, repeats);
  finder.check(value, type);
  return std::move(finder.found);
}

Value checked_merge(Arena& arena, Value live, Value applied, Type type, bool refuses_atomic) {
  for (const auto& [value, repeats] : {std::pair(applied, Repeats::Refused), std::pair(live, Repeats::Allowed)}) {
    const std::vector<Misfit> misfits = find_misfits(arena, value, type, repeats);
    if (!misfits.empty()) throw Error(Status::Internal, "merge-misfit"_rule, misfits[0].message, *misfits[0].slot);
  }
  if (refuses_atomic) refuse_atomic_parts(applied, type);
  return merge_structures(arena, live, applied, type);
}

}  // namespace kubelith::merge
