// What disruption budgets allow. docs/decisions.md describes the answer.
#pragma once

#include "core/decide/cluster.h"

namespace kubelith {

// With an empty `node`, every pod is drained. Throws std::invalid_argument for a node that nothing in the cluster
// names.
Value drain(Arena& arena, const Cluster& cluster, std::string_view node);

}  // namespace kubelith
