// The steps for an object of a built-in kind.
#pragma once

#include "core/pipeline/passage.h"

namespace kubelith {

ServedKind served_kind(const schema::Kind& kind);

Passage& start_built_in(const Exchange& exchange, const ServedKind& kind);

// An object as the server holds it: decoded, defaulted and in its hub version, with its status kept.
// Nothing is checked, and what cannot be decoded is left out.
const Value& load_built_in(const Catalog& catalog, Arena& arena, Subject subject);

// Reports what cannot be decoded, and no more.
void check_structure(const Catalog& catalog, Checker& checker, Subject subject);

}  // namespace kubelith
