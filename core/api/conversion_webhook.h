// Calls to the webhook that converts a custom kind between its versions.
#pragma once

#include <string>
#include <vector>

#include "core/api/cluster.h"

namespace kubelith::api {

// No lock may be held. Throws a Refusal.
std::vector<std::string> convert_by_webhook(Cluster& cluster, const Resource& resource,
                                            const std::vector<std::string>& objects, std::string_view api_version);

}  // namespace kubelith::api
