// From the pipeline's findings to the server's Status and warnings.
#pragma once

#include "core/api/call.h"
#include "core/pipeline/request.h"

namespace kubelith::api {

// Throws the server's refusal, or else passes on its warnings. `name` is the object's.
void take_verdict(Call& call, const Outcome& outcome, std::string_view name);

// Whether the server finds it while it decodes the body.
bool is_of_decoding(const Finding& finding);

}  // namespace kubelith::api
