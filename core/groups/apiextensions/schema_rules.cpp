// The CEL rules of a CRD's schema: their form, and their cost.
// Answers to pkg/apis/apiextensions/validation in k8s.io/apiextensions-apiserver.
#include <algorithm>

#include "core/crd/cel_types.h"
#include "core/crd/field_path.h"
#include "core/groups/apiextensions/schema_parts.h"

namespace kubelith::apiextensions {
namespace {

using v1::JSONSchemaProps;
using v1::ValidationRule;

constexpr uint64_t kRuleCostLimit = 10'000'000;
constexpr uint64_t kSchemaCostLimit = 100'000'000;
constexpr size_t kMostBlamedRules = 4;
constexpr std::string_view kCostAdvice =
    "; simplify, or set maxItems, maxProperties and maxLength on what is read and on the lists and maps around it";

bool has_line_break(std::string_view text) { return text.find_first_of("\n\r") != std::string_view::npos; }
bool is_blank(String text) { return !text.empty() && trim_space(text).empty(); }

std::string describe_cost(uint64_t cost, uint64_t limit) {
  return concat(cost == UINT64_MAX ? "has no bound" : concat("is ", cost), ", and the limit is ", limit, kCostAdvice);
}

void check_rule_and_message(Checker& c, ValidationRule rule) {
  const std::string_view condition = trim_space(rule.rule());
  if (condition.empty()) {
    c.missing(rule.rule(), "crd-rule-required"_rule, "give a CEL expression");
  } else if (is_blank(rule.message()) || has_line_break(trim_space(rule.message()))) {
    c.invalid(rule.message(), "crd-rule-message"_rule, "write the message as one line of text");
  } else if (has_line_break(condition) && rule.message().empty()) {
    c.missing(rule.message(), "crd-rule-message"_rule, "a rule of several lines needs a message");
  }
}

}  // namespace

void check_rule_texts(Checker& c, JSONSchemaProps schema) {
  std::optional<bool> follows_paths;
  for (const ValidationRule rule : schema.x_kubernetes_validations()) {
    check_rule_and_message(c, rule);
    if (is_blank(rule.message_expression())) {
      c.missing(rule.message_expression(), "crd-rule-message"_rule, "give a CEL expression, or remove this");
    }
    c.one_of(rule.reason(), {"FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"});

    const String path = rule.field_path();
    if (is_blank(path) || has_line_break(path)) {
      c.invalid(path, "crd-rule-field-path"_rule, "write the path on one line, as in .spec.name");
    } else if (const std::string problem = crd::resolve_field_path(path, schema, crd::Brackets::Allowed).problem;
               !problem.empty()) {
      if (!follows_paths) follows_paths = !find_unsupported_keyword(schema).is_set();
      if (*follows_paths) c.invalid(path, "crd-rule-field-path"_rule, problem);
    }
  }
}

void RuleAudit::check_node(const crd::Node& node, std::optional<uint64_t> occurrences, bool is_unpaired) {
  if (node.cel_type == nullptr) {
    return c_.report(node.source.x_kubernetes_validations(), Reason::Internal, "crd-rule-untyped"_rule,
                     "CEL has no type for this value; give a type to it, and to its items or values");
  }
  // With no stated bound, as many values as fit in a request, with commas between them.
  const uint64_t times = occurrences.value_or(crd::kMaxRequestBytes / (node.cel_type->min_serialized_size + 1));
  for (const crd::CompiledRule& rule : node.rules) {
    const ValidationRule source = rule.source;
    const bool compiles = check_compiles(source.rule(), rule.condition, demands_.stored_rules);
    if (compiles) {
      charge(source.rule(), saturating_product(rule.condition.program.max_cost(), times));
      if (rule.message &&
          check_compiles(source.message_expression(), *rule.message, demands_.stored_message_expressions)) {
        charge(source.message_expression(), rule.message->program.max_cost());
      }
    }
    if (!compiles || !rule.uses_old_self) {
      if (!source.optional_old_self().is_set()) continue;
      c_.invalid(source.optional_old_self(), "crd-rule-optional-old-self"_rule,
                 "this needs a rule that compiles and uses oldSelf");
    } else if (is_unpaired) {
      c_.invalid(source.rule(), "crd-rule-old-self"_rule,
                 "oldSelf has no value inside a list whose items cannot be paired with their previous ones; give the "
                 "list x-kubernetes-list-type: map, or move the rule to the list");
    }
  }
}

bool RuleAudit::check_compiles(String text, const crd::Expression& expression, const StringSet* stored) {
  if (!expression.problem.empty()) {
    c_.invalid(text, "crd-rule-compile"_rule, concat("this does not compile: ", expression.problem));
    return false;
  }
  if (expression.problem_if_new.empty() || (stored != nullptr && stored->contains(text))) return true;
  c_.invalid(text, "crd-rule-compile"_rule,
             concat("this compiles as a new expression only from Kubernetes 1.", c_.release() + 1, ": ",
                    expression.problem_if_new));
  return false;
}

void RuleAudit::charge(String expression, uint64_t cost) {
  if (demands_.cost_of_each_rule && cost > kRuleCostLimit) {
    c_.forbidden(expression, "crd-rule-cost"_rule, concat("the estimated cost ", describe_cost(cost, kRuleCostLimit)));
  }
  total_ += std::min(cost, UINT64_MAX - total_);
  if (cost >= kSchemaCostLimit / 100) large_expenses_.push_back({expression, cost});
}

void RuleAudit::check_total(JSONSchemaProps root) {
  if (!demands_.cost_of_all_rules || total_ <= kSchemaCostLimit) return;
  std::stable_sort(large_expenses_.begin(), large_expenses_.end(),
                   [](const Expense& a, const Expense& b) { return a.cost > b.cost; });
  for (size_t i = 0; i < std::min(large_expenses_.size(), kMostBlamedRules); ++i) {
    c_.forbidden(large_expenses_[i].expression, "crd-schema-cost"_rule,
                 "this is among the costliest rules of a schema whose rules cost too much in all");
  }
  c_.forbidden(root, "crd-schema-cost"_rule,
               concat("the estimated cost of all rules ", describe_cost(total_, kSchemaCostLimit)));
}

}  // namespace kubelith::apiextensions
