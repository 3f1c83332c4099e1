// The two steps of a request at which RBAC has its say.
#pragma once

#include "core/admission/plugin.h"

namespace kubelith::admission {

// Whether the user may send the request.
void check_access(Request& request);
// Whether the user holds all that a role or binding would grant, or may grant it without.
void check_escalation(Request& request);

}  // namespace kubelith::admission
