// What makes a schema structural.
// Answers to pkg/apiserver/schema in k8s.io/apiextensions-apiserver.
#include <algorithm>

#include "core/groups/apiextensions/schema_parts.h"

namespace kubelith::apiextensions {
namespace {

using v1::JSONSchemaProps;

size_t size_of(View collection) { return collection.raw().items().size() + collection.raw().entries().size(); }

// An empty list or map says nothing, unless it is a value in its own right.
bool says_something(JSONSchemaProps schema, View keyword) {
  const bool is_collection = keyword.raw().is(Value::Kind::List) || keyword.raw().is(Value::Kind::Map);
  return keyword.is_set() && (!is_collection || size_of(keyword) > 0 || keyword.slot() == schema.default_().slot());
}

// The server's structural form has no example and no externalDocs, so those never count.
// It keeps these three lists even if they are empty.
bool has_only(JSONSchemaProps schema, std::initializer_list<View> allowed) {
  if (schema.required().is_set() || schema.x_kubernetes_list_map_keys().is_set() ||
      schema.x_kubernetes_validations().is_set())
    return false;
  for (const Value& slot : schema.raw().fields()) {
    if (&slot == schema.example().slot() || &slot == schema.external_docs().slot()) continue;
    const bool is_allowed =
        std::any_of(allowed.begin(), allowed.end(), [&](View view) { return view.slot() == &slot; });
    if (!is_allowed && says_something(schema, View(&slot))) return false;
  }
  return true;
}

// `[{type: integer}, {type: string}]`, the one place where a choice may have a type.
bool is_int_or_string_choice(List<JSONSchemaProps> choices) {
  const auto is_just = [](JSONSchemaProps schema, std::string_view type) {
    const auto additional = schema.additional_properties();
    const bool is_map = additional.record().is_set() || additional.alternative().value();
    return schema.type() == type && !is_map && !schema.properties().is_set() &&
           has_only(schema, {schema.type(), additional});
  };
  return choices.size() == 2 && is_just(choices[0], "integer") && is_just(choices[1], "string");
}

template <class Visit>
void for_each_condition(JSONSchemaProps schema, const Visit& visit) {
  for (const List<JSONSchemaProps> parts : {schema.all_of(), schema.any_of(), schema.one_of()}) {
    for (const JSONSchemaProps part : parts) visit(part);
  }
  if (schema.not_().is_set()) visit(schema.not_());
}

class StructureCheck {
 public:
  StructureCheck(Checker& c, const crd::Schema& compiled) : c_(c), compiled_(compiled) {}

  void visit(JSONSchemaProps schema, bool is_root) {
    if (!schema.is_set()) return;
    check_shape(schema, is_root);
    visit(schema.items().record(), false);
    for (const auto entry : schema.properties()) visit(entry.value, false);
    visit(schema.additional_properties().record(), false);
    const bool starts_with_choice = is_int_or_string_choice(schema.all_of()[0].any_of());
    visit_conditions(schema, is_int_or_string_choice(schema.any_of()), starts_with_choice);
  }

  // Each field that a condition speaks of must be declared beside it. The server checks the root's conditions only.
  void check_declared(JSONSchemaProps condition, JSONSchemaProps declared) {
    for_each_condition(condition, [&](JSONSchemaProps part) { check_fields_declared(part, declared); });
  }

 private:
  void check_fields_declared(JSONSchemaProps condition, JSONSchemaProps declared) {
    check_declared(condition, declared);
    if (const JSONSchemaProps items = condition.items().record();
        items.is_set() && declared.items().record().is_set()) {
      check_fields_declared(items, declared.items().record());
    } else if (items.is_set()) {
      report_undeclared(declared.items(), std::nullopt);
    }
    for (const auto entry : condition.properties()) {
      if (declared.properties().contains(entry.key)) {
        check_fields_declared(entry.value, declared.properties()[entry.key]);
      } else {
        report_undeclared(declared.properties(), entry.key.value());
      }
    }
  }

  // Here and below, `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
  [[gnu::noinline]] void report_undeclared(View keyword, std::optional<std::string_view> name) {
    c_.missing(name ? Path(keyword).key(*name) : Path(keyword), "crd-undeclared-in-condition"_rule,
               "an allOf, anyOf, oneOf or not speaks of this, so declare it here too");
  }

  void visit_conditions(JSONSchemaProps schema, bool skips_any_of, bool first_skips_any_of) {
    check_pattern(schema);
    for (size_t i = 0; i < schema.all_of().size(); ++i)
      visit_condition(schema.all_of()[i], i == 0 && first_skips_any_of);
    for (size_t i = 0; i < schema.any_of().size() && !skips_any_of; ++i) visit_condition(schema.any_of()[i], false);
    for (const JSONSchemaProps part : schema.one_of()) visit_condition(part, false);
    visit_condition(schema.not_(), false);
  }

  void visit_condition(JSONSchemaProps schema, bool skips_any_of) {
    if (!schema.is_set()) return;
    check_only_constrains(schema);
    visit_conditions(schema, skips_any_of, false);
    visit_condition(schema.items().record(), false);
    for (const auto entry : schema.properties()) visit_condition(entry.value, false);
  }

  [[gnu::noinline]] void check_pattern(JSONSchemaProps schema) {
    if (!schema.pattern().is_set()) return;
    if (const std::string_view problem = compiled_.pattern_problem(schema.pattern()); !problem.empty()) {
      c_.invalid(schema.pattern(), "crd-pattern"_rule,
                 concat("this does not compile as a regular expression in Go's syntax: ", quote(problem)));
    }
  }

  [[gnu::noinline]] void check_only_constrains(JSONSchemaProps schema) {
    const auto forbid = [&](View keyword) {
      c_.forbidden(keyword, "crd-keyword-in-condition"_rule,
                   "move this out of the allOf, anyOf, oneOf or not, which may only constrain values");
    };
    for (const View keyword : std::initializer_list<View>{
             schema.type(), schema.default_(), schema.title(), schema.description(), schema.nullable(),
             schema.x_kubernetes_preserve_unknown_fields(), schema.x_kubernetes_embedded_resource(),
             schema.x_kubernetes_int_or_string(), schema.x_kubernetes_list_map_keys(), schema.x_kubernetes_list_type(),
             schema.x_kubernetes_map_type(), schema.x_kubernetes_validations()}) {
      if (says_something(schema, keyword)) forbid(keyword);
    }
    const auto additional = schema.additional_properties();
    if (additional.record().is_set() || additional.alternative().value()) forbid(additional);
    if (schema.properties().contains("metadata")) forbid(schema.properties()["metadata"]);
  }

  [[gnu::noinline]] void check_shape(JSONSchemaProps schema, bool is_root) {
    const bool is_embedded = schema.x_kubernetes_embedded_resource().value();
    const bool is_open = schema.x_kubernetes_preserve_unknown_fields().value();
    const bool is_int_or_string = schema.x_kubernetes_int_or_string().value();

    if (is_embedded) {
      require_type(c_, schema, "object", "crd-embedded-resource"_rule, "x-kubernetes-embedded-resource");
    } else if (!schema.type().is_set() && !is_int_or_string && !is_open) {
      c_.missing(schema.type(), "crd-type-required"_rule,
                 "give a type, or set x-kubernetes-int-or-string or x-kubernetes-preserve-unknown-fields");
    }
    if (is_root && schema.type().is_set())
      require_type(c_, schema, "object", "crd-root-type"_rule, "the root of a schema");
    if (schema.type() == "array" && !schema.items().record().is_set()) {
      c_.missing(schema.items(), "crd-items-required"_rule, "give the schema of this array's items");
    }
    if ((is_root || is_embedded) && schema.additional_properties().is_set()) {
      c_.forbidden(schema.additional_properties(), "crd-resource-map"_rule,
                   "a resource cannot be a map; use properties, or x-kubernetes-preserve-unknown-fields");
    }
    for (const Bool extension :
         {schema.x_kubernetes_preserve_unknown_fields(), schema.x_kubernetes_embedded_resource()}) {
      if (is_int_or_string && extension.value())
        c_.invalid(extension, "crd-int-or-string"_rule, "remove this, or x-kubernetes-int-or-string");
    }
    if (is_embedded && !is_open && schema.properties().empty()) {
      c_.missing(schema.properties(), "crd-embedded-resource"_rule,
                 "give an embedded resource properties, or set x-kubernetes-preserve-unknown-fields");
    }
    if (is_root || is_embedded) check_resource_members(schema, is_root);
  }

  void check_resource_members(JSONSchemaProps schema, bool is_root) {
    for (const std::string_view name : {"apiVersion", "kind", "metadata"}) {
      const JSONSchemaProps member = schema.properties()[name];
      const std::string_view wanted = name == "metadata" ? "object" : "string";
      if (member.is_set() && member.type() != wanted) {
        c_.invalid(member.type(), "crd-resource-member-type"_rule,
                   concat("a resource's ", name, " must have type: ", wanted));
      }
    }
    const JSONSchemaProps metadata = schema.properties()["metadata"];
    if (!is_root || !metadata.is_set()) return;
    const size_t names =
        size_t{metadata.properties().contains("name")} + size_t{metadata.properties().contains("generateName")};
    if (names != metadata.properties().size() ||
        !has_only(metadata, {metadata.type(), metadata.default_(), metadata.properties()})) {
      c_.forbidden(metadata, "crd-root-metadata"_rule,
                   "the server defines metadata; keep only its type, and the properties name and generateName");
    }
  }

  Checker& c_;
  const crd::Schema& compiled_;
};

[[gnu::noinline]] View own_unsupported_keyword(JSONSchemaProps schema) {
  for (const View keyword : std::initializer_list<View>{schema.id(), schema.schema(), schema.pattern_properties(),
                                                        schema.dependencies(), schema.definitions()}) {
    if (says_something(schema, keyword)) return keyword;
  }
  if (!schema.ref().empty()) return schema.ref();
  if (schema.additional_items().is_set()) return schema.additional_items();
  if (!schema.items().alternative().empty()) return schema.items();
  const Bool is_open = schema.x_kubernetes_preserve_unknown_fields();
  return is_open.is_set() && !is_open.value() ? View(is_open) : View();
}

}  // namespace

View find_unsupported_keyword(JSONSchemaProps schema) {
  View found;
  for_each_schema(schema, [&](JSONSchemaProps part) {
    if (!found.is_set()) found = own_unsupported_keyword(part);
  });
  return found;
}

void check_structural(Checker& c, const crd::Schema& schema) {
  const JSONSchemaProps root = schema.root().source;
  StructureCheck check(c, schema);
  check.visit(root, true);
  check.check_declared(root, root);
}

void require_type(Checker& c, JSONSchemaProps schema, std::string_view wanted, Rule rule, std::string_view because) {
  if (schema.type() == wanted) return;
  c.report(schema.type(), schema.type().is_set() ? Reason::Invalid : Reason::Required, rule,
           concat(because, " needs type: ", wanted));
}

}  // namespace kubelith::apiextensions
