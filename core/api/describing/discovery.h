// The paths by which a server describes itself: health, version, discovery and OpenAPI.
#pragma once

#include "core/api/cluster.h"
#include "core/api/http.h"

namespace kubelith::api {

// Whether a default server answers this path to anybody.
bool is_public_path(std::string_view path);

// For a path that names no resource. Throws a Refusal.
HttpResponse describe_server(const Cluster& cluster, const HttpRequest& http);

}  // namespace kubelith::api
