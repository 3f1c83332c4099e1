// The Python classes of a validator's CRDs. Each function throws std::invalid_argument as custom_outlines() does.
#pragma once

#include <string>

#include "core/pipeline/validator.h"

namespace kubelith::typed {

// What kubelith.models_from_crd() makes classes from: by class name, [apiVersion, kind, docstring, whether it
// preserves unknown fields, attributes, plural, whether it is namespaced, the line of its CRD in definitions_text()].
// An attribute is [name, JSON name, type, required, description, nullable], with the first four as in
// kubelith._description.Attribute. Pickles and generated files hold on to the names.
Value python_classes(Arena& arena, const Validator& validator);

// The CRDs without their metadata and status, as JSON Lines. Equal text gives equal classes.
std::string definitions_text(const Validator& validator);

// A module that declares those same classes to a type checker. With exact types, an optional field is `T | None`.
std::string python_source(const Validator& validator, bool has_exact_types = false);

}  // namespace kubelith::typed
