#include "core/admission/policy/script.h"

#include "core/admission/policy/slots.h"

namespace kubelith::admission {

Script::Script(Release release, bool has_params, std::optional<List<registration::Variable>> variables,
               List<registration::MatchCondition> conditions)
    : scope_{release, true, has_params, variables ? &variables_type_ : nullptr},
      variables_type_(admissionregistration::variables_type({})) {
  if (variables) {
    // Programs point at these fields.
    fields_.reserve(variables->size());
    for (const registration::Variable variable : *variables) add_variable(variable);
  }
  for (const registration::MatchCondition condition : conditions) {
    conditions_.push_back(compile(condition.expression(), Purpose::Condition));
  }
}

// Of two variables with one name, every expression gets the later.
void Script::add_variable(registration::Variable variable) {
  Expression expression = compile(variable.expression(), Purpose::Variable);
  const cel::Type* type = expression.problem.empty()
                              ? admissionregistration::variable_type(arena_, expression.program.result_type())
                              : &cel::kDyn;
  const auto [entry, is_new] = positions_.try_emplace(variable.name(), fields_.size());
  if (is_new) {
    fields_.emplace_back();
    variables_.emplace_back();
  }
  fields_[entry->second] = {variable.name(), type};
  variables_[entry->second] = std::move(expression);
  variables_type_.set_fields(arena_, fields_);
}

Expression Script::compile(String source, Purpose purpose) const {
  Expression expression{source, admissionregistration::compile_expression(source, purpose, scope_), ""};
  if (const cel::CompileError* error = expression.program.error()) {
    expression.problem = concat("it does not compile: ", error->to_string());
  } else if (const char* wanted = admissionregistration::wanted_instead(expression.program.result_type(), purpose)) {
    expression.problem = concat("it must yield ", wanted, ", not ", cel::describe(expression.program.result_type()));
  }
  return expression;
}

std::optional<size_t> Script::variable_position(std::string_view name) const {
  const auto found = positions_.find(name);
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

std::string place_of(const store::Item& item, View view) {
  if (item.origin().empty()) return "";
  const std::vector<Step> steps = steps_to(*item.object().slot(), view.slot());
  return concat(item.origin(), ':', locate(item.document(), item.written(), steps, false).line);
}

}  // namespace kubelith::admission
