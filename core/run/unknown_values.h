// Values that are filled in on the way to the cluster, and so cannot be judged: they are unknown, not wrong.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/run/result.h"
#include "core/run/settings.h"

namespace kubelith::run {

inline bool is_encrypted(std::string_view text) { return text.starts_with("ENC[") && text.ends_with(']'); }
bool holds_unknown(Value value, Unknowns unknowns);

// For one object. It passes on to `next`, which may be null, what it does not ignore itself.
class UnknownValues final : public FindingFilter {
 public:
  UnknownValues(const Object& object, Unknowns unknowns, const FindingFilter* next);

  bool empty() const { return fields_.empty(); }
  bool ignores_rule(std::string_view rule) const override;
  bool ignores_field(std::string_view field) const override;
  // For the findings whose field, as the server spells it, is not where their value is.
  void drop_findings(Result& result) const;

 private:
  void gather(Value value, const std::string& field);

  Value object_;
  Unknowns unknowns_;
  const FindingFilter* next_;
  std::set<std::string, std::less<>> fields_;  // with a dot before each step
};

}  // namespace kubelith::run
