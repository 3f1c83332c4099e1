// From an object's apiVersion and kind to what serves them, as kubectl learns it from discovery.
#pragma once

#include <optional>

#include "core/pipeline/passage.h"

namespace kubelith {

// Reports why the object cannot be sent anywhere, and warns of a version that is deprecated.
// The checker's root is the object's value.
std::optional<ServedKind> discover(const Validator& validator, Checker& checker, const Object& object);

// In silence, and also in a version that is known but not served, as that of a stored object may be.
std::optional<ServedKind> known_kind(const Validator& validator, std::string_view api_version, std::string_view name);

// The path of a top-level field of an object as written, which may lack it.
Path top_field(const Value& object, std::string_view name);

}  // namespace kubelith
