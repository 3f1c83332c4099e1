#include "core/merge/abandoned.h"

#include <algorithm>
#include <map>

#include "core/merge/keyed_list.h"

namespace kubelith::merge {
namespace {

FieldSet paths_in(Arena& arena, Value value, Type type) {
  return with_holders(arena, fields_of(arena, value, type), type);
}

// `kept`, which is a part of `whole`, with all put back that somebody owns.
Value with_owned_restored(Arena& arena, Value whole, Value kept, FieldSet owned, Type type) {
  const FieldSet staying = united(arena, paths_in(arena, kept, type), with_holders(arena, owned, type));
  return without_fields(arena, whole, without(arena, paths_in(arena, whole, type), staying), type);
}

// The paths of `whole` that were applied once, and that did not come back when what is owned was restored.
FieldSet lost_paths(Arena& arena, Value whole, Value restored, FieldSet once_applied, Type type) {
  return common(arena, without(arena, paths_in(arena, whole, type), paths_in(arena, restored, type)), once_applied);
}

// Where all managers wrote in one version, only the parts that the applier has let go of need a look.
class AbandonedFinder {
 public:
  explicit AbandonedFinder(Arena& arena) : arena_(arena), builder_(arena) {}

  FieldSet find(Value value, Type type, FieldSet dropped, FieldSet claimed, FieldSet owned) {
    const KeyedList items(arena_, is_granular_list(value, type) ? value : Value(), type);
    const size_t level = builder_.open();
    for (const Branch& branch : dropped.branches()) {
      const FieldStep& step = branch.step;
      const bool is_field = step.kind == FieldStep::Field;
      const size_t position = is_field ? Positions::kNone : items.position(step.text);
      const Value child = is_field ? value.get(step.text) : position != Positions::kNone ? items[position] : Value();
      if (child.is_absent()) continue;
      if (const FieldSet still = claimed.below(step); !still.empty()) {
        builder_.add(
            step, find(child, is_field ? type.member(step.text) : type.item(), branch.set, still, owned.below(step)));
      } else if (!is_field && branch.set.has_self && owned.below(step).empty()) {
        builder_.add(step, kOnlySelf);
      } else {
        const Value holder = is_field ? only_member(step, child) : only_repeats(items, position);
        builder_.add(step, find_in(holder, type, branch, owned.below(step)));
      }
    }
    return builder_.close(level, false);
  }

 private:
  Value only_member(const FieldStep& step, Value member) { return with_member(arena_, {}, {step.text}, member); }

  Value only_repeats(const KeyedList& items, size_t position) {
    const Value repeats[] = {items[position], items[position]};
    return Value::list(arena_, std::span(repeats, items.is_repeated(position) ? 2 : 1));
  }

  // `holder` has nothing but the child that `dropped` is about.
  FieldSet find_in(Value holder, Type type, const Branch& dropped, FieldSet owned) {
    const FieldSet once_applied = with_holders(arena_, {&dropped, 1}, type);
    const Branch owned_branch{dropped.step, owned};
    const Value restored = with_owned_restored(arena_, holder, without_fields(arena_, holder, once_applied, type),
                                               {&owned_branch, owned.empty() ? 0U : 1U}, type);
    return lost_paths(arena_, holder, restored, once_applied, type).below(dropped.step);
  }

  Arena& arena_;
  FieldSetBuilder builder_;
};

// Each version's owners keep what they have as the object looks in that version.
Value without_abandoned_in_any_version(const Write& write, const Managers& managers, Value merged,
                                       const Manager& last) {
  Arena& arena = write.arena;
  const auto type_of = [&](std::string_view version) { return write.versions.type(version).value_or(Type()); };
  const auto converted = [&](Value object, std::string_view from, std::string_view to) {
    return from == to ? object : write.versions.convert(object, from, to);
  };
  std::map<std::pair<bool, std::string_view>, std::vector<FieldSet>> owned;  // by version, with the last one's first
  for (const Manager& manager : managers) {
    if (!manager.fields.empty())
      owned[{manager.api_version != last.api_version, manager.api_version}].push_back(manager.fields);
  }

  const Type last_type = type_of(last.api_version);
  const FieldSet once_applied = with_holders(arena, last.fields, last_type);
  merged = converted(merged, write.writer.api_version, last.api_version);
  Value kept = without_fields(arena, merged, once_applied, last_type);
  std::string_view kept_version = last.api_version;
  for (const auto& [key, fields] : owned) {
    const std::string_view version = key.second;
    kept = with_owned_restored(arena, converted(merged, last.api_version, version),
                               converted(kept, kept_version, version), united(arena, fields), type_of(version));
    kept_version = version;
  }
  const FieldSet lost =
      lost_paths(arena, merged, converted(kept, kept_version, last.api_version), once_applied, last_type);
  return converted(without_fields(arena, merged, lost, last_type), last.api_version, write.writer.api_version);
}

}  // namespace

Value without_abandoned(const Write& write, const Managers& managers, Value merged, const Manager& last,
                        FieldSet claimed) {
  const std::string_view version = write.writer.api_version;
  const auto is_in_version = [&](const Manager& manager) { return manager.api_version == version; };
  if (!is_in_version(last) || !std::all_of(managers.begin(), managers.end(), is_in_version))
    return without_abandoned_in_any_version(write, managers, merged, last);

  std::vector<FieldSet> owned;
  for (const Manager& manager : managers) {
    if (!manager.is_same_manager(write.writer)) owned.push_back(manager.fields);
  }
  const Type type = write.versions.type(version).value_or(Type());
  const FieldSet lost =
      AbandonedFinder(write.arena).find(merged, type, last.fields, claimed, united(write.arena, owned));
  return without_fields(write.arena, merged, lost, type);
}

}  // namespace kubelith::merge
