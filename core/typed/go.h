// The Go structs of a validator's CRDs.
#pragma once

#include <string>
#include <string_view>

#include "core/pipeline/validator.h"

namespace kubelith::typed {

// One file, which needs only the standard library. Throws std::invalid_argument as custom_outlines() does, and for a
// name that no package can have.
std::string go_source(const Validator& validator, std::string_view package);

}  // namespace kubelith::typed
