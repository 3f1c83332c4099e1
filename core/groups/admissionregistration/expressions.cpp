// Answers to pkg/admission/plugin/cel in k8s.io/apiserver.
#include "core/groups/admissionregistration/expressions.h"

#include "core/rules/formats.h"

namespace kubelith::admissionregistration {
namespace {

bool is_variable_name(std::string_view name) { return is_c_identifier(name) && !cel::is_reserved_word(name); }
constexpr Format kVariableName{
    is_variable_name, "policy-variable-name"_rule,
    "a CEL name: use letters, digits and '_', not starting with a digit, and no reserved word"};

}  // namespace

bool require_expression(Checker& c, String expression) {
  if (!trim_space(expression).empty()) return true;
  c.missing(expression, "admission-expression"_rule, "give a CEL expression");
  return false;
}

Expressions::Expressions(Checker& c, bool has_params, bool has_variables)
    : c_(c), has_params_(has_params), has_variables_(has_variables), variables_(variables_type({})) {}

const cel::Type* Expressions::compile(String expression, Purpose purpose, const StringSet& stored) {
  const ExpressionScope scope{c_.release(), stored.contains(expression), has_params_,
                              has_variables_ ? &variables_ : nullptr};
  const cel::Program program = compile_expression(expression, purpose, scope);
  const cel::CompileError* error = program.error();
  const char* wanted = error == nullptr || error->is_late ? wanted_instead(program.result_type(), purpose) : nullptr;
  if (wanted != nullptr) {
    const bool is_dyn = program.result_type().kind == cel::Kind::Dyn;
    c_.invalid(expression, "admission-expression-type"_rule,
               concat("this must yield ", wanted, ", but its type is ", cel::describe(program.result_type()),
                      is_dyn ? ", which is known only at run time; compare it or convert it" : ""));
  } else if (error != nullptr) {
    c_.report(expression, error->is_late ? Reason::Internal : Reason::Invalid, "admission-expression"_rule,
              concat("this does not compile: ", error->to_string()));
  } else if (purpose == Purpose::Variable) {
    return variable_type(c_.arena(), program.result_type());
  }
  return &cel::kDyn;
}

// Each variable sees those before it. A name may be used again, and then has the later type.
void Expressions::check_variables(List<v1::Variable> variables, const StringSet& stored) {
  StringSet names(c_.arena());
  for (const v1::Variable variable : variables) {
    if (trim_space(variable.name()).empty()) {
      c_.missing(variable.name(), "policy-variable-name"_rule, "give the variable a name");
    } else {
      c_.format(variable.name(), kVariableName);
    }
    if (!require_expression(c_, variable.expression())) continue;
    const cel::Type* type = compile(variable.expression(), Purpose::Variable, stored);
    if (names.insert(variable.name())) fields_.push_back({variable.name(), type});
    fields_[names.position(variable.name())].type = type;
    variables_.set_fields(c_.arena(), fields_);
  }
}

void check_match_conditions(Checker& c, List<v1::MatchCondition> conditions, bool has_params, const StringSet& stored) {
  c.max_items(conditions, 64);
  Expressions expressions(c, has_params, false);
  StringSet names(c.arena());
  for (const v1::MatchCondition condition : conditions) {
    if (require_expression(c, condition.expression()))
      expressions.check(condition.expression(), Purpose::Condition, stored);
    if (!c.required(condition.name())) continue;
    c.format(condition.name(), kQualifiedName);
    if (!names.insert(condition.name())) {
      c.duplicate(condition.name(), "match-condition-name"_rule, "an earlier condition has this name; choose another");
    }
  }
}

}  // namespace kubelith::admissionregistration
