#include "core/groups/admissionregistration/expressions.h"

#include "core/cel/libraries/admission.h"
#include "core/rules/formats.h"

namespace kubelith::admissionregistration {
namespace {

using cel::Field;
using cel::Kind;
using cel::kString;
using cel::kTimestamp;
using cel::Type;

constexpr Type object(std::string_view name, std::span<const Field> fields) {
  return {.kind = Kind::Object, .name = name, .fields = fields, .has_plain_names = true};
}

constexpr Type kStrings = cel::list_of(kString);
constexpr Type kLabels = cel::map_of(kString, kString);
constexpr Type kExtra = cel::map_of(kString, kStrings);

constexpr Field kKindFields[] = {{"group", &kString}, {"version", &kString}, {"kind", &kString}};
constexpr Type kKind = object("kubernetes.GroupVersionKind", kKindFields);
constexpr Field kResourceFields[] = {{"group", &kString}, {"version", &kString}, {"resource", &kString}};
constexpr Type kResource = object("kubernetes.GroupVersionResource", kResourceFields);
constexpr Field kUserFields[] = {{"username", &kString}, {"uid", &kString}, {"groups", &kStrings}, {"extra", &kExtra}};
constexpr Type kUser = object("kubernetes.UserInfo", kUserFields);
constexpr Field kRequestFields[] = {
    {"kind", &kKind},        {"resource", &kResource},        {"subResource", &kString},
    {"requestKind", &kKind}, {"requestResource", &kResource}, {"requestSubResource", &kString},
    {"name", &kString},      {"namespace", &kString},         {"operation", &kString},
    {"userInfo", &kUser},    {"dryRun", &cel::kBool},         {"options", &cel::kDyn}};
constexpr Type kRequest = object("kubernetes.AdmissionRequest", kRequestFields);

constexpr Field kMetadataFields[] = {{"name", &kString},
                                     {"generateName", &kString},
                                     {"namespace", &kString},
                                     {"labels", &kLabels},
                                     {"annotations", &kLabels},
                                     {"UID", &kString},
                                     {"creationTimestamp", &kTimestamp},
                                     {"deletionGracePeriodSeconds", &cel::kInt},
                                     {"deletionTimestamp", &kTimestamp},
                                     {"generation", &cel::kInt},
                                     {"resourceVersion", &kString},
                                     {"finalizers", &kStrings}};
constexpr Type kMetadata = object("kubernetes.NamespaceMetadata", kMetadataFields);
constexpr Field kSpecFields[] = {{"finalizers", &kStrings}};
constexpr Type kSpec = object("kubernetes.NamespaceSpec", kSpecFields);
constexpr Field kConditionFields[] = {{"type", &kString},
                                      {"status", &kString},
                                      {"reason", &kString},
                                      {"message", &kString},
                                      {"lastTransitionTime", &kTimestamp}};
constexpr Type kCondition = object("kubernetes.NamespaceCondition", kConditionFields);
constexpr Type kConditions = cel::list_of(kCondition);
constexpr Field kStatusFields[] = {{"conditions", &kConditions}, {"phase", &kString}};
constexpr Type kStatus = object("kubernetes.NamespaceStatus", kStatusFields);
constexpr Field kNamespaceFields[] = {{"metadata", &kMetadata}, {"spec", &kSpec}, {"status", &kStatus}};
constexpr Type kNamespace = object("kubernetes.Namespace", kNamespaceFields);

constexpr Type kObject{.kind = Kind::Object, .name = "Object", .is_open = true, .is_constructible = true};
constexpr Field kPatchFields[] = {{"op", &kString}, {"path", &kString}, {"from", &kString}, {"value", &cel::kDyn}};
constexpr Type kPatch{.kind = Kind::Object, .name = "JSONPatch", .fields = kPatchFields, .is_constructible = true};
constexpr const Type* kMutationTypes[] = {&kObject, &kPatch};

// What the expression ought to yield, if `result` is not that.
const char* wanted_instead(const Type& result, Purpose purpose) {
  switch (purpose) {
    case Purpose::Condition: return result.kind == Kind::Bool ? nullptr : "a bool";
    case Purpose::Message: return result.kind == Kind::String ? nullptr : "a string";
    case Purpose::Annotation:
      return result.kind == Kind::String || result.kind == Kind::Null ? nullptr : "a string or null";
    case Purpose::ApplyConfiguration: return result.name == kObject.name ? nullptr : "an Object{...}";
    case Purpose::JsonPatch:
      return result.kind == Kind::List && result.element == &kPatch ? nullptr : "a list of JSONPatch{...}";
    default: return nullptr;
  }
}

// A variable keeps scalars, lists and maps; anything else in its type becomes dyn.
const Type* variable_type(Arena& arena, const Type& result) {
  if (result.kind > Kind::Map) return &cel::kDyn;
  Type type{.kind = result.kind};
  if (result.key != nullptr) type.key = variable_type(arena, *result.key);
  if (result.element != nullptr) type.element = variable_type(arena, *result.element);
  return type.store(arena);
}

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
    : c_(c), has_params_(has_params), has_variables_(has_variables), variables_(object("kubernetes.variables", {})) {}

const Type* Expressions::compile(String expression, Purpose purpose, const StringSet& stored) {
  std::vector<cel::Variable> variables = {
      {"object", &cel::kDyn}, {"oldObject", &cel::kDyn}, {"request", &kRequest}, {"namespaceObject", &kNamespace}};
  if (has_params_) variables.push_back({"params", &cel::kDyn});
  if (has_variables_) variables.push_back({"variables", &variables_});
  if (purpose != Purpose::Message) {
    variables.push_back({"authorizer", &cel::kAuthorizer});
    variables.push_back({"authorizer.requestResource", &cel::kResourceCheck});
  }
  cel::Environment environment{
      .release = c_.release(), .is_stored = stored.contains(expression), .variables = variables};
  if (purpose == Purpose::ApplyConfiguration || purpose == Purpose::JsonPatch) {
    environment.named_types = kMutationTypes;
    environment.has_json_patch = true;
  }

  const cel::Program program = cel::Program::compile(expression, environment);
  const cel::CompileError* error = program.error();
  const char* wanted = error == nullptr || error->is_late ? wanted_instead(program.result_type(), purpose) : nullptr;
  if (wanted != nullptr) {
    const bool is_dyn = program.result_type().kind == Kind::Dyn;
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
    const Type* type = compile(variable.expression(), Purpose::Variable, stored);
    if (names.insert(variable.name())) fields_.push_back({variable.name(), type});
    fields_[names.position(variable.name())].type = type;
    variables_.fields = fields_;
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
