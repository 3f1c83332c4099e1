// Which field of an object an expression objects to.
#pragma once

#include "core/admission/policy/evaluator.h"

namespace kubelith::admission {

// For an expression that is false or fails: the field of the request's object that it read last, once its lists are
// cut down to one item that it objects to. A list, if no single item is at fault; the root, if it read nothing.
View blamed_field(Inputs& inputs, const Invocation& invocation, const Expression& expression);

}  // namespace kubelith::admission
