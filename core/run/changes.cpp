#include "core/run/changes.h"

#include "core/merge/last_applied.h"
#include "core/merge/patch.h"
#include "core/merge/values.h"
#include "core/pipeline/discovery.h"
#include "core/pipeline/merging.h"

namespace kubelith::run {

std::shared_ptr<const merge::Differences> changes_of(const Validator& validator, const Outcome& outcome) {
  const Value stored = outcome.stored;
  if (stored.is_absent()) return nullptr;
  const auto kind = known_kind(validator, stored.get("apiVersion").as_string(), stored.get("kind").as_string());
  const merge::Type type = kind ? merge_type(*kind, validator.catalog().release()) : merge::Type();
  return std::make_shared<merge::Differences>(merge::find_differences(outcome.stored_before, stored, type));
}

std::shared_ptr<const merge::Differences> changes_without_schema(Arena& arena, const Request& request) {
  const Value before = request.previous ? request.previous.object->value : Value();
  Value after = request.subject.object->value;
  if (request.previous && request.previous.is_stored()) {
    Value last;
    try {
      last = merge::read_last_applied(arena, before, {});
    } catch (const merge::Error&) {
      return nullptr;
    }
    // kubectl put the namespace in the annotation, and does so again.
    last = merge::with_member(arena, last, {"metadata", "namespace"}, {});
    after = merge::apply_merge_patch(arena, before, merge::make_three_way_merge_patch(arena, last, after, before));
  }
  return std::make_shared<merge::Differences>(merge::find_differences(before, after, {}));
}

}  // namespace kubelith::run
