// What CEL expressions over devices may refer to, and how they are checked.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/cel/cel.h"
#include "core/rules/checker.h"

namespace kubelith::resource {

enum class ExpressionUse : uint8_t {
  Selector,          // over `device`, to a boolean
  DerivedAttribute,  // over `device`, to an attribute's value
  SetConstraint,     // over `devices`, to a boolean
};

// For evaluation, which knows every field of a device whatever the gates are. The program has one variable.
cel::Program compile_stored_expression(std::string_view expression, ExpressionUse use, Release release);

// Returns the estimated cost, or 0 if there is none. One that `is_stored` may use all that the release knows.
uint64_t check_expression(Checker& c, String expression, ExpressionUse use, bool is_stored);

}  // namespace kubelith::resource
