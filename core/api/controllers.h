// What the server does of itself after a write: it establishes and empties CRDs and, if asked to, collects garbage and
// empties namespaces. All of it is done before the write is answered, so a test never waits.
#pragma once

#include "core/api/cluster.h"

namespace kubelith::api {

// Adds to the agenda whatever the change may concern.
void note_change(Cluster& cluster, Agenda& agenda, const Change& change);

// Works until the agenda is empty. It takes the storage's lock for writing itself.
void settle(Cluster& cluster, Agenda& agenda);

}  // namespace kubelith::api
