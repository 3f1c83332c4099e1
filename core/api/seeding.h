// What a server holds before its first request: the objects that every server makes, and those of the user's files.
#pragma once

#include <span>

#include "core/api/cluster.h"

namespace kubelith::api {

void bootstrap(Cluster& cluster);

// An object with a uid is taken as it is. Any other is created, with no admission, and so are the namespaces that they
// lack. The webhooks of those from a cluster are never called. Throws a ReadError that names the file and the line.
void seed(Cluster& cluster, std::span<const SchemaSource> objects);

// As JSON Lines.
std::string save(const Cluster& cluster);

}  // namespace kubelith::api
