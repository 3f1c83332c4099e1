#pragma once

#include <string_view>

#include "core/cel/type.h"

namespace kubelith::cel {

// By the name that a document has for it, which is never escaped. Null if there is none.
const Field* field_named(const Type& object, std::string_view name);

}  // namespace kubelith::cel
