#include "core/pipeline/validator.h"

#include <algorithm>

#include "core/pipeline/built_in.h"
#include "core/pipeline/definition.h"
#include "core/pipeline/discovery.h"
#include "core/pipeline/object_metadata.h"
#include "core/pipeline/object_name.h"
#include "core/pipeline/reading.h"
#include "core/pipeline/scale.h"
#include "core/pipeline/secrecy.h"
#include "core/pipeline/served.h"
#include "core/pipeline/stages.h"

namespace kubelith {
namespace {

FeatureGates gates_of(const ValidatorOptions& options) {
  FeatureGates gates(options.release);
  for (const auto& [name, on] : options.feature_gates) gates.set(name, on);
  return gates;
}

// For an item of a long list, its records and the text that they point into have left the cache since it was read.
// Unless this is inlined, gcc drops the call as having no effect.
[[gnu::always_inline]] inline void prefetch(Subject subject) {
  constexpr size_t kCacheLine = 64;
  constexpr size_t kMostBytes = 16 << 10;
  const std::string_view json = subject.document->source.json;
  const size_t end = std::min({size_t{subject.object->end}, subject.object->begin + kMostBytes, json.size()});
  for (size_t at = subject.object->begin; at < end; at += kCacheLine) __builtin_prefetch(json.data() + at);
  if (!subject.object->value.is(Value::Kind::Record) || end < subject.object->begin) return;
  // They follow the root, and take about half as much room as the text.
  const auto root = reinterpret_cast<uintptr_t>(subject.object->value.first_field());
  for (size_t at = 0; at < (end - subject.object->begin) / 2; at += kCacheLine)
    __builtin_prefetch(reinterpret_cast<const void*>(root + at));
}

void judge_part(const Exchange& exchange, Checker& c) {
  const Subject subject = exchange.request.subject;
  check_structure(exchange.catalog, c, subject);
  c.warn(View(&subject.object->value), "advice-no-rules"_rule,
         "this is a part of an object, so only its structure was checked");
  if (exchange.outcome->report.errors.empty()) exchange.outcome->stored = subject.object->value;
}

bool check_same_kind(Checker& c, const Object& object, const Object* previous) {
  if (previous == nullptr || object.api_version.empty() || object.kind.empty() ||
      (previous->kind == object.kind && group_of(previous->api_version) == group_of(object.api_version)))
    return true;
  c.invalid(top_field(object.value, "kind"), "previous-kind"_rule,
            concat("the previous object is a ", quote(previous->kind), " of ", quote(previous->api_version),
                   "; an update cannot change that"));
  return false;
}

void judge_subject(const Exchange& exchange) {
  const Request& request = exchange.request;
  const Object& object = *request.subject.object;
  Checker checker = exchange.checker();
  checker.set_stage(stage::kReading);
  if (!check_readable(request, checker, exchange.outcome->report)) return;
  if (object.value.is(Value::Kind::Record) && object.kind.empty()) return judge_part(exchange, checker);
  checker.set_stage(stage::kKubectl);
  if (request.subresource == Subresource::Scale && is_scale(object)) return judge_sent_scale(exchange);
  if (!check_same_kind(checker, object, request.previous.object)) return;
  if (const std::optional<ServedKind> kind = discover(exchange.validator, checker, object))
    judge_request(exchange, *kind);
}

}  // namespace

Validator::Validator(const ValidatorOptions& options)
    : catalog_(std::make_shared<Catalog>(options.release, gates_of(options))),
      feature_gates_(options.feature_gates),
      schemas_(options.schemas),
      custom_resources_(schemas_) {}

Validator::Validator(const Validator& base, std::vector<SchemaSource> schemas)
    : catalog_(base.catalog_),
      feature_gates_(base.feature_gates_),
      schemas_(std::move(schemas)),
      custom_resources_(schemas_, &base.custom_resources_) {}

Outcome Validator::judge(Arena& scratch, const Request& request) const {
  prefetch(request.subject);
  Outcome outcome;
  judge_subject({*this, *catalog_, scratch, request, &outcome});
  const Rule more = "advice-more-findings"_rule;
  if (outcome.report.is_truncated && (request.filter == nullptr || !request.filter->ignores_rule(more.id))) {
    outcome.report.warnings.push_back({"", Reason::Warning, more.id,
                                       concat("this object has more findings than the limit of ", Checker::kMaxFindings,
                                              "; mend these to see the rest"),
                                       request.subject.document->source.position(request.subject.object->begin)});
  }
  Report& report = outcome.report;
  if (report.errors.empty() && report.warnings.empty() && outcome.pods.empty()) return outcome;
  hide_secret_keys(request, report);
  name_findings(name_of(*request.subject.object), {&report.errors, &report.warnings, &outcome.pods});
  return outcome;
}

Report Validator::check(Arena& scratch, Subject subject, Subject previous) const {
  return judge(scratch, {subject, previous}).report;
}

Report Validator::dry_run(Arena& scratch, Subject subject, Subject previous, Value& stored) const {
  Outcome outcome = judge(scratch, {.subject = subject, .previous = previous, .wants_stored = true});
  stored = outcome.stored;
  return std::move(outcome.report);
}

Value Validator::read_as(Arena& scratch, Subject stored, std::string_view api_version) const {
  const std::optional<ServedKind> kind = known_kind(*this, api_version, stored.object->kind);
  if (!kind) return {};
  const ServerChoices already_made;
  const Request request{.subject = stored, .previous = stored, .choices = stored.is_stored() ? &already_made : nullptr};
  const Passage* passage = stored_previous({*this, *catalog_, scratch, request, nullptr}, *kind);
  return passage != nullptr ? passage->response(*kind) : Value();
}

std::string Validator::identity(const Object& object, std::string_view default_namespace) const {
  const Value metadata = object.value.get("metadata");
  const std::string_view space = metadata.get("namespace").as_string();
  return identity(object, space.empty() ? default_namespace : space, metadata.get("name").as_string());
}

std::string Validator::identity(const Object& object, std::string_view space, std::string_view name) const {
  if (name.empty()) return {};
  if (space.empty()) space = kDefaultNamespace;
  return concat(group_of(object.api_version), '\n', object.kind, '\n', is_namespaced(object) ? space : "", '\n', name);
}

std::optional<bool> Validator::is_namespaced_if_known(const Object& object) const {
  if (const schema::Kind* kind = schema::find_kind(object.api_version, object.kind)) return kind->namespaced;
  const Definition* definition = custom_resources_.find(group_of(object.api_version), object.kind);
  return definition != nullptr ? std::optional(definition->is_namespaced()) : std::nullopt;
}

}  // namespace kubelith
