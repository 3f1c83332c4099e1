// The IANA time zone database. Which names exist is built in, so that no machine's copy decides it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kubelith {

bool is_time_zone(std::string_view name);

// In seconds, from the system's file for the zone. Nothing if it is no time zone, or the system has no file for it.
std::optional<int64_t> utc_offset(std::string_view zone, int64_t unix_seconds);

}  // namespace kubelith
