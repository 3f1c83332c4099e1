// The steps for an object whose kind a CustomResourceDefinition defines.
#pragma once

#include "core/pipeline/passage.h"

namespace kubelith {

Passage& start_custom(const Exchange& exchange, const ServedKind& kind);

}  // namespace kubelith
