// Writes to the status and scale of an object.
#pragma once

#include "core/pipeline/passage.h"

namespace kubelith {

// In place of the passage's prepare() and check(). False if the request ends here.
bool check_subresource(const Exchange& exchange, Passage& passage, const Passage* previous);

}  // namespace kubelith
