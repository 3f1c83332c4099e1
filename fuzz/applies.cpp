// The last object of the input is applied to the one before it, by both methods, and the two are compared.
// Applying it server-side a second time changes neither the object nor its owners.
#include <cstdlib>
#include <deque>

#include "core/merge/differences.h"
#include "core/merge/ownership.h"
#include "core/merge/structure.h"
#include "core/merge/values.h"
#include "fuzz/manifest_mutator.h"

namespace kubelith::fuzz {
namespace {

class OneVersion final : public merge::Versions {
 public:
  explicit OneVersion(merge::Type type) : type_(type) {}
  std::optional<merge::Type> type(std::string_view /*api_version*/) const override { return type_; }
  Value convert(Value object, std::string_view /*from*/, std::string_view /*to*/) const override { return object; }
  merge::FieldSet writable(merge::FieldSet fields, std::string_view /*api_version*/) const override { return fields; }

 private:
  merge::Type type_;
};

void apply_twice(Value first, Value second, merge::Type type) {
  Arena arena;
  for (const Value& manifest : {first, second}) {
    if (!merge::is_object(manifest) || !merge::find_misfits(arena, manifest, type, merge::Repeats::Refused).empty())
      return;
  }
  const OneVersion versions(type);
  merge::Managers managers;
  const auto apply = [&](std::string_view name, Value live, Value manifest) {
    const merge::Applied applied = merge::record_apply({arena, versions, {name, true, "v1"}}, managers, live, manifest);
    managers = merge::read_managers(arena, merge::write_managers(arena, managers));
    return applied;
  };
  const Value once = apply("second", apply("first", Value::map(arena, {}), first).object, second).object;
  const Value owners = merge::write_managers(arena, managers);
  const merge::Applied twice = apply("second", once, second);
  if (!twice.conflicts.empty() || !merge::same_json(arena, once, twice.object) ||
      !merge::same_json(arena, owners, merge::write_managers(arena, managers)))
    std::abort();
}

void judge(const Validator& validator, Subject subject, Subject previous, Method method) {
  Arena arena;
  const Outcome outcome = validator.judge(
      arena,
      {.subject = subject, .previous = previous, .method = method, .wants_stored = true, .wants_stored_before = true});
  if (outcome.report.errors.empty() == outcome.stored.is_absent()) std::abort();
  for (const Finding& error : outcome.report.errors) {
    if (error.message.empty() || error.position.line == 0) std::abort();
  }
  merge::find_differences(outcome.stored_before, outcome.stored,
                          merge::Type::built_in(outcome.stored.type(), validator.catalog().release()));
}

void exercise(std::string_view text) {
  static std::deque<Validator> validators;
  while (validators.size() < kSettings) validators.emplace_back(options_of(validators.size()));
  const Documents documents = read_all(text);
  Subject previous;
  Subject last;
  for (const auto& document : documents) {
    for (const Object& object : document->objects) previous = std::exchange(last, {document.get(), &object});
  }
  if (!previous) return;
  const Validator& validator = validators[setting_of(text)];
  for (const Method method : {Method::Apply, Method::ServerSideApply}) judge(validator, last, previous, method);
  const merge::Type type = merge::Type::built_in(last.object->value.type(), validator.catalog().release());
  apply_twice(previous.object->value, last.object->value, type);
  merge::find_differences(previous.object->value, last.object->value, type);
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kubelith::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
