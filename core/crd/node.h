// One node of a compiled OpenAPI schema. See docs/custom-resources.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/short_text.h"
#include "core/cel/type.h"
#include "core/gen/apiextensions_v1.h"

namespace kubelith {
class Pattern;
}

namespace kubelith::crd {

struct CompiledRule;
struct Node;

// Bits of Node::types.
enum JsonType : uint8_t {
  kString = 1,
  kInteger = 2,
  kNumber = 4,
  kBoolean = 8,
  kArray = 16,
  kObject = 32,
  kNoSuchType = 64,  // a name that OpenAPI does not have, which no value matches
};

// What a node or one below it has, so that each pass over an object can skip the parts with nothing for it.
enum Feature : uint8_t { kRules = 1, kKeyedLists = 2, kEmbeddedResources = 4 };

struct Property {
  std::string_view name;
  const Node* schema;
};

// Of a string's characters, a list's items or an object's members.
struct SizeRange {
  int64_t least = 0;
  int64_t most = INT64_MAX;
};

struct Bound {
  double value;
  bool is_exclusive;
};

// What JSON Schema has and a CRD's schema does not. A node with these is matched without the server's leniencies.
struct JsonSchemaKeywords {
  bool has_unique_items = false;
  std::vector<const Node*> first_items;
  const Node* other_items = nullptr;
  std::vector<std::pair<const Pattern*, const Node*>> pattern_properties;
  const Node* other_members = nullptr;  // those that neither a property nor a pattern names
  bool forbids_other_members = false;
  const Node* keys = nullptr;
};

// A node borrows its text, values and patterns. What each pass over an object reads of it comes first, to take few
// lines of the cache. Whoever builds nodes from something other than a CRD, to pass to match() in values.h, can leave
// alone all that is about Kubernetes' extensions, defaults and CEL.
struct Node {
  uint8_t types = 0;  // none means any
  bool nullable = false;
  uint8_t features = 0;
  uint8_t features_below = 0;
  bool has_own_rules = false;
  bool has_alternatives = false;  // all_of, any_of, one_of or negation; taken for true with `json_schema`
  bool preserves_unknown_fields = false;
  bool is_embedded_resource = false;
  bool is_int_or_string = false;
  cel::ListSemantics list_type = cel::ListSemantics::Atomic;
  std::optional<bool> allows_additional;  // unset if the schema has no additionalProperties
  // Whether a number must fit `types` and `format`: 64 bits unless that is int32 or float.
  bool limits_width = false;
  bool minimums_have_reasons = false;  // TooShort and TooFew, in place of Invalid
  JsonSchemaKeywords* json_schema = nullptr;
  const Node* items = nullptr;
  std::span<const Value> allowed_values;
  // Null if CEL has no type for it, or if the whole schema has no rules.
  const cel::Type* cel_type = nullptr;

  SizeRange length;
  const Pattern* pattern = nullptr;
  bool (*matches_format)(std::string_view) = nullptr;
  // The default, if it is known to match `pattern`. Many objects have it, and so need no search.
  std::optional<std::string_view> matching_text;
  Value default_value;

  std::vector<Property> properties;  // in the order of sort_properties()
  const Node* additional = nullptr;
  std::span<const Value> required;
  SizeRange member_count;
  std::vector<Property> defaulted_properties;
  std::span<const CompiledRule> rules;
  SizeRange item_count;
  std::vector<std::string_view> list_map_keys;  // sorted

  std::optional<Bound> minimum;
  std::optional<Bound> maximum;
  std::optional<double> multiple_of;
  // A format that the server knows. Having one also loosens the check of `types`.
  std::string_view format;
  std::string_view format_expectation;  // "a date such as 2024-02-29"
  std::vector<const Node*> all_of;
  std::vector<const Node*> any_of;
  std::vector<const Node*> one_of;
  const Node* negation = nullptr;
  // The schema as written, with its description and its properties in their own order.
  apiextensions::v1::JSONSchemaProps source;

  // Call it once all `properties` are there.
  void sort_properties();
  // Null if it is not among `properties`.
  [[gnu::always_inline]] const Node* property(std::string_view name) const {
    const size_t hint = hints[hint_slot(name)];
    if (hint < properties.size() && same_text(properties[hint].name, name)) return properties[hint].schema;
    return search_properties(name);
  }
  // The same, or else `additional`.
  [[gnu::always_inline]] const Node* member(std::string_view name) const {
    const Node* named = property(name);
    return named != nullptr ? named : additional;
  }
  bool has(Feature feature) const { return (features & feature) != 0; }

  // Where in `properties` to look first for a name. Each pass over an object looks up each of its keys.
  std::array<uint8_t, 64> hints{};

 private:
  [[gnu::always_inline]] size_t hint_slot(std::string_view name) const {
    if (name.empty()) return 0;
    const auto byte = [&](size_t index) -> size_t { return static_cast<uint8_t>(name[index]); };
    return (name.size() * 7 + byte(0) * 3 + byte(name.size() - 1)) % hints.size();
  }
  const Node* search_properties(std::string_view name) const;
};

// The three members that every Kubernetes object has.
inline bool is_resource_member(std::string_view name) {
  return name == "apiVersion" || name == "kind" || name == "metadata";
}

}  // namespace kubelith::crd
