#include "core/api/verdicts.h"

#include <algorithm>

#include "core/api/phrases.h"

namespace kubelith::api {
namespace {

bool is_at(const Finding& finding, std::string_view stage) { return finding.stage == stage; }

// Clients look for the phrase about an unknown field.
std::string sentence_of(const Finding& finding) {
  if (finding.reason == Reason::UnknownField || std::string_view(finding.rule) == "unknown-field")
    return concat("unknown field \"", finding.field, '"');
  return concat(finding.field, finding.field.empty() ? "" : ": ", finding.message);
}

// The server stops at the first stage that objects, where the pipeline may have gone on.
std::span<const Finding> of_first_stage(const std::vector<Finding>& errors) {
  const auto is_later = [&](const Finding& error) { return !is_at(error, errors[0].stage); };
  return {errors.begin(), std::find_if(errors.begin(), errors.end(), is_later)};
}

std::string sentences_of(std::span<const Finding> errors) {
  std::string text;
  for (const Finding& error : errors) text += concat(text.empty() ? "" : ", ", sentence_of(error));
  return text;
}

std::vector<Cause> causes_of(std::span<const Finding> errors) {
  std::vector<Cause> causes;
  for (const Finding& error : errors) causes.push_back(cause(error.reason, error.field, message_with_phrase(error)));
  return causes;
}

Refusal refusal_of_apply(int code, std::span<const Finding> errors) {
  if (errors[0].reason != Reason::Conflict)
    return {code, code == 500 ? "" : reason_of_code(code), sentences_of(errors)};
  std::vector<Cause> causes;
  for (const Finding& error : errors)
    causes.push_back({std::string(name_of(error.reason)), error.message, error.field});
  const std::string count = concat(errors.size(), errors.size() == 1 ? " conflict: " : " conflicts: ");
  return {code, "Conflict", concat("Apply failed with ", count, sentences_of(errors)), {}, std::move(causes)};
}

Refusal refusal_of_decoding(const Call& call, std::span<const Finding> errors) {
  const bool is_strict = errors[0].reason == Reason::UnknownField || is_at(errors[0], stage::kReading);
  const std::string why = concat(is_strict ? "strict decoding error: " : "", sentences_of(errors));
  const bool is_apply = call.http.content_type().starts_with("application/apply-patch");
  if (call.route.verb == "patch" && !is_apply) return invalid({}, {cause(Reason::Invalid, "patch", why)});
  if (is_apply && !is_strict) return {500, "", why};
  const std::string_view kind = type_name_of(*call.resource, call.route.subresource).kind;
  return bad_request(concat("the body cannot be handled as a ", kind, ": ", why));
}

Refusal refusal_of_admission(const Call& call, std::string_view name, int code, std::span<const Finding> errors) {
  const bool is_of_lifecycle = is_at(errors[0], "NamespaceLifecycle");
  if (is_of_lifecycle && code == 404) return not_found({"", "namespaces", std::string(call.space())});
  std::string why;
  for (const Finding& error : errors) why += concat(why.empty() ? "" : ", ", error.message);
  Refusal refusal = forbidden(call.resource->topic(name), why);
  refusal.code = code;
  refusal.reason = reason_of_code(code);
  if (is_of_lifecycle && call.route.verb != "delete")
    refusal.causes.push_back(
        {"NamespaceTerminating", concat("namespace ", call.space(), " is being terminated"), "metadata.namespace"});
  if (is_at(errors[0], "ValidatingAdmissionPolicy")) refusal.causes.push_back({"", why, ""});
  return refusal;
}

Refusal refusal_of(const Call& call, const Outcome& outcome, std::string_view name) {
  const std::span<const Finding> errors = of_first_stage(outcome.report.errors);
  const Finding& first = errors[0];
  if (outcome.merge_status != 0) return refusal_of_apply(outcome.merge_status, errors);
  if (std::string_view(first.rule) == "object-too-large") return {413, reason_of_code(413), first.message};
  if (is_of_decoding(first)) return refusal_of_decoding(call, errors);
  if (is_at(first, stage::kKubectl)) return bad_request(sentences_of(errors));
  if (is_at(first, stage::kAllocation) && first.field == kHealthCheckPort) return internal_error(sentence_of(first));
  if (!is_at(first, stage::kValidation) && !is_at(first, stage::kAllocation)) {
    const int code = outcome.admission.refusal_code;
    return refusal_of_admission(call, name, code != 0 ? code : 403, errors);
  }
  const bool is_of_scale = call.route.subresource == "scale" && call.resource->custom == nullptr;
  return invalid(is_of_scale ? Topic{"autoscaling", "Scale", std::string(name)} : call.resource->kind_topic(name),
                 causes_of(errors));
}

}  // namespace

bool is_of_decoding(const Finding& finding) {
  return is_at(finding, stage::kReading) || is_at(finding, stage::kDecoding);
}

void take_verdict(Call& call, const Outcome& outcome, std::string_view name) {
  for (const Finding& warning : outcome.report.warnings) {
    // That of a deprecated version is given for every request, so not here.
    const std::string_view rule = warning.rule;
    const bool is_of_version = warning.field == "apiVersion";
    const bool is_reached = outcome.report.errors.empty() || !is_at(warning, stage::kValidation);
    if (!rule.starts_with("advice-") && !is_of_version && is_reached) call.warn(sentence_of(warning));
  }
  if (!outcome.report.errors.empty()) throw refusal_of(call, outcome, name);
}

}  // namespace kubelith::api
