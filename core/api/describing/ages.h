// Spans of time, as tables show them.
#pragma once

#include <string>

#include "core/document/value.h"

namespace kubelith::api {

// The time since, as in "5m30s" and "12d".
std::string age_of(Value time);
std::string short_duration(int64_t seconds);

}  // namespace kubelith::api
