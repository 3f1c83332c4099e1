// The stages that depend on how an object is sent: the merge, and who owns its fields.
#pragma once

#include "core/merge/type.h"
#include "core/pipeline/passage.h"

namespace kubelith {

merge::Type merge_type(const ServedKind& kind, Release release);

// What the server is to decode. Null, with the reason reported to the passage's checker, if there is nothing.
// It is also null, and the outcome complete, where `kubectl apply` finds nothing to change and sends no request.
const Value* merge_stage(const Exchange& exchange, Passage& passage, const Passage* previous);

// After decoding: brings managedFields up to date, or clears them if nobody asked. False if the request ends here.
bool track_ownership(const Exchange& exchange, Passage& passage, const Passage* previous);

// After a valid request: `passage` or, where kubectl goes on to take over the fields of client-side apply and applies
// again, the passage of that second request.
Passage& follow_up(const Exchange& exchange, Passage& passage);

// For two stored objects that differ in nothing else. True, and with the old times kept, if their owners are the same
// or nobody asked for them.
bool keep_same_owners(const Exchange& exchange, Passage& passage, const Passage& previous);

}  // namespace kubelith
