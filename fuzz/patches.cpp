// Of the last two objects of the input, a patch that is made from one to the other gives the other, and then changes
// nothing more. Any value may also be sent as a patch.
#include <cstdlib>

#include "core/merge/strategic.h"
#include "core/merge/structure.h"
#include "fuzz/manifest_mutator.h"

namespace kubelith::fuzz {
namespace {

using merge::Type;

void expect_same(Arena& arena, Value a, Value b) {
  if (!merge::same_json(arena, a, b)) std::abort();
}

// A strategic patch cannot say everything: it has no null, takes `$` for a directive, and needs distinct merge keys.
bool suits_strategic_patch(Arena& arena, Value value, Type type) {
  bool suits = !merge::is_null(value) && type.is_known() && type.accepts(value) &&
               !(type.is_schemaless() && (merge::is_object(value) || merge::is_list(value)));
  if (suits && type.has_strategy(schema::MergeTraits::kMerge)) {
    const merge::strategic::KeyedItems items(arena, value.items(), type.merge_key());
    for (size_t i = 0; i < items.size(); ++i) suits = suits && items.position(items.key(i)) == i;
  }
  for (const Value item : value.items()) suits = suits && suits_strategic_patch(arena, item, type.item());
  merge::for_each_slot(value, [&](const merge::Slot& slot, Value member) {
    suits = suits && !slot.name.starts_with('$') && suits_strategic_patch(arena, member, type.member(slot));
  });
  return suits;
}

template <class Work>
bool succeeds(Work&& work) {
  try {
    work();
    return true;
  } catch (const merge::Error&) {
    return false;
  }
}

void make_and_apply(Arena& arena, Value from, Value to, Type type) {
  expect_same(arena, merge::apply_json_patch(arena, from, merge::make_json_patch(arena, from, to)), to);

  const Value patch = merge::make_merge_patch(arena, from, to);
  const Value patched = merge::apply_merge_patch(arena, from, patch);
  const auto settled = [&](Value value) {
    return merge::without_nulls(arena, merge::as_type(arena, value, schema::kAnyType));
  };
  expect_same(arena, settled(patched), settled(to));
  expect_same(arena, settled(merge::apply_merge_patch(arena, patched, patch)), settled(to));

  bool suits = false;
  succeeds([&] { suits = suits_strategic_patch(arena, from, type) && suits_strategic_patch(arena, to, type); });
  if (!suits) return;
  const Value strategic = merge::make_strategic_patch(arena, from, to, type);
  const Value once = merge::apply_strategic_patch(arena, from, strategic, type);
  expect_same(arena, once, to);
  expect_same(arena, merge::apply_strategic_patch(arena, once, strategic, type), to);
}

void exercise(std::string_view text) {
  const Documents documents = read_all(text);
  if (documents.size() < 2) return;
  const Value from = documents[documents.size() - 2]->root;
  const Value to = documents.back()->root;
  if (!merge::is_object(from) || !merge::is_object(to)) return;
  Arena arena;
  const Type type = Type::built_in(from.type(), kNewestRelease);
  make_and_apply(arena, from, to, type);
  succeeds([&] { merge::apply_json_patch(arena, from, to.get("operations")); });
  succeeds([&] { merge::as_type(arena, merge::apply_strategic_patch(arena, from, to, type), type.id()); });
  succeeds([&] { merge::make_three_way_strategic_patch(arena, from, to, from, type); });
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kubelith::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
