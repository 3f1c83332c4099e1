// The types of the variables `authorizer` and `authorizer.requestResource` in admission expressions.
#pragma once

#include "core/cel/type.h"

namespace kubelith::cel {

inline constexpr Type kAuthorizer = object_of("kubernetes.authorization.Authorizer", {});
inline constexpr Type kResourceCheck = object_of("kubernetes.authorization.ResourceCheck", {});

}  // namespace kubelith::cel
