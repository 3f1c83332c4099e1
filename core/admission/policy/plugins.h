// The admission plugins that run what a cluster has configured. See docs/policies.md.
#pragma once

#include "core/admission/plugin.h"

namespace kubelith::admission {

void run_mutating_policies(Request& request);
void run_validating_policies(Request& request);

// These call nothing. They warn of each webhook that the server would call.
void name_mutating_webhooks(Request& request);
void name_validating_webhooks(Request& request);

}  // namespace kubelith::admission
