// Ties a merged object back to the user's file.
#pragma once

#include "core/merge/type.h"
#include "core/pipeline/passage.h"

namespace kubelith {

// The three objects of a merge, all in the request's version.
struct MergeSides {
  Value manifest;
  Value live;  // absent on a create
  Value merged;
  merge::Type type;
};

// From here on, the passage's findings stand at the user's line, and say so where a value is not from their file.
void trace_origins(const Exchange& exchange, Passage& passage, const MergeSides& sides);

// Warns of the list items in the user's file that the merge of `kubectl apply` has lost, or folded into another.
void warn_of_lost_items(Checker& checker, const Value& written, const MergeSides& sides);

// Warns of keys that are gone from a Secret's stringData, and so stay in its data. `old_keys` are those of before.
void warn_of_stale_secret_keys(Checker& checker, const Value& written, const MergeSides& sides,
                               std::span<const std::string_view> old_keys);

}  // namespace kubelith
