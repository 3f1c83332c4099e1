// Answers to pkg/apis/apiextensions/validation in k8s.io/apiextensions-apiserver.
#include "core/groups/apiextensions/schemas.h"

#include <algorithm>

#include "core/groups/apiextensions/schema_parts.h"

namespace kubelith::apiextensions {
namespace {

using v1::JSONSchemaProps;

// The schemas under keywords that give the value itself no members: conditions, and what the server does not support.
template <class Visit>
void for_each_side_schema(JSONSchemaProps schema, const Visit& visit) {
  for (const List<JSONSchemaProps> parts :
       {schema.all_of(), schema.any_of(), schema.one_of(), schema.items().alternative()}) {
    for (const JSONSchemaProps part : parts) visit(part);
  }
  visit(schema.not_());
  for (const auto entry : schema.definitions()) visit(entry.value);
  for (const auto entry : schema.dependencies()) visit(entry.value.record());
}

void check_type_name(Checker& c, JSONSchemaProps schema) {
  c.one_of(schema.type(), {"array", "boolean", "integer", "number", "object", "string"});
}

void check_supported(Checker& c, JSONSchemaProps schema) {
  const auto forbid_if = [&](bool is_used, View keyword, std::string_view advice) {
    if (is_used)
      c.forbidden(keyword, "crd-unsupported-keyword"_rule, concat("a CRD's schema cannot have this; ", advice));
  };
  forbid_if(schema.id().is_set(), schema.id(), "remove it");
  forbid_if(schema.ref().is_set(), schema.ref(), "write the schema out in place");
  forbid_if(!schema.definitions().empty(), schema.definitions(), "write each schema out where it is used");
  forbid_if(schema.dependencies().is_set(), schema.dependencies(), "use x-kubernetes-validations");
  forbid_if(!schema.pattern_properties().empty(), schema.pattern_properties(), "use additionalProperties");
  forbid_if(schema.additional_items().is_set(), schema.additional_items(), "use items");
  forbid_if(!schema.items().alternative().empty(), schema.items(), "give one schema for all items, not a list");
  forbid_if(schema.type() == "null", schema.type(), "use nullable: true");
  forbid_if(schema.unique_items().value(), schema.unique_items(), "use x-kubernetes-list-type: set");

  const auto additional = schema.additional_properties();
  if (additional.is_set() && !additional.alternative().value() && !schema.properties().empty()) {
    c.forbidden(additional, "crd-properties-and-map"_rule, "use properties or additionalProperties, not both");
  }
  if (const Bool is_open = schema.x_kubernetes_preserve_unknown_fields(); is_open.is_set() && !is_open.value()) {
    c.invalid(is_open, "crd-preserve-false"_rule, "set this to true, or remove it");
  }
}

void check_set_items(Checker& c, JSONSchemaProps list) {
  if (list.x_kubernetes_list_type() != "set" || list.type() != "array") return;
  const JSONSchemaProps item = list.items().record();
  const bool is_list = item.type() == "array";
  const String granularity = is_list ? item.x_kubernetes_list_type() : item.x_kubernetes_map_type();
  // A list is atomic unless it says otherwise; an object is not.
  if (granularity != "atomic" && (is_list ? granularity.is_set() : item.type() == "object")) {
    c.invalid(granularity, "crd-set-item-atomic"_rule, "set this to atomic, as the item of a set must be");
  }
}

void check_keys_are_dependable(Checker& c, JSONSchemaProps list) {
  const JSONSchemaProps item = list.items().record();
  const bool is_map = list.x_kubernetes_list_type() == "map";
  if (!is_map && list.x_kubernetes_list_type() != "set") return;
  if (item.nullable().value())
    c.forbidden(item.nullable(), "crd-list-nullable"_rule, "the items of a set or map list cannot be nullable");
  if (!is_map) return;

  StringSet required(c.arena());
  for (const String name : item.required()) required.insert(name);
  for (const String name : list.x_kubernetes_list_map_keys()) {
    const JSONSchemaProps key = item.properties()[name];
    if (key.is_set() && !key.default_().is_set() && !required.contains(name)) {
      c.missing(key.default_(), "crd-list-key-optional"_rule,
                "this is a key of its list, so require it or give it a default");
    }
    if (key.nullable().value())
      c.forbidden(key.nullable(), "crd-list-nullable"_rule, "the key of a list cannot be nullable");
  }
}

void check_map_list(Checker& c, JSONSchemaProps list) {
  const List<String> keys = list.x_kubernetes_list_map_keys();
  const JSONSchemaProps item = list.items().record();
  if (keys.empty()) c.missing(keys, "crd-list-keys"_rule, "name the properties that tell the items apart");
  if (!item.is_set()) {
    return c.report(list.items(), list.items().is_set() ? Reason::Invalid : Reason::Required, "crd-map-list-items"_rule,
                    "a map list needs one schema for its items");
  }
  if (item.type() != "object")
    return c.invalid(item.type(), "crd-map-list-items"_rule, "the items of a map list need type: object");

  StringSet seen(c.arena());
  for (const String name : keys) {
    const JSONSchemaProps key = item.properties()[name];
    if (!key.is_set())
      c.invalid(Path(name).up(), "crd-list-keys"_rule, concat(quote(name), " is not a property of the items"));
    if (!seen.insert(name))
      c.invalid(Path(name).up(), "crd-list-keys"_rule, concat(quote(name), " is here twice; remove one"));
    if (key.type() == "array" || key.type() == "object")
      c.invalid(key.type(), "crd-list-key-type"_rule, "the key of a list must be a scalar");
  }
}

void check_collection_types(Checker& c, JSONSchemaProps schema) {
  if (schema.x_kubernetes_map_type().is_set())
    require_type(c, schema, "object", "crd-map-type"_rule, "x-kubernetes-map-type");
  c.one_of(schema.x_kubernetes_map_type(), {"atomic", "granular"});

  const String list_type = schema.x_kubernetes_list_type();
  if (list_type.is_set()) require_type(c, schema, "array", "crd-list-type"_rule, "x-kubernetes-list-type");
  c.one_of(list_type, {"atomic", "set", "map"});
  if (list_type == "map") {
    check_map_list(c, schema);
  } else if (!schema.x_kubernetes_list_map_keys().empty()) {
    c.report(list_type, list_type.is_set() ? Reason::Invalid : Reason::Required, "crd-list-type"_rule,
             "set this to map, or remove x-kubernetes-list-map-keys");
  }
}

// The server copies the schema of `status` out of the root, so the root may say nothing more of it.
void check_root_with_status(Checker& c, JSONSchemaProps root) {
  const auto blame = [&](View keyword) {
    c.invalid(Path(keyword).up(), "crd-root-keyword"_rule,
              "with the status subresource, the root of the schema cannot have this keyword");
  };
  // Only the first fault is reported, and these come before the type.
  for (const String keyword : {root.id(), root.schema(), root.ref()}) {
    if (keyword.is_set()) return blame(keyword);
  }
  if (root.type().is_set() && root.type() != "object")
    return require_type(c, root, "object", "crd-root-type"_rule, "the root of a schema");
  for (const View keyword : std::initializer_list<View>{
           root.nullable(), root.default_(), root.enum_(), root.max_properties(), root.min_properties(), root.all_of(),
           root.one_of(), root.any_of(), root.not_(), root.additional_properties(), root.pattern_properties(),
           root.dependencies(), root.additional_items(), root.definitions(), root.x_kubernetes_embedded_resource(),
           root.x_kubernetes_int_or_string(), root.x_kubernetes_list_map_keys(), root.x_kubernetes_list_type(),
           root.x_kubernetes_map_type()}) {
    if (keyword.is_set()) return blame(keyword);
  }
}

// What the schemas around a node mean for it.
struct Surroundings {
  const crd::Node* node = nullptr;  // null if rules are not compiled here
  std::optional<uint64_t> occurrences = 1;
  bool is_root = false;
  bool is_in_metadata = false;
  bool forbids_defaults = false;
  bool is_unpaired = false;
};

// Here and below, `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
[[gnu::noinline]] Surroundings surroundings_of_members(JSONSchemaProps schema, Surroundings own) {
  const bool is_list = schema.type() == "array";
  const bool is_map = schema.type() == "object" && schema.additional_properties().is_set();
  if (own.occurrences && (is_list || is_map)) {
    const Int most = is_list ? schema.max_items() : schema.max_properties();
    own.occurrences = most.is_set()
                          ? std::optional(saturating_product(*own.occurrences, std::max<int64_t>(most.value(), 0)))
                          : std::nullopt;
  }
  own.is_root = false;
  return own;
}

class KeywordCheck {
 public:
  KeywordCheck(Checker& c, const SchemaDemands& demands) : c_(c), demands_(demands), audit_(c, demands) {}

  RuleAudit& audit() { return audit_; }

  // Returns whether the keywords at and under `schema` are sound. Only then are its rules compiled.
  bool visit(JSONSchemaProps schema, const Surroundings& own) {
    if (!schema.is_set()) return true;
    bool is_sound = check_keywords(schema, own);
    const Surroundings members = surroundings_of_members(schema, own);
    const crd::Node* node = own.node;

    Surroundings next = members;
    next.node = node != nullptr ? node->additional : nullptr;
    next.forbids_defaults |= own.is_in_metadata;
    is_sound &= visit(schema.additional_properties().record(), next);

    for (const auto entry : schema.properties()) {
      next = surroundings_of_property(schema, entry.key, members, own.is_root);
      is_sound &= visit(entry.value, next);
    }

    next = members;
    next.node = node != nullptr ? node->items : nullptr;
    next.is_unpaired |= schema.x_kubernetes_list_type() != "map";
    is_sound &= visit(schema.items().record(), next);

    next = members;
    next.node = nullptr;
    for_each_side_schema(schema, [&](JSONSchemaProps part) { is_sound &= visit(part, next); });

    if (is_sound && node != nullptr && !schema.x_kubernetes_validations().empty())
      audit_.check_node(*node, own.occurrences, own.is_unpaired);
    return is_sound;
  }

 private:
  [[gnu::noinline]] static Surroundings surroundings_of_property(JSONSchemaProps parent, std::string_view name,
                                                                 Surroundings next, bool is_in_root) {
    if (next.node != nullptr) next.node = next.node->property(name);
    if ((is_in_root || parent.x_kubernetes_embedded_resource().value()) && crd::is_resource_member(name)) {
      next.is_in_metadata = true;
      next.forbids_defaults |= is_in_root;
    }
    const String map_type = parent.x_kubernetes_map_type();
    next.is_unpaired |= map_type.is_set() && map_type != "atomic" && map_type != "granular";
    return next;
  }

  [[gnu::noinline]] bool check_keywords(JSONSchemaProps schema, const Surroundings& own) {
    const size_t errors_before = c_.error_count();
    if (demands_.known_types) check_type_name(c_, schema);
    check_supported(c_, schema);
    if (own.forbids_defaults && schema.default_().is_set()) {
      c_.forbidden(schema.default_(), "crd-default-forbidden"_rule,
                   "remove this: an object's own apiVersion, kind and metadata take no defaults, nor do the maps in "
                   "any metadata");
    }
    if (own.is_in_metadata && schema.x_kubernetes_embedded_resource().value()) {
      c_.forbidden(schema.x_kubernetes_embedded_resource(), "crd-embedded-resource"_rule,
                   "metadata cannot hold a resource; remove this");
    }
    check_collection_types(c_, schema);
    if (demands_.atomic_set_items) check_set_items(c_, schema);
    if (demands_.dependable_list_keys) check_keys_are_dependable(c_, schema);
    check_rule_texts(c_, schema);
    return c_.error_count() == errors_before;
  }

  Checker& c_;
  const SchemaDemands& demands_;
  RuleAudit audit_;
};

template <class Check>
bool passes(const Checker& c, const Check& check) {
  Checker trial = c.silent();
  check(trial);
  return trial.error_count() == 0;
}

}  // namespace

void check_schema(Checker& c, const crd::Schema& schema, const SchemaDemands& demands) {
  const JSONSchemaProps root = schema.root().source;
  const size_t errors_at_start = c.error_count();
  if (demands.has_status_subresource) check_root_with_status(c, root);
  if (root.nullable().value())
    c.forbidden(root.nullable(), "crd-root-nullable"_rule, "the root of a schema cannot be nullable");

  const View unsupported = demands.structural ? find_unsupported_keyword(root) : View();
  bool compiles_rules = false;
  if (demands.structural && !unsupported.is_set()) {
    const size_t errors_before = c.error_count();
    check_structural(c, schema);
    if (c.error_count() == errors_before) check_defaults(c, schema.root(), demands.pruned_defaults);
    compiles_rules = c.error_count() == errors_before;
  }

  KeywordCheck keywords(c, demands);
  keywords.visit(root, {.node = compiles_rules ? &schema.root() : nullptr, .is_root = true});
  keywords.audit().check_total(root);
  if (unsupported.is_set() && c.error_count() == errors_at_start) {
    c.invalid(Path(unsupported).as(c.field(root)), "crd-unsupported-keyword"_rule,
              "a CRD's schema cannot have this keyword; remove it");
  }
}

void excuse_previous_faults(const Checker& c, JSONSchemaProps schema, SchemaDemands& demands) {
  if (!schema.is_set()) return;
  for_each_schema(schema, [&](JSONSchemaProps part) {
    demands.known_types &= passes(c, [&](Checker& trial) { check_type_name(trial, part); });
    demands.atomic_set_items &= passes(c, [&](Checker& trial) { check_set_items(trial, part); });
    demands.dependable_list_keys &= passes(c, [&](Checker& trial) { check_keys_are_dependable(trial, part); });
  });
  const crd::Schema compiled(schema, c.release(), crd::Schema::Purpose::Definition);
  if (find_unsupported_keyword(schema).is_set() ||
      !passes(c, [&](Checker& trial) { check_structural(trial, compiled); })) {
    demands.structural = false;
  } else if (passes(c, [&](Checker& trial) { check_defaults(trial, compiled.root(), false); })) {
    demands.pruned_defaults &= passes(c, [&](Checker& trial) { check_defaults(trial, compiled.root(), true); });
  }
}

void for_each_schema(JSONSchemaProps schema, const std::function<void(JSONSchemaProps)>& visit) {
  if (!schema.is_set()) return;
  visit(schema);
  for (const auto entry : schema.properties()) for_each_schema(entry.value, visit);
  for (const auto entry : schema.pattern_properties()) for_each_schema(entry.value, visit);
  for_each_schema(schema.additional_properties().record(), visit);
  for_each_schema(schema.items().record(), visit);
  for_each_schema(schema.additional_items().record(), visit);
  for_each_side_schema(schema, [&](JSONSchemaProps part) { for_each_schema(part, visit); });
}

}  // namespace kubelith::apiextensions
