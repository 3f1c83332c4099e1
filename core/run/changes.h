// What a request would change, for the setting keep=changes.
#pragma once

#include <memory>

#include "core/merge/differences.h"
#include "core/pipeline/validator.h"

namespace kubelith::run {

// Null if the object was refused. The request must have wanted both stored forms.
std::shared_ptr<const merge::Differences> changes_of(const Validator& validator, const Outcome& outcome);

// For a custom resource with no CRD: what `kubectl apply` would change, as far as that needs no schema.
std::shared_ptr<const merge::Differences> changes_without_schema(Arena& arena, const Request& request);

}  // namespace kubelith::run
