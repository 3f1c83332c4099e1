// The stages that depend on who asks and on what the cluster holds. They run only for a request with an Admission.
#pragma once

#include "core/pipeline/passage.h"

namespace kubelith {

struct Admission {};

// Before the object is decoded. A refusal is reported, and the request goes on.
void authorize(const Exchange& exchange, Passage& passage, const Passage* previous);
// After decoding. False if the request ends here.
bool mutate(const Exchange& exchange, Passage& passage, const Passage* previous);
// After the checks, whatever they found.
void admit(const Exchange& exchange, Passage& passage, const Passage* previous);

}  // namespace kubelith
