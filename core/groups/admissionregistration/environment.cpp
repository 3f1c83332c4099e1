#include "core/groups/admissionregistration/environment.h"

#include "core/cel/libraries/admission.h"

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

}  // namespace

cel::Program compile_expression(std::string_view expression, Purpose purpose, const ExpressionScope& scope) {
  // What is not declared keeps its place, under a name that no expression can write.
  const auto name_if = [](bool is_declared, std::string_view name) { return is_declared ? name : "?"; };
  const bool has_authorizer = purpose != Purpose::Message;
  const cel::Variable variables[kSlotCount] = {
      {"object", &cel::kDyn},
      {"oldObject", &cel::kDyn},
      {"request", &kRequest},
      {"namespaceObject", &kNamespace},
      {name_if(scope.has_params, "params"), &cel::kDyn},
      {name_if(scope.variables != nullptr, "variables"), scope.variables != nullptr ? scope.variables : &cel::kDyn},
      {name_if(has_authorizer, "authorizer"), &cel::kAuthorizer},
      {name_if(has_authorizer, "authorizer.requestResource"), &cel::kResourceCheck}};
  cel::Environment environment{.release = scope.release, .is_stored = scope.is_stored, .variables = variables};
  if (purpose == Purpose::ApplyConfiguration || purpose == Purpose::JsonPatch) {
    environment.named_types = kMutationTypes;
    environment.has_json_patch = true;
  }
  return cel::Program::compile(expression, environment);
}

Type variables_type(std::span<const Field> fields) { return object("kubernetes.variables", fields); }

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

const Type* variable_type(Arena& arena, const Type& result) {
  if (result.kind > Kind::Map) return &cel::kDyn;
  Type type{.kind = result.kind};
  if (result.key != nullptr) type.key = variable_type(arena, *result.key);
  if (result.element != nullptr) type.element = variable_type(arena, *result.element);
  return type.store(arena);
}

}  // namespace kubelith::admissionregistration
