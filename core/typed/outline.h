// The type of a kind as one tree, whether it is built in or comes from a CRD.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/typed/kinds.h"
#include "core/typed/names.h"

namespace kubelith::typed {

enum class Form : uint8_t { Any, String, Integer, Number, Boolean, IntOrString, Quantity, Object, List, Map };

struct OutlineRule {
  std::string_view rule;
  std::string_view message;
};

// A field, the items of a list or map, or the kind itself. It borrows from the validator and from an arena.
struct Outline {
  std::string_view name;   // as in JSON; only a field has these two
  std::string snake_name;  // distinct among the fields of one object
  Form form = Form::Any;
  std::string_view format;
  std::string type_name;  // of an Object: "core/v1.PodSpec" if it is built in, else such as "V1WidgetSpec"
  bool is_built_in = false;
  bool required = false;
  bool nullable = false;
  bool preserves_unknown_fields = false;  // of an Object. One with no fields of its own is a Map of Any.
  bool is_recursive = false;              // an Object inside itself or its kind's list; its fields are left out
  Value default_value;
  std::vector<Value> allowed_values;
  std::vector<std::pair<std::string_view, Value>> constraints;  // by OpenAPI keyword
  std::vector<OutlineRule> rules;
  Gate gate = kNoGate;
  std::optional<ReleaseRange> releases;
  std::string_view description;  // from a CRD
  std::vector<Outline> fields;
  std::vector<Outline> items;  // one, for a List or Map

  // What is left when the lists and maps are taken off.
  const Outline& innermost() const { return items.empty() ? *this : items[0].innermost(); }
  // Whether every valid object gives it a value.
  bool must_be_given() const { return required && !nullable && default_value.is_absent(); }
};

// With the fields of the validator's release. Throws std::invalid_argument for a CRD that no server could serve.
Outline outline_of(Arena& arena, const Validator& validator, const KnownKind& kind);

struct KindOutline {
  KnownKind kind;  // that of a list has no plural
  Outline outline;
};

// Of every custom kind and then of their lists, with type names that differ from each other and from those `taken`.
// Also throws if there is none, or if two CRDs define one kind differently.
std::vector<KindOutline> custom_outlines(Arena& arena, const Validator& validator, UniqueNames taken);

struct PlacedObject {
  const Outline* object;
  std::string_view description;  // its own, or else that of the list or map around it
};
// The Objects of `root`, parents first.
std::vector<PlacedObject> objects_in(const Outline& root);

}  // namespace kubelith::typed
