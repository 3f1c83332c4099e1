// The steps of check_schema(), each of which has a file.
#pragma once

#include <vector>

#include "core/groups/apiextensions/schemas.h"

namespace kubelith::apiextensions {

// The first keyword at or under `schema` that a structural schema has no place for; unset if there is none.
View find_unsupported_keyword(v1::JSONSchemaProps schema);
// That the schema says what type each value has, outside any allOf, anyOf, oneOf and not.
void check_structural(Checker& c, const crd::Schema& schema);

// That each default passes its own schema.
void check_defaults(Checker& c, const crd::Node& root, bool must_be_pruned);

// What can be said of a node's x-kubernetes-validations without compiling them.
void check_rule_texts(Checker& c, v1::JSONSchemaProps schema);

// Checks that rules compile, and keeps the account of their estimated costs.
class RuleAudit {
 public:
  RuleAudit(Checker& c, const SchemaDemands& demands) : c_(c), demands_(demands) {}

  // `occurrences` is how often the node's value can be in one object, if the lists and maps around it are bounded.
  // `is_unpaired` if the items of one of them have no previous value.
  void check_node(const crd::Node& node, std::optional<uint64_t> occurrences, bool is_unpaired);
  void check_total(v1::JSONSchemaProps root);

 private:
  struct Expense {
    View expression;
    uint64_t cost;
  };

  bool check_compiles(String text, const crd::Expression& expression, const StringSet* stored);
  void charge(String expression, uint64_t cost);

  Checker& c_;
  const SchemaDemands& demands_;
  uint64_t total_ = 0;
  std::vector<Expense> large_expenses_;
};

inline uint64_t saturating_product(uint64_t a, uint64_t b) { return a != 0 && b > UINT64_MAX / a ? UINT64_MAX : a * b; }

// Reports a `type` other than `wanted` as the server does: Required if there is none, else Invalid.
void require_type(Checker& c, v1::JSONSchemaProps schema, std::string_view wanted, Rule rule, std::string_view because);

}  // namespace kubelith::apiextensions
