// The rules for one openAPIV3Schema.
#pragma once

#include <functional>

#include "core/crd/schema.h"
#include "core/rules/checker.h"
#include "core/rules/string_set.h"

namespace kubelith::apiextensions {

// What a schema is held to. A CRD that was stored before a rule came is let off that rule.
struct SchemaDemands {
  bool has_status_subresource = false;
  bool structural = true;
  bool known_types = true;
  bool pruned_defaults = true;
  bool atomic_set_items = true;
  bool dependable_list_keys = true;
  bool cost_of_each_rule = true;
  bool cost_of_all_rules = true;
  // The previous CRD's, which may use this release's newest libraries.
  const StringSet* stored_rules = nullptr;
  const StringSet* stored_message_expressions = nullptr;
};

void check_schema(Checker& c, const crd::Schema& schema, const SchemaDemands& demands);

// What a server can have in storage and serve objects by.
inline SchemaDemands demands_of_stored(bool preserves_unknown_fields) {
  return {.structural = !preserves_unknown_fields,
          .known_types = !preserves_unknown_fields,
          .pruned_defaults = false,
          .atomic_set_items = false,
          .dependable_list_keys = false,
          .cost_of_each_rule = false,
          .cost_of_all_rules = false};
}

// The forms of those that are set.
void check_names(Checker& c, v1::CustomResourceDefinitionNames names);

// The names, scope and versions, without which no server holds a CRD. `crd` need not have its defaults.
void check_outline(Checker& c, v1::CustomResourceDefinition crd);

// Turns off each of `demands` that the previous CRD's `schema` does not meet.
void excuse_previous_faults(const Checker& c, v1::JSONSchemaProps schema, SchemaDemands& demands);

// Visits `schema`, if it is set, and every schema in it under any keyword.
void for_each_schema(v1::JSONSchemaProps schema, const std::function<void(v1::JSONSchemaProps)>& visit);

}  // namespace kubelith::apiextensions
