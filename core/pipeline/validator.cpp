#include "core/pipeline/validator.h"

#include <algorithm>

#include "core/codec/writer.h"
#include "core/pipeline/built_in.h"
#include "core/pipeline/object_metadata.h"
#include "core/pipeline/served.h"

namespace kubelith {
namespace {

FeatureGates gates_of(const ValidatorOptions& options) {
  FeatureGates gates(options.release);
  for (const auto& [name, on] : options.feature_gates) gates.set(name, on);
  return gates;
}

// The path of a top-level field, which may be missing.
Path top_field(const Value& object, std::string_view name) {
  const Entry* entry = object.find(name);
  const int position = schema::type(object.type()).find_field(name);
  return Path(View(entry != nullptr ? &entry->value
                   : position >= 0  ? object.first_field() + position
                                    : &object))
      .as(name);
}

// A notice in a list's own text goes to the item that follows it, or to the last.
void report_notices(const Request& request) {
  const Document& document = *request.subject.document;
  const Object* object = request.subject.object;
  if (document.notices.empty()) return;
  const bool is_item =
      !document.objects.empty() && object >= document.objects.data() && object <= &document.objects.back();
  const uint32_t begin = is_item && object != document.objects.data() ? object[-1].end : 0;
  const uint32_t end = is_item && object != &document.objects.back() ? object->end : UINT32_MAX;
  auto notice = std::partition_point(document.notices.begin(), document.notices.end(),
                                     [&](const Notice& n) { return n.offset < begin; });
  for (; notice != document.notices.end() && notice->offset < end; ++notice) {
    std::vector<Finding>& findings = notice->is_error ? request.report.errors : request.report.warnings;
    if (findings.size() == Checker::kMaxFindings) continue;
    findings.push_back({"", notice->is_error ? Reason::Unreadable : Reason::Warning, notice->rule, notice->message,
                        document.source.position(notice->offset)});
  }
}

bool check_size(Checker& c, Subject subject) {
  // What counts is the JSON that kubectl sends, in which one byte can become six.
  const size_t written = subject.object->end - subject.object->begin;
  if (written <= kMaxObjectBytes / 6) return true;
  const bool sent_as_written = subject.document->mode == InputMode::Server;
  const size_t sent = sent_as_written ? written : json_size(subject.object->value);
  if (sent <= kMaxObjectBytes) return true;
  c.report(View(&subject.object->value), Reason::TooLarge, "object-too-large"_rule,
           concat("this object takes ", sent,
                  " bytes as JSON, over the server's limit of 3 MiB for a request; split it up"));
  return false;
}

bool check_names_its_kind(Checker& c, const Object& object, std::string_view key, std::string_view value) {
  if (!value.empty()) return true;
  std::vector<std::string_view> keys;
  object.value.for_each_member([&](std::string_view name, Value) { keys.push_back(name); });
  const std::vector<std::string_view> near = nearest(key, keys);
  const bool misspelt = !near.empty() && near[0] != key;
  c.missing(misspelt ? top_field(object.value, near[0]).as(key) : top_field(object.value, key), "kind-missing"_rule,
            concat("an object needs a string in ", quote(key),
                   misspelt ? concat("; is ", quote(near[0]), " meant to be that?") : ""));
  return false;
}

// Strings point into the text, which for an item of a long list has left the cache since it was read.
// Unless this is inlined, gcc drops the call as having no effect.
[[gnu::always_inline]] inline void prefetch_text(Subject subject) {
  constexpr size_t kCacheLine = 64;
  constexpr size_t kMostBytes = 16 << 10;
  const std::string_view json = subject.document->source.json;
  const size_t end = std::min({size_t{subject.object->end}, subject.object->begin + kMostBytes, json.size()});
  for (size_t at = subject.object->begin; at < end; at += kCacheLine) __builtin_prefetch(json.data() + at);
}

}  // namespace

void warn_of_invalid_previous(Checker& checker) {
  checker.warn(Path(View()).as(""), "advice-previous-invalid"_rule,
               "the server would have refused the previous object, so this one is judged as a create");
}

Validator::Validator(const ValidatorOptions& options)
    : catalog_(options.release, gates_of(options)), schemas_(options.schemas), custom_resources_(options.schemas) {}

Report Validator::check(Arena& scratch, Subject subject, Subject previous) const {
  Report report;
  judge({catalog_, scratch, subject, previous, report, false});
  return report;
}

Report Validator::dry_run(Arena& scratch, Subject subject, Subject previous, Value& stored) const {
  Report report;
  stored = judge({catalog_, scratch, subject, previous, report, true});
  return report;
}

Value Validator::judge(const Request& request) const {
  prefetch_text(request.subject);
  report_notices(request);
  Checker checker = request.checker(request.subject, true);
  checker.set_root(&request.subject.object->value);
  const bool is_sendable = request.report.errors.empty() && check_size(checker, request.subject);
  const Value stored = is_sendable ? judge_by_kind(request, checker) : Value();
  if (request.report.is_truncated) {
    request.report.warnings.push_back({"", Reason::Warning, "advice-more-findings"_rule.id,
                                       concat("this object has more findings than the limit of ", Checker::kMaxFindings,
                                              "; mend these to see the rest"),
                                       request.subject.document->source.position(request.subject.object->begin)});
  }
  return stored;
}

Value Validator::judge_by_kind(const Request& request, Checker& c) const {
  const Object& object = *request.subject.object;
  const View whole(&object.value);
  const bool is_record = object.value.is(Value::Kind::Record);
  if (!is_record && !object.value.is(Value::Kind::Map)) {
    c.report(whole, Reason::TypeMismatch, "not-an-object"_rule,
             concat("this is ", describe(object.value.kind()),
                    "; a Kubernetes object is a mapping with apiVersion and kind"));
    return {};
  }
  if (is_record && object.kind.empty()) {
    check_structure(request);
    c.warn(whole, "advice-no-rules"_rule, "this is a part of an object, so only its structure was checked");
    return request.report.errors.empty() ? object.value : Value();
  }
  const bool names_version = check_names_its_kind(c, object, "apiVersion", object.api_version);
  if (!check_names_its_kind(c, object, "kind", object.kind) || !names_version) return {};

  if (const Object* previous = request.previous.object;
      previous != nullptr &&
      (previous->kind != object.kind || group_of(previous->api_version) != group_of(object.api_version))) {
    c.invalid(top_field(object.value, "kind"), "previous-kind"_rule,
              concat("the previous object is a ", quote(previous->kind), " of ", quote(previous->api_version),
                     "; an update cannot change that"));
    return {};
  }
  if (const schema::Kind* kind = is_record ? schema::find_kind(object.api_version, object.kind) : nullptr) {
    return check_served(c, top_field(object.value, "apiVersion"), *kind) ? judge_built_in(request, *kind) : Value();
  }
  if (const std::optional<Value> stored = custom_resources_.judge(request)) return *stored;
  report_unknown_kind(c, top_field(object.value, "apiVersion"), top_field(object.value, "kind"), object);
  return {};
}

std::string Validator::identity(const Object& object) const {
  const Value metadata = object.value.get("metadata");
  return identity(object, metadata.get("namespace").as_string(), metadata.get("name").as_string());
}

std::string Validator::identity(const Object& object, std::string_view space, std::string_view name) const {
  if (name.empty()) return {};
  const schema::Kind* kind = schema::find_kind(object.api_version, object.kind);
  if (space.empty()) space = kDefaultNamespace;
  if (!(kind != nullptr ? kind->namespaced : custom_resources_.is_namespaced(object).value_or(true))) space = "";
  return concat(group_of(object.api_version), '\n', object.kind, '\n', space, '\n', name);
}

}  // namespace kubelith
