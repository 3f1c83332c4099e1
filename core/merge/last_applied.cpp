#include "core/merge/last_applied.h"

#include <algorithm>
#include <string>

#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "core/merge/structure.h"
#include "core/merge/values.h"

namespace kubelith::merge {
namespace {

constexpr std::string_view kAnnotationKeeper = "kubectl-last-applied";

Value annotations_of(Value object) { return object.get("metadata").get("annotations"); }

Value with_annotations(Arena& arena, Value object, Value annotations) {
  return with_member(arena, object, {"metadata", "annotations"}, annotations);
}

// Go reads them into a map of strings, where null is "".
Value other_annotations(Arena& arena, Value object) {
  ObjectDraft draft(arena, annotations_of(object));
  for_each_slot(annotations_of(object), [&](const Slot& slot, Value text) {
    if (is_null(text)) draft.set(slot, Value::string(arena, ""));
  });
  draft.set(kLastApplied, {});
  return draft.finish();
}

Value text_of_copy(Arena& arena, Value manifest) {
  std::string text;
  append_go_json(text, manifest);
  text += '\n';
  return Value::string(arena, arena.copy(text));
}

bool owns_annotation(const Manager& manager) {
  return manager.fields.below("metadata").below("annotations").below(kLastApplied).has_self;
}

}  // namespace

std::string_view last_applied_text(Value object) { return annotations_of(object).get(kLastApplied).as_string(); }

Value read_last_applied(Arena& arena, Value object, Type type) {
  const std::string_view text = last_applied_text(object);
  if (text.empty()) return {};
  std::string problem = "it is not a mapping";
  try {
    const Value manifest = read_json(arena, text, type.id());
    if (is_object(manifest) || is_null(manifest)) return manifest;
  } catch (const ReadError&) {
    problem = "it is not JSON";
  }
  throw Error(Status::BadRequest, "last-applied"_rule,
              concat("kubectl cannot read the live object's annotation ", kLastApplied, ", because ", problem,
                     "; remove the annotation, or use server-side apply"));
}

Value with_own_copy(Arena& arena, Value manifest) {
  const Value others = other_annotations(arena, manifest);
  const Value copy = text_of_copy(arena, with_annotations(arena, manifest, others));
  return with_annotations(arena, manifest, with_member(arena, others, {kLastApplied}, copy));
}

Value with_refreshed_copy(Arena& arena, Value merged, Value manifest) {
  if (last_applied_text(merged).empty()) return merged;
  const Value others = is_object(annotations_of(manifest)) ? other_annotations(arena, manifest) : Value();
  const Value copy = text_of_copy(arena, with_annotations(arena, manifest, others));
  const Value annotations = with_member(arena, annotations_of(merged), {kLastApplied}, copy);
  size_t bytes = 0;
  for (const Entry& entry : annotations.entries())
    bytes += entry.key.as_string().size() + entry.value.as_string().size();
  return with_annotations(
      arena, merged, bytes <= kMaxAnnotationBytes ? annotations : with_member(arena, annotations, {kLastApplied}, {}));
}

FieldSet fields_as_last_applied(Arena& arena, Value live, Type type) {
  Value manifest;
  try {
    manifest = read_last_applied(arena, live, type);
  } catch (const Error&) {
    return {};
  }
  if (!is_object(manifest) || !equal(manifest.get("apiVersion"), live.get("apiVersion"))) return {};
  for (const Value& side : {manifest, live}) {
    if (!find_misfits(arena, side, type, Repeats::Refused).empty()) return {};
  }
  const Comparison since = compare(arena, manifest, live, type);
  return without(arena, without(arena, fields_of(arena, manifest, type), since.changed), since.removed);
}

bool take_over_client_side_fields(Arena& arena, Managers& managers, const Writer& applier, Value object) {
  if (annotations_of(object).get(kLastApplied).is_absent()) return false;
  const auto applies_annotation = [](const Manager& manager) { return manager.applies && owns_annotation(manager); };
  if (std::none_of(managers.begin(), managers.end(), applies_annotation)) {
    const Writer keeper{kAnnotationKeeper, true, applier.api_version};
    std::erase_if(managers, [&](const Manager& manager) { return manager.is_same_manager(keeper); });
    managers.push_back({keeper, set_of_path(arena, {"metadata", "annotations", kLastApplied})});
  }

  std::vector<std::string_view> names;
  for (const Manager& manager : managers) {
    if (!manager.applies && owns_annotation(manager)) names.push_back(manager.name);
  }
  std::sort(names.begin(), names.end());
  const auto is_client_side = [&](const Manager& manager) {
    return !manager.applies && manager.subresource.empty() &&
           std::binary_search(names.begin(), names.end(), manager.name);
  };
  const auto first = std::find_if(managers.begin(), managers.end(), is_client_side);
  if (first == managers.end()) return false;
  if (find_manager(managers, applier) == nullptr) {
    first->name = applier.name;
    first->applies = true;
  }
  // What was written through another version is given up.
  Manager& heir = *find_manager(managers, applier);
  std::vector<FieldSet> inherited = {heir.fields};
  for (const Manager& manager : managers) {
    if (is_client_side(manager) && manager.api_version == heir.api_version) inherited.push_back(manager.fields);
  }
  heir.fields = united(arena, inherited);
  std::erase_if(managers, is_client_side);
  return true;
}

}  // namespace kubelith::merge
