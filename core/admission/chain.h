// The server's default admission plugins, in its order. Unlike the server, a step goes on after a refusal, so that
// every plugin has its say. Findings go to the request's checker, each with its plugin as the stage.
//
//   authorize -> (merge, decode, default) -> mutate -> authorize_grants -> (prepare, check) -> validate
#pragma once

#include "core/admission/plugin.h"

namespace kubelith::admission {

// Whether the user may send the request. It needs no object.
void authorize(Request& request);
void mutate(Request& request);
// Whether the user holds what a role or binding would grant.
void authorize_grants(Request& request);
// The allocation of ports and addresses, and the validating plugins. It fills `outcome.claims`, for a Ledger.
void validate(Request& request);

// As the server names them, in their order.
std::vector<std::string_view> plugin_names();

}  // namespace kubelith::admission
