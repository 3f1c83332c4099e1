#include "core/crd/schema.h"

#include <algorithm>

#include "core/base/formats.h"
#include "core/base/text.h"
#include "core/crd/cel_types.h"
#include "core/crd/field_path.h"
#include "core/schema/changes.h"

namespace kubelith::crd {
namespace {

using apiextensions::v1::JSONSchemaProps;
using apiextensions::v1::ValidationRule;

// A few bytes, such as \pL{1000}, can compile to a million instructions.
constexpr size_t kMaxPatternInstructions = 2'000'000;
// Within these, matching a default in advance adds little to loading, whatever the schema.
constexpr size_t kLongestMatchedDefault = 64;
constexpr size_t kLargestEagerPattern = 100;
constexpr size_t kOldSelf = 1;  // among a rule's variables

uint8_t type_bit(std::string_view name) {
  if (name.empty()) return 0;
  if (name == "string") return kString;
  if (name == "object") return kObject;
  if (name == "array") return kArray;
  if (name == "integer") return kInteger;
  if (name == "boolean") return kBoolean;
  return name == "number" ? kNumber : kNoSuchType;
}

SizeRange size_range(Int least, Int most) { return {least.value(), most.is_set() ? most.value() : INT64_MAX}; }

std::optional<Bound> bound(Double limit, Bool is_exclusive) {
  return limit.is_set() ? std::optional(Bound{limit.value(), is_exclusive.value()}) : std::nullopt;
}

Reason reason_named(std::string_view name) {
  for (const Reason reason : {Reason::Required, Reason::Forbidden, Reason::Duplicate}) {
    if (name == name_of(reason)) return reason;
  }
  return Reason::Invalid;
}

const cel::Type* field_type(const cel::Type* object, std::string_view name) {
  if (object == nullptr) return nullptr;
  const auto found = std::find_if(object->fields.begin(), object->fields.end(),
                                  [&](const cel::Field& field) { return field.name == name; });
  return found != object->fields.end() ? found->type : nullptr;
}

// With `environment.is_stored` off, an expression that only a stored CRD may have is still compiled.
Expression compile(std::string_view text, cel::Environment environment, const cel::Type& wanted) {
  Expression result{cel::Program::compile(text, environment)};
  if (result.program.error() != nullptr && !environment.is_stored) {
    result.problem_if_new = result.program.error()->to_string();
    environment.is_stored = true;
    result.program = cel::Program::compile(text, environment);
  }
  if (result.program.error() != nullptr) {
    result.problem = result.program.error()->to_string();
  } else if (result.program.result_type().kind != wanted.kind) {
    result.problem =
        concat("it gives ", cel::describe(result.program.result_type()), ", and must give ", cel::describe(wanted));
  }
  return result;
}

}  // namespace

bool is_known_format(JSONSchemaProps schema, Release release) {
  const std::string_view format = schema.format();
  if (has_change(release, Change::TypedFormats)) {
    if (schema.type() == "integer") return format == "int32" || format == "int64";
    if (schema.type() == "number") return format == "float" || format == "double";
    if (schema.type().is_set() && schema.type() != "string") return false;
  }
  return find_format(format, release) != nullptr;
}

Schema::Schema(JSONSchemaProps source, Release release, Purpose purpose) : release_(release), purpose_(purpose) {
  root_ = add_node(source);
  if (!has_rules_) return;
  // Children come after their parent.
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    node->cel_type = make_cel_type(arena_, *node, &*node == root_ || node->is_embedded_resource, release_);
  }
  add_rules(*root_, nullptr, false);
}

std::string_view Schema::pattern_problem(std::string_view pattern) const {
  const auto found = patterns_.find(pattern);
  return found != patterns_.end() ? found->second.problem : std::string_view();
}

Node* Schema::add_node(JSONSchemaProps source) {
  if (!source.is_set()) return nullptr;
  Node& node = nodes_.emplace_back();
  node.source = source;
  read_keywords(node);
  add_children(node);
  return &node;
}

void Schema::add_children(Node& node) {
  const JSONSchemaProps source = node.source;
  const auto add_part = [&](JSONSchemaProps part) {
    const Node* child = add_node(part);
    if (child != nullptr) node.features_below |= child->features;
    return child;
  };
  node.properties.reserve(source.properties().size());
  for (const auto entry : source.properties()) {
    node.properties.push_back({entry.key, add_part(entry.value)});
    if (entry.value.default_().is_set()) node.defaulted_properties.push_back(node.properties.back());
  }
  node.sort_properties();
  node.additional = add_part(source.additional_properties().record());
  node.items = add_part(source.items().record());
  node.features |= node.features_below;

  for (const JSONSchemaProps part : source.all_of()) node.all_of.push_back(add_node(part));
  for (const JSONSchemaProps part : source.any_of()) node.any_of.push_back(add_node(part));
  for (const JSONSchemaProps part : source.one_of()) node.one_of.push_back(add_node(part));
  node.negation = add_node(source.not_());
  node.has_alternatives =
      !node.all_of.empty() || !node.any_of.empty() || !node.one_of.empty() || node.negation != nullptr;
}

// Here and below, `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
[[gnu::noinline]] void Schema::read_keywords(Node& node) {
  const JSONSchemaProps source = node.source;
  node.is_int_or_string = source.x_kubernetes_int_or_string().value();
  node.types = node.is_int_or_string && purpose_ == Purpose::Objects ? kInteger | kString : type_bit(source.type());
  node.nullable = source.nullable().value();
  read_format(node);
  if (source.pattern().is_set()) node.pattern = compile_pattern(source.pattern());
  node.length = size_range(source.min_length(), source.max_length());
  node.item_count = size_range(source.min_items(), source.max_items());
  node.member_count = size_range(source.min_properties(), source.max_properties());
  node.minimums_have_reasons = has_change(release_, Change::SchemaMinimumsHaveReasons);
  node.minimum = bound(source.minimum(), source.exclusive_minimum());
  node.maximum = bound(source.maximum(), source.exclusive_maximum());
  if (source.multiple_of().is_set()) node.multiple_of = source.multiple_of().value();
  node.allowed_values = source.enum_().raw().items();
  node.required = source.required().raw().items();
  if (const auto additional = source.additional_properties(); additional.is_set()) {
    node.allows_additional = additional.record().is_set() || additional.alternative().value();
  }

  node.default_value = source.default_().raw();
  if (node.pattern != nullptr && purpose_ == Purpose::Objects && node.default_value.is(Value::Kind::String)) {
    const std::string_view text = node.default_value.as_string();
    if (text.size() <= kLongestMatchedDefault && node.pattern->size() <= kLargestEagerPattern &&
        node.pattern->search(text))
      node.matching_text = text;
  }
  node.preserves_unknown_fields = source.x_kubernetes_preserve_unknown_fields().value();
  node.is_embedded_resource = source.x_kubernetes_embedded_resource().value();
  if (source.x_kubernetes_list_type() == "set") node.list_type = cel::ListSemantics::Set;
  if (source.x_kubernetes_list_type() == "map") {
    node.list_type = cel::ListSemantics::Map;
    for (const String key : source.x_kubernetes_list_map_keys()) node.list_map_keys.push_back(key);
    std::sort(node.list_map_keys.begin(), node.list_map_keys.end());
  }
  if (node.is_embedded_resource) node.features |= kEmbeddedResources;
  if (node.list_type != cel::ListSemantics::Atomic) node.features |= kKeyedLists;
  if (!source.x_kubernetes_validations().empty()) {
    node.features |= kRules;
    node.has_own_rules = true;
    has_rules_ = true;
  }
}

const Pattern* Schema::compile_pattern(std::string_view text) {
  const auto [entry, is_new] = patterns_.try_emplace(text);
  PatternOrProblem& compiled = entry->second;
  if (is_new && pattern_instructions_ > kMaxPatternInstructions) {
    compiled.problem = "the schema's patterns are too large together";
  } else if (is_new) {
    compiled.pattern = Pattern::compile(text, release_, &compiled.problem);
    if (compiled.pattern) pattern_instructions_ += compiled.pattern->size();
    if (Pattern::is_too_large(compiled.problem)) pattern_instructions_ += kMaxPatternInstructions + 1;
  }
  return compiled.pattern ? &*compiled.pattern : nullptr;
}

void Schema::read_format(Node& node) const {
  const bool has_typed_formats = has_change(release_, Change::TypedFormats);
  node.limits_width = has_typed_formats && (node.types == kInteger || node.types == kNumber);
  const String name = node.source.format();
  if (!name.is_set()) return;
  if (purpose_ == Purpose::Objects) {
    // An int-or-string has no one type for a format to suit, and is taken as a string.
    const bool is_known =
        node.is_int_or_string ? find_format(name, release_) != nullptr : is_known_format(node.source, release_);
    if (!is_known) return;
  }
  node.format = name;
  // A new format holds for defaults one release before it does for objects.
  if (const StringFormat* format = find_format(name, release_ + (purpose_ == Purpose::Definition ? 1 : 0))) {
    node.matches_format = format->matches;
    node.format_expectation = format->expectation;
  }
}

// Under a rule, a node has the type that the rule sees for it, which differs from its own in a resource's metadata.
void Schema::add_rules(const Node& node, const cel::Type* inherited, bool is_under_rule) {
  if (!node.has(kRules)) return;
  const cel::Type* type = inherited != nullptr ? inherited : node.cel_type;
  if (node.has_own_rules) {
    // The schema owns its nodes, and is not yet shared.
    compile_rules(const_cast<Node&>(node), type);
    is_under_rule = true;
  }
  const bool is_resource = &node == root_ || node.is_embedded_resource;
  for (const Property& property : node.properties) {
    const bool may_differ = type != node.cel_type || (is_resource && is_resource_member(property.name));
    add_rules(*property.schema, is_under_rule && may_differ ? field_type(type, property.name) : nullptr, is_under_rule);
  }
  if (node.additional != nullptr) add_rules(*node.additional, nullptr, is_under_rule);
  if (node.items != nullptr) add_rules(*node.items, nullptr, is_under_rule);
}

[[gnu::noinline]] void Schema::compile_rules(Node& node, const cel::Type* type) {
  node.cel_type = type;
  if (type == nullptr) return;
  const cel::Type* optional_type = cel::optional_of(*type).store(arena_);
  std::vector<CompiledRule>& rules = rules_.emplace_back();
  for (const ValidationRule source : node.source.x_kubernetes_validations()) {
    const cel::Variable variables[] = {{"self", type},
                                       {"oldSelf", source.optional_old_self().value() ? optional_type : type}};
    const cel::Environment environment{
        .release = release_, .is_stored = purpose_ == Purpose::Objects, .variables = variables, .size_root = type};

    CompiledRule& rule = rules.emplace_back();
    rule.source = source;
    rule.has_optional_old_self = source.optional_old_self().value();
    rule.reason = reason_named(source.reason());
    rule.field_path = resolve_field_path(source.field_path(), node.source, Brackets::Allowed).text;
    rule.condition = compile(source.rule(), environment, cel::kBool);
    if (!rule.condition.problem.empty()) continue;
    rule.uses_old_self = rule.condition.program.references(kOldSelf);
    if (source.message_expression().is_set())
      rule.message = compile(source.message_expression(), environment, cel::kString);
  }
  node.rules = rules;
}

}  // namespace kubelith::crd
