// One object in each version of its kind.
#pragma once

#include <span>
#include <string>

#include "core/api/cluster.h"

namespace kubelith::api {

// Whether reading it in the resource's version calls a conversion webhook, during which no lock may be held.
bool needs_webhook_to_read(const Resource& resource, const Stored& object);

// As a client of this resource sees them. These throw a Refusal if a conversion webhook fails.
std::string read_as(Cluster& cluster, const Resource& resource, const StoredPtr& object);
std::vector<std::string> read_as(Cluster& cluster, const Resource& resource, std::span<const StoredPtr> objects);

// Whether an object that was written to this resource is kept in another form.
bool needs_conversion_to_store(const Resource& resource);
std::string convert_to_store(Cluster& cluster, const Resource& resource, const Tree& object);

}  // namespace kubelith::api
