// What the user chose to skip, refuse or ignore.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/result.h"

namespace kubelith::cli {

inline constexpr Flag kSkipKindFlag{"skip-kind", "KINDS", "Do not judge these: Kind or apiVersion/Kind, with commas"};
inline constexpr Flag kRejectKindFlag{"reject-kind", "KINDS", "Report these as errors"};
inline constexpr Flag kMissingSchemaFlag{"missing-schema", "error|warn|skip",
                                         "What to do with a custom kind that has no CRD"};
inline constexpr Flag kIgnoreRuleFlag{"ignore-rule", "IDS", "Drop the findings of these rules; see `kubelith rules`"};
inline constexpr Flag kIgnoreFieldFlag{"ignore-field", "[KIND:]FIELD",
                                       "Drop the findings at or under a field; * is any key or index"};
inline constexpr Flag kWarningsAsErrorsFlag{"warnings-as-errors", "", "Let a warning make its object invalid"};

inline constexpr std::string_view kMissingSchemaRule = "no-schema";

// The library's and the command's own, sorted.
std::vector<std::string_view> rule_ids();

// Whether `kinds` has the result's kind, alone or after its apiVersion.
bool lists_kind(const std::vector<std::string_view>& kinds, const Result& result);

class Policy {
 public:
  // Throws Failure for a rule id that does not exist.
  explicit Policy(const Arguments& arguments);

  // Completes the result, and returns true, if the object's kind is skipped or rejected.
  bool settles(Result& result) const;
  bool ignores(const Result& result, const Finding& finding) const;
  void apply(Result& result) const;

 private:
  struct IgnoredField {
    std::string_view kind;
    std::string pattern;
  };

  std::vector<std::string_view> skipped_kinds_;
  std::vector<std::string_view> rejected_kinds_;
  std::vector<std::string_view> ignored_rules_;
  std::vector<IgnoredField> ignored_fields_;
  std::string_view missing_schema_;
  bool warnings_are_errors_;
};

}  // namespace kubelith::cli
