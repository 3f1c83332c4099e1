// The roles and bindings that a server makes when it starts, but for those of its own controllers and nodes.
#pragma once

#include <string>
#include <vector>

#include "core/schema/schema.h"

namespace kubelith::admission {

// Each is one object as JSON. As on a server, `admin`, `edit` and `view` have only their aggregation rules.
std::vector<std::string> bootstrap_objects(Release release);

}  // namespace kubelith::admission
