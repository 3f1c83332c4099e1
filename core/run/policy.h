// What the user chose to skip, refuse or ignore.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/run/result.h"
#include "core/run/settings.h"

namespace kubelith::run {

inline constexpr std::string_view kNoSchemaNote = "its kind has no schema";

// Whether `kinds` has the object's kind, alone or after its apiVersion.
bool lists_kind(const std::vector<std::string>& kinds, const ObjectName& object);

class Policy {
 public:
  // For the findings of objects of one kind.
  class Filter final : public FindingFilter {
   public:
    Filter(const Policy& policy, std::string_view kind) : policy_(policy), kind_(kind) {}
    bool ignores_rule(std::string_view rule) const override;
    bool ignores_field(std::string_view field) const override;

   private:
    const Policy& policy_;
    std::string_view kind_;
  };

  explicit Policy(const Settings& settings);

  bool ignores_anything() const { return !settings_.ignored_rules.empty() || !ignored_fields_.empty(); }
  // Completes the result, and returns true, if the object's kind is skipped or rejected.
  bool settles(Result& result) const;
  // For an object that has been judged.
  void apply(Result& result) const;
  // For findings that were made outside a request, and so met no Filter.
  void drop_ignored(Result& result) const;

 private:
  bool ignores_field(std::string_view kind, std::string_view field) const;
  bool ignores(const Result& result, const Finding& finding) const;
  void skip_missing_schema(Result& result) const;

  const Settings& settings_;
  std::vector<IgnoredField> ignored_fields_;  // as patterns
};

}  // namespace kubelith::run
