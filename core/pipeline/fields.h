// From a finding's field back to the object as it was written.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/document/value.h"

namespace kubelith {

// The JSON Pointer to `field` or, if the object lacks it, to the nearest value that would hold it.
std::string json_pointer(Value object, std::string_view field);

// A copy of `object` that lacks `fields`. An item of a list becomes null, so that the others keep their indexes.
Value without_fields(Arena& arena, Value object, std::span<const std::string_view> fields);

}  // namespace kubelith
