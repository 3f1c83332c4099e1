// When a CronJob runs.
#pragma once

#include <string>
#include <string_view>

namespace kubelith {

// What is wrong with a schedule, or nothing.
std::string schedule_error(std::string_view schedule);

}  // namespace kubelith
