// The scale subresource: an autoscaling/v1 Scale that shows and sets the replicas of an object of another kind.
#pragma once

#include <vector>

#include "core/pipeline/passage.h"

namespace kubelith {

inline bool is_scale(const Object& object) { return object.kind == "Scale" && object.api_version == "autoscaling/v1"; }

// The Scale as an object of each kind that could be behind it, in order to look that up by its identity.
std::vector<Object> scaled_objects(const Validator& validator, Arena& arena, const Object& scale);

// The Scale of an object that the server holds, as a GET returns it. Absent if the kind has no such subresource, or if
// a custom resource has no count at its CRD's specReplicasPath.
Value read_scale(const Validator& validator, Arena& arena, Subject stored);

// Judges a write to the scale of the request's previous object, and fills in the exchange's outcome. The subject is a
// Scale, or an object of the scaled kind, which stands for its own Scale. `kind` is the scaled one.
void judge_scale(const Exchange& exchange, const ServedKind& kind);

// The same for a subject that is a Scale, which does not tell the scaled kind. With no previous object, only the Scale
// itself can be checked.
void judge_sent_scale(const Exchange& exchange);

}  // namespace kubelith
