// Pods as admission would leave them: with the tolerations, requests, selectors and overhead that it adds.
#pragma once

#include "core/decide/cluster.h"
#include "core/pipeline/admitting.h"

namespace kubelith {

// A copy of a pod or workload whose pod spec and labels are the admitted ones, or that says why its pod is refused.
// Any other member, and a pod that a server has stored, stays as it is. The copy borrows from the admission's store.
Cluster::Member with_admitted_pod(Arena& arena, const Validator& validator, const Admission& admission,
                                  const Cluster::Member& member);

}  // namespace kubelith
