#include "cli/policy.h"

#include <fnmatch.h>

#include <algorithm>

#include "cli/library.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr const char* kRejectedKindRule = "rejected-kind";

bool contains(const std::vector<std::string_view>& list, std::string_view item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

// `a[0].b` and `a.0.b` both become `a/0/b`, since the server writes a map's keys either way.
std::string as_path(std::string_view field) {
  std::string path;
  for (const char c : field) {
    if (c != ']') path += c == '.' || c == '[' ? '/' : c;
  }
  return path;
}

}  // namespace

std::vector<std::string_view> rule_ids() {
  std::vector<std::string_view> ids;
  for (size_t i = 0; kl_rule_at(i) != nullptr; ++i) ids.emplace_back(kl_rule_at(i));
  return ids;
}

bool lists_kind(const std::vector<std::string_view>& kinds, const Result& result) {
  return !kinds.empty() &&
         (contains(kinds, result.kind) || contains(kinds, concat(result.api_version, '/', result.kind)));
}

Policy::Policy(const Arguments& arguments)
    : skipped_kinds_(arguments.list(kSkipKindFlag)),
      rejected_kinds_(arguments.list(kRejectKindFlag)),
      ignored_rules_(arguments.list(kIgnoreRuleFlag)),
      missing_schema_(arguments.value(kMissingSchemaFlag)),
      warnings_are_errors_(arguments.has(kWarningsAsErrorsFlag)) {
  for (const std::string_view rule : ignored_rules_) {
    const std::vector<std::string_view> known = rule_ids();
    if (!contains(known, rule)) throw Failure(concat("there is no rule ", quote(rule), did_you_mean(rule, known)));
  }
  for (const std::string_view field : arguments.list(kIgnoreFieldFlag)) {
    const size_t colon = field.find_first_of(":.[");
    const bool has_kind = colon != std::string_view::npos && field[colon] == ':';
    ignored_fields_.push_back(
        {has_kind ? field.substr(0, colon) : "", as_path(field.substr(has_kind ? colon + 1 : 0))});
  }
}

bool Policy::settles(Result& result) const {
  if (lists_kind(skipped_kinds_, result)) {
    result.skip_reason = "its kind is in --skip-kind";
  } else if (lists_kind(rejected_kinds_, result)) {
    result.errors.push_back(
        {"kind", "FieldValueForbidden", kRejectedKindRule, "this kind is in --reject-kind", result.line, 1});
  }
  return !result.skip_reason.empty() || !result.is_valid();
}

bool Policy::ignores(const Result& result, const Finding& finding) const {
  return contains(ignored_rules_, finding.rule) ||
         std::any_of(ignored_fields_.begin(), ignored_fields_.end(), [&](const IgnoredField& ignored) {
           return (ignored.kind.empty() || ignored.kind == result.kind) && !finding.field.empty() &&
                  fnmatch(ignored.pattern.c_str(), as_path(finding.field).c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
         });
}

void Policy::apply(Result& result) const {
  const auto lacks_schema = [](const Finding& error) { return error.rule == kMissingSchemaRule; };
  const auto missing = std::find_if(result.errors.begin(), result.errors.end(), lacks_schema);
  if (missing != result.errors.end() && (missing_schema_ != "error" || ignores(result, *missing))) {
    if (missing_schema_ == "warn") result.warnings.push_back(*missing);
    std::erase_if(result.errors, lacks_schema);
    result.skip_reason = "its kind has no schema";
  }
  for (std::vector<Finding>* findings : {&result.errors, &result.warnings}) {
    std::erase_if(*findings, [&](const Finding& finding) { return ignores(result, finding); });
  }
  if (!warnings_are_errors_) return;
  std::move(result.warnings.begin(), result.warnings.end(), std::back_inserter(result.errors));
  result.warnings.clear();
}

}  // namespace kubelith::cli
