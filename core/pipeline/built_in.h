// The path of an object of a built-in kind: decode, default, convert, prepare, check.
#pragma once

#include "core/pipeline/request.h"

namespace kubelith {

// Returns the object as the server would, if the request wants that and the object is valid; else absent.
Value judge_built_in(const Request& request, const schema::Kind& kind);

// An object as the server holds it: decoded, defaulted and in its hub version, with its status kept.
// Nothing is checked, and what cannot be decoded is left out.
const Value& load_built_in(const Catalog& catalog, Arena& arena, Subject subject);

// Reports what cannot be decoded, and no more.
void check_structure(const Request& request);

}  // namespace kubelith
