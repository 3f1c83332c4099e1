// The first stage: whether the subject's text can be sent at all.
#pragma once

#include "core/pipeline/passage.h"

namespace kubelith {

// Reports what the reader noticed in the subject's text, a subject that is too large, and one that is no mapping.
// The checker's root is the subject's value.
bool check_readable(const Request& request, Checker& checker, Report& report);

}  // namespace kubelith
