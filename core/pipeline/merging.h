// The stages that depend on how an object is sent: the merge, and who owns its fields.
#pragma once

#include "core/pipeline/passage.h"

namespace kubelith {

// What the server is to decode. Null, with the reason reported to the passage's checker, if there is nothing.
const Value* merge_stage(const Exchange& exchange, Passage& passage, const Passage* previous);

// After decoding: brings managedFields up to date, or clears them if nobody asked. False if the request ends here.
bool track_ownership(const Exchange& exchange, Passage& passage, const Passage* previous);

}  // namespace kubelith
