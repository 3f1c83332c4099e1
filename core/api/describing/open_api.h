// OpenAPI 2 and 3, from which kubectl and Helm learn how to patch a kind and that the server validates its fields.
#pragma once

#include <span>
#include <vector>

#include "core/api/http.h"
#include "core/api/resources.h"

namespace kubelith::api {

// For a path under /openapi/. `resources` are in the order of Resources::all(). Throws a Refusal.
HttpResponse describe_open_api(Release release, std::span<const ResourcePtr> resources, const HttpRequest& http);

// "/api/v1" or "/apis/apps/v1".
std::string base_path(const Resource& resource);

// The stretches of `resources` that agree in one member.
std::vector<std::span<const ResourcePtr>> runs_of(std::span<const ResourcePtr> resources,
                                                  std::string Resource::*member);

}  // namespace kubelith::api
