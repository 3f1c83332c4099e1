#include "cli/kubeconform/judge.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/pipeline/object_name.h"

namespace kubelith::cli::kubeconform {
namespace {

// The supported release that is nearest to the one asked for.
Release release_for(std::string_view version) {
  if (version == "master") return kNewestRelease;
  const std::vector<std::string_view> parts = split(version, '.');
  const std::pair wanted(parse_int64(parts[0]).value_or(0), parse_int64(parts[1]).value_or(0));
  const std::pair nearest = std::clamp(wanted, {1, kOldestRelease}, {1, kNewestRelease});
  if (nearest != wanted)
    complain(concat("warning: Kubernetes ", version, " is not supported, so built-in kinds are judged as in 1.",
                    nearest.second));
  return static_cast<Release>(nearest.second);
}

bool is_listed(const std::vector<std::string_view>& kinds, const Result& object) {
  return std::any_of(kinds.begin(), kinds.end(), [&](std::string_view kind) {
    return kind == object.kind || kind == concat(object.api_version, '/', object.kind);
  });
}

void fail(Outcome& outcome, std::string message) {
  outcome.status = Status::Error;
  outcome.message = std::move(message);
  outcome.object.errors.clear();
}

void fail_to_read(Outcome& outcome, const kubelith::Finding& cause) {
  fail(outcome, concat("error unmarshalling resource: line ", cause.position.line, ": ", cause.message));
}

void add_error(Outcome& outcome, Finding error) {
  outcome.message += concat(outcome.message.empty() ? "problem validating schema. Check JSON formatting: " : " - ",
                            "at '", error.field, "': ", error.message);
  outcome.object.errors.push_back(std::move(error));
}

// The JSON Pointer to the end of `path` or, if that is not in the object, to the nearest value that would hold it.
std::string pointer_to(kubelith::Value value, std::span<const PathStep> path) {
  std::string pointer;
  for (const PathStep& step : path) {
    value = !step.is_index                      ? value.get(step.name)
            : step.index < value.items().size() ? value.items()[step.index]
                                                : kubelith::Value();
    if (value.is_absent()) break;
    pointer += step.is_index ? concat('/', step.index) : "/";
    for (const char c : step.name) pointer += c == '~' ? "~0" : c == '/' ? "~1" : concat(c);
  }
  return pointer;
}

// `place` is the JSON Pointer to the object in its document.
Finding with_pointer(const kubelith::Finding& found, kubelith::Value object, std::string_view place) {
  Finding error{found.field, std::string(name_of(found.reason)), found.rule, found.message};
  // A pointer leads to a value that exists, so the message has to name one that does not.
  if (found.reason == Reason::Required && !error.rule.starts_with("schema-")) error.message = error.describe();
  const size_t steps = found.path.size() - (found.reason == Reason::UnknownField && !found.path.empty() ? 1 : 0);
  error.field = concat(place, pointer_to(object, std::span(found.path).first(steps)));
  return error;
}

bool is_typed_list(const Document& document) {
  const std::string_view kind = document.root.get("kind").as_string();
  return document.is_list && kind != "List" && kind.ends_with("List") && !document.root.get("items").items().empty();
}

}  // namespace

Judge::Judge(const Settings& settings)
    : settings_(settings), validator_({release_for(settings.release)}), schemas_(settings) {}

std::vector<Outcome> Judge::check(const run::Piece& piece) {
  const Outcome blank{settings_.reads_stdin() ? "stdin" : piece.file->path};
  std::vector<Outcome> outcomes;
  if (!piece.contents)
    fail(outcomes.emplace_back(blank), concat("open ", piece.file->path, ": ", ascii_lower(piece.file->problem)));
  run::DocumentStream stream(piece, InputMode::Kubectl);
  while (const run::Read read = stream.next()) {
    if (read.error) {
      fail_to_read(outcomes.emplace_back(blank), *read.error);
    } else if (is_typed_list(*read.document)) {
      check_typed_list(*read.document, outcomes.emplace_back(blank));
    } else {
      for (const kubelith::Object& object : read.objects())
        check({read.document.get(), &object}, "", outcomes.emplace_back(blank));
    }
  }
  if (const auto error = piece.oversized()) fail_to_read(outcomes.emplace_back(blank), *error);
  if (outcomes.empty()) outcomes.push_back(blank);
  return outcomes;
}

// kubeconform counts a list such as PodList as one object.
void Judge::check_typed_list(const Document& list, Outcome& outcome) {
  if (!needs_judging({list.root, list.root.get("apiVersion").as_string(), list.root.get("kind").as_string()}, outcome))
    return;
  for (size_t i = 0; i < list.objects.size(); ++i) {
    Outcome item;
    check({&list, &list.objects[i]}, concat("/items/", i), item);
    if (item.status == Status::Error) return fail(outcome, item.message);
    if (item.status != Status::Skipped && outcome.status != Status::Invalid) outcome.status = item.status;
    for (Finding& error : item.object.errors) add_error(outcome, std::move(error));
  }
}

// Names the object. If it returns true, the status is Skipped so far.
bool Judge::needs_judging(const kubelith::Object& object, Outcome& outcome) const {
  ObjectName name = name_of(object);
  const std::string_view prefix = object.value.get("metadata").get("generateName").as_string();
  const Result& result =
      outcome.object = {.api_version = std::move(name.api_version),
                        .kind = std::move(name.kind),
                        .namespace_name = std::move(name.namespace_name),
                        .name = prefix.empty() ? std::move(name.name) : concat(capped(prefix), "{{ generateName }}")};
  outcome.status = Status::Skipped;
  if (!object.value.is(kubelith::Value::Kind::Map) && !object.value.is(kubelith::Value::Kind::Record)) {
    fail(outcome, "error unmarshalling resource: the document is not a mapping");
  } else if (result.kind.empty() || result.api_version.empty()) {
    fail(outcome, concat("error while parsing: missing '", result.kind.empty() ? "kind" : "apiVersion", "' key"));
  } else if (is_listed(settings_.skipped_kinds, result)) {
    return false;
  } else if (is_listed(settings_.rejected_kinds, result)) {
    fail(outcome, "prohibited resource kind " + result.kind);
  }
  return !outcome.has_failed();
}

void Judge::check(Subject subject, std::string_view place, Outcome& outcome) {
  if (!needs_judging(*subject.object, outcome)) return;
  Arena scratch;
  const FieldValidation unknown_fields = settings_.is_strict ? FieldValidation::Strict : FieldValidation::Ignore;
  Report report = validator_.judge(scratch, {.subject = subject, .field_validation = unknown_fields}).report;
  for (const kubelith::Finding& warning : report.warnings) {
    if (settings_.is_strict && std::string_view(warning.rule) == "repeated-key") return fail_to_read(outcome, warning);
  }
  const auto is_unknown_kind = [](const kubelith::Finding& error) { return error.reason == Reason::UnknownKind; };
  if (std::any_of(report.errors.begin(), report.errors.end(), is_unknown_kind) &&
      !check_by_schema(subject.object->value, outcome, report.errors))
    return;
  outcome.status = report.errors.empty() ? Status::Valid : Status::Invalid;
  for (const kubelith::Finding& error : report.errors)
    add_error(outcome, with_pointer(error, subject.object->value, place));
}

// Returns false if there is no schema, which settles the outcome.
bool Judge::check_by_schema(kubelith::Value object, Outcome& outcome, std::vector<kubelith::Finding>& errors) {
  const Result& result = outcome.object;
  const FoundSchema& found = schemas_.find(result.api_version, result.kind);
  if (!found.failure.empty()) {
    fail(outcome, found.failure);
  } else if (found.schema) {
    errors = found.schema->check(object);
  } else if (!settings_.ignores_missing_schemas) {
    fail(outcome,
         concat("could not find schema for ", result.kind, found.passed_over.empty() ? "" : ": ", found.passed_over));
  }
  return found.schema != nullptr;
}

}  // namespace kubelith::cli::kubeconform
