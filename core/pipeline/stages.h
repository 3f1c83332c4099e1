// The way of a request whose kind is known: authorize, merge, decode, default, mutate, prepare, check, admit, store.
#pragma once

#include "core/pipeline/passage.h"

namespace kubelith {

Passage& start_passage(const Exchange& exchange, const ServedKind& kind);

// Takes `passage` through every stage before the store. `previous` is null on a create. True if it is accepted.
bool run_stages(const Exchange& exchange, Passage& passage, const Passage* previous);

// The request's previous object as the server would hold it, read in the version of `kind`. Null if it could not exist.
Passage* stored_previous(const Exchange& exchange, const ServedKind& kind);

// Judges the request, and fills in the exchange's outcome.
void judge_request(const Exchange& exchange, const ServedKind& kind);

}  // namespace kubelith
