// What the CEL expressions of admission policies and webhooks may refer to, and what they must yield.
#pragma once

#include "core/cel/cel.h"

namespace kubelith::admissionregistration {

// What an expression is for, which decides what it may refer to and what it must yield.
enum class Purpose : uint8_t { Condition, Variable, Message, Annotation, ApplyConfiguration, JsonPatch };

// The positions of the values that a compiled expression is evaluated with.
enum Slot : uint8_t {
  kObjectSlot,
  kOldObjectSlot,
  kRequestSlot,
  kNamespaceSlot,
  kParamsSlot,
  kVariablesSlot,
  kAuthorizerSlot,
  kRequestAuthorizerSlot,
  kSlotCount
};

struct ExpressionScope {
  Release release;
  bool is_stored;  // as in cel::Environment
  bool has_params;
  const cel::Type* variables;  // from variables_type(); null if there is no such name
};

cel::Program compile_expression(std::string_view expression, Purpose purpose, const ExpressionScope& scope);

// What the expression ought to yield, if `result` is not that; else null.
const char* wanted_instead(const cel::Type& result, Purpose purpose);

// The type of `variables`, and of one of its fields. That keeps scalars, lists and maps; anything else becomes dyn.
cel::Type variables_type(std::span<const cel::Field> fields);
const cel::Type* variable_type(Arena& arena, const cel::Type& result);

}  // namespace kubelith::admissionregistration
