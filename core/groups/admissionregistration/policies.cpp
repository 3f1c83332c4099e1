// Validating and mutating admission policies, and their bindings.
// Answers to pkg/apis/admissionregistration/validation.
#include "core/groups/admissionregistration/expressions.h"
#include "core/groups/admissionregistration/kinds.h"
#include "core/groups/admissionregistration/matching.h"
#include "core/rules/formats.h"
#include "core/rules/metadata.h"

namespace kubelith::admissionregistration {
namespace {

constexpr size_t kMostAnnotations = 20;
constexpr size_t kLongestAnnotationExpression = size_t{5} << 10;

bool is_api_version(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) return is_dns1035_label(text);
  return (slash == 0 || is_dns1123_subdomain(text.substr(0, slash))) && is_dns1035_label(text.substr(slash + 1));
}
bool is_kind(std::string_view text) { return is_dns1035_label(ascii_lower(text)); }

constexpr Format kApiVersion{is_api_version, "policy-param-kind"_rule, "an apiVersion such as v1 or example.com/v1"};
constexpr Format kKindName{is_kind, "policy-param-kind"_rule,
                           "a kind: use 1 to 63 letters, digits and inner '-', starting with a letter"};

template <class Item>
StringSet texts_of(Checker& c, List<Item> items, String (Item::*field)() const) {
  StringSet texts(c.arena());
  for (const Item item : items) texts.insert((item.*field)());
  return texts;
}

template <class Spec>
void check_policy_spec(Checker& c, Spec spec, Spec previous, bool mutates) {
  c.one_of(spec.failure_policy(), {"Fail", "Ignore"});
  const v1::ParamKind params = spec.param_kind();
  if (params.is_set()) {
    if (c.required(params.api_version())) c.format(params.api_version(), kApiVersion);
    if (c.required(params.kind())) c.format(params.kind(), kKindName);
  }
  if (c.required(spec.match_constraints())) {
    check_match_resources(c, spec.match_constraints(), mutates);
    c.required(spec.match_constraints().resource_rules());
  }
  if (!same(params, previous.param_kind()) || !same(spec.match_conditions(), previous.match_conditions())) {
    check_match_conditions(c, spec.match_conditions(), params.is_set(),
                           texts_of(c, previous.match_conditions(), &v1::MatchCondition::expression));
  }
}

void check_message(Checker& c, String message) {
  const std::string_view text = trim_space(message);
  if (!message.empty() && (text.empty() || text.find_first_of("\r\n") != std::string_view::npos)) {
    c.invalid(message, "policy-message"_rule, "write the message as one line that is not blank, or leave it out");
  }
}

void check_validations(Checker& c, Expressions& expressions, v1::ValidatingAdmissionPolicySpec spec,
                       List<v1::Validation> previous) {
  const StringSet stored = texts_of(c, previous, &v1::Validation::expression);
  const StringSet stored_messages = texts_of(c, previous, &v1::Validation::message_expression);
  // The server takes a variable for stored only if it was the expression of a validation.
  expressions.check_variables(spec.variables(), stored);
  for (const v1::Validation validation : spec.validations()) {
    if (require_expression(c, validation.expression()))
      expressions.check(validation.expression(), Purpose::Condition, stored);
    if (!validation.message_expression().empty()) {
      expressions.check(validation.message_expression(), Purpose::Message, stored_messages);
    }
    check_message(c, validation.message());
    c.one_of(validation.reason(), {"Forbidden", "Invalid", "RequestEntityTooLarge"});
  }
}

void check_audit_annotations(Checker& c, Expressions& expressions, v1::ValidatingAdmissionPolicy policy,
                             List<v1::AuditAnnotation> previous) {
  const List<v1::AuditAnnotation> annotations = policy.spec().audit_annotations();
  if (annotations.size() > kMostAnnotations) {
    c.invalid(annotations, "policy-audit-annotations"_rule, concat("give at most ", kMostAnnotations, " annotations"));
  }
  const StringSet stored = texts_of(c, previous, &v1::AuditAnnotation::value_expression);
  StringSet keys(c.arena());
  for (const v1::AuditAnnotation annotation : annotations) {
    const String key = annotation.key();
    const std::string full_key = concat(policy.metadata().name(), '/', key);
    if (!is_qualified_name(full_key)) {
      c.invalid(key, "policy-audit-key"_rule,
                concat("the policy's name and this key make ", quote(full_key), ", which is not ",
                       kQualifiedName.description));
    }
    if (!keys.insert(key))
      c.duplicate(key, "policy-audit-key"_rule, "an earlier annotation has this key; choose another");

    const String value = annotation.value_expression();
    if (trim_space(value).size() > kLongestAnnotationExpression) {
      c.missing(value, "admission-expression"_rule, concat("shorten this to ", kLongestAnnotationExpression, " bytes"));
    } else if (require_expression(c, value)) {
      expressions.check(value, Purpose::Annotation, stored);
    }
  }
}

void check_mutation(Checker& c, Expressions& expressions, v1::Mutation mutation, const StringSet& stored) {
  const String type = mutation.patch_type();
  if (!c.required(type) || !c.one_of(type, {"ApplyConfiguration", "JSONPatch"})) return;
  const bool is_patch = type == "JSONPatch";
  const View patch = mutation.json_patch();
  const View configuration = mutation.apply_configuration();
  const String expression = is_patch ? mutation.json_patch().expression() : mutation.apply_configuration().expression();
  if (c.required(is_patch ? patch : configuration) && require_expression(c, expression)) {
    expressions.check(expression, is_patch ? Purpose::JsonPatch : Purpose::ApplyConfiguration, stored);
  }
  if (const View other = is_patch ? configuration : patch; other.is_set()) {
    c.invalid(other, "policy-patch-type"_rule, concat("this does not go with the patchType ", type, "; remove it"));
  }
}

void check_param_ref(Checker& c, v1::ParamRef params) {
  c.format(params.name(), kPathSegment);
  check_selector(c, params.selector());
  if (params.name().empty() && !params.selector().is_set()) {
    c.missing(params, "binding-param-ref"_rule, "set name or selector");
  } else if (!params.name().empty() && params.selector().is_set()) {
    c.forbidden(params.name(), "binding-param-ref"_rule, "set name or selector, not both");
    c.forbidden(params.selector(), "binding-param-ref"_rule, "set name or selector, not both");
  }
  if (c.required(params.parameter_not_found_action())) c.one_of(params.parameter_not_found_action(), {"Allow", "Deny"});
}

template <class Binding>
void check_binding(Checker& c, Binding binding, Binding previous, bool mutates) {
  check_admission_metadata(c, binding.metadata(), previous.is_set());
  const auto spec = binding.spec();
  if (c.required(spec.policy_name())) c.format(spec.policy_name(), kDnsSubdomain);
  if (spec.param_ref().is_set()) check_param_ref(c, spec.param_ref());
  check_match_resources(c, spec.match_resources(), mutates);
}

}  // namespace

void check_validating_policy(Checker& c, v1::ValidatingAdmissionPolicy object, v1::ValidatingAdmissionPolicy previous) {
  check_admission_metadata(c, object.metadata(), previous.is_set());
  const auto spec = object.spec();
  check_policy_spec(c, spec, previous.spec(), false);
  if (spec.validations().empty() && spec.audit_annotations().empty()) {
    c.missing(spec.validations(), "policy-empty"_rule, "give at least one validation or audit annotation");
    c.missing(spec.audit_annotations(), "policy-empty"_rule, "give at least one validation or audit annotation");
  }
  Expressions expressions(c, spec.param_kind().is_set(), !spec.variables().empty());
  check_validations(c, expressions, spec, previous.spec().validations());
  check_audit_annotations(c, expressions, object, previous.spec().audit_annotations());
}

void check_mutating_policy(Checker& c, v1::MutatingAdmissionPolicy object, v1::MutatingAdmissionPolicy previous) {
  check_admission_metadata(c, object.metadata(), previous.is_set());
  const auto spec = object.spec();
  check_policy_spec(c, spec, previous.spec(), true);
  if (c.required(spec.reinvocation_policy())) c.one_of(spec.reinvocation_policy(), {"IfNeeded", "Never"});

  Expressions expressions(c, spec.param_kind().is_set(), true);
  expressions.check_variables(spec.variables(), StringSet(c.arena()));
  // The server looks for a stored JSON patch among the apply configurations too.
  StringSet stored(c.arena());
  for (const v1::Mutation old : previous.spec().mutations()) stored.insert(old.apply_configuration().expression());
  c.required(spec.mutations());
  for (const v1::Mutation mutation : spec.mutations()) check_mutation(c, expressions, mutation, stored);
}

void check_validating_binding(Checker& c, v1::ValidatingAdmissionPolicyBinding object,
                              v1::ValidatingAdmissionPolicyBinding previous) {
  check_binding(c, object, previous, false);
  const List<String> actions = object.spec().validation_actions();
  c.required(actions);
  StringSet seen(c.arena());
  for (const String action : actions) {
    c.one_of(action, {"Audit", "Deny", "Warn"}, Unset::IsChecked);
    if (!seen.insert(action)) c.duplicate(action, "binding-actions"_rule, concat(quote(action), " is listed twice"));
  }
  if (seen.contains("Deny") && seen.contains("Warn")) {
    c.invalid(actions, "binding-actions"_rule, "a denial already tells the client why; keep Deny or Warn, not both");
  }
}

void check_mutating_binding(Checker& c, v1::MutatingAdmissionPolicyBinding object,
                            v1::MutatingAdmissionPolicyBinding previous) {
  check_binding(c, object, previous, true);
}

}  // namespace kubelith::admissionregistration
