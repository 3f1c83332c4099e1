// Checks the CEL expressions of admission policies and webhooks.
#pragma once

#include <vector>

#include "core/gen/admissionregistration_v1.h"
#include "core/groups/admissionregistration/environment.h"
#include "core/rules/checker.h"
#include "core/rules/string_set.h"

namespace kubelith::admissionregistration {

class Expressions {
 public:
  // `has_variables` says whether the name `variables` exists; check_variables() gives it its fields.
  Expressions(Checker& c, bool has_params, bool has_variables);
  Expressions(const Expressions&) = delete;
  Expressions& operator=(const Expressions&) = delete;

  // `stored` holds the expressions that the previous object had in that place; those may use the newest libraries.
  void check(String expression, Purpose purpose, const StringSet& stored) { compile(expression, purpose, stored); }
  void check_variables(List<v1::Variable> variables, const StringSet& stored);

 private:
  // The type that the expression has as a variable.
  const cel::Type* compile(String expression, Purpose purpose, const StringSet& stored);

  Checker& c_;
  bool has_params_;
  bool has_variables_;
  std::vector<cel::Field> fields_;
  cel::Type variables_;
};

void check_match_conditions(Checker& c, List<v1::MatchCondition> conditions, bool has_params, const StringSet& stored);

// Reports an expression that is unset or blank, and returns whether it is neither.
bool require_expression(Checker& c, String expression);

}  // namespace kubelith::admissionregistration
