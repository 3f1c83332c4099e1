// The part of kubectl's JSONPath that printer columns use: fields, indexes, wildcards and filters by equality.
#pragma once

#include <string_view>
#include <vector>

#include "core/document/value.h"

namespace kubelith::api {

// What a path such as `.status.conditions[?(@.type=="Ready")].status` selects. Nothing for one that cannot be read.
std::vector<Value> select_path(Value root, std::string_view path);

// A string as it is, and anything else as JSON.
std::string plain_text(Value value);

}  // namespace kubelith::api
