// When a CronJob runs.
#pragma once

#include <string>
#include <string_view>

namespace kubelith {

// What is wrong with a schedule, or nothing.
std::string schedule_error(std::string_view schedule);

// Whether the IANA time zone database has this name. The machine's own copy is not asked.
bool is_time_zone(std::string_view name);

}  // namespace kubelith
