// The expressions of one policy or webhook, compiled. Threads share them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/admission/policy/matching.h"
#include "core/groups/admissionregistration/environment.h"

namespace kubelith::admission {

using admissionregistration::Purpose;

struct Expression {
  String source;  // in the stored object
  cel::Program program;
  std::string problem;  // why it cannot run, if it cannot
};

class Script {
 public:
  // A webhook has no name `variables`.
  Script(Release release, bool has_params, std::optional<List<registration::Variable>> variables,
         List<registration::MatchCondition> conditions);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  // Only while the owner is being compiled.
  Expression compile(String source, Purpose purpose) const;

  const std::vector<Expression>& conditions() const { return conditions_; }
  const std::vector<Expression>& variables() const { return variables_; }
  std::string_view variable_name(size_t position) const { return fields_[position].name; }
  std::optional<size_t> variable_position(std::string_view name) const;

 private:
  void add_variable(registration::Variable variable);

  Arena arena_;
  admissionregistration::ExpressionScope scope_;
  cel::Type variables_type_;
  std::vector<cel::Field> fields_;
  std::vector<Expression> variables_;
  std::map<std::string_view, size_t> positions_;
  std::vector<Expression> conditions_;
};

// "policies.yaml:12", for a view into the item's object; empty if the item is from no file.
std::string place_of(const store::Item& item, View view);

}  // namespace kubelith::admission
