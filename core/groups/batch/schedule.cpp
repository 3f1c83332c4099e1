// Answers to the standard parser of github.com/robfig/cron, which the server uses.
#include "core/groups/batch/schedule.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/base/text.h"
#include "core/base/time.h"
#include "core/base/time_zones.h"

namespace kubelith {
namespace {

constexpr size_t kNone = std::string_view::npos;

struct Unit {
  std::string_view name;
  int64_t least;
  int64_t most;
  std::string_view words;  // three letters for each value, from the least
};

constexpr Unit kUnits[] = {
    {"minute", 0, 59, ""},
    {"hour", 0, 23, ""},
    {"day of the month", 1, 31, ""},
    {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
    {"day of the week", 0, 6, "sunmontuewedthufrisat"},
};

constexpr std::string_view kShorthands[] = {"@yearly", "@annually", "@monthly", "@weekly",
                                            "@daily",  "@midnight", "@hourly"};

std::optional<int64_t> parse_value(std::string_view text, const Unit& unit) {
  if (text.size() == 3 && is_ascii_letter(text.front())) {
    const size_t at = unit.words.find(ascii_lower(text));
    if (at == kNone || at % 3 != 0) return std::nullopt;
    return unit.least + static_cast<int64_t>(at / 3);
  }
  const auto number = parse_int64(text);
  return number && *number >= unit.least && *number <= unit.most ? number : std::nullopt;
}

// "*", "5" or "1-5", perhaps followed by "/STEP".
bool is_range(std::string_view text, const Unit& unit) {
  const size_t slash = text.find('/');
  if (slash != kNone && parse_int64(text.substr(slash + 1)).value_or(0) <= 0) return false;
  const std::string_view bounds = text.substr(0, slash);
  const size_t dash = bounds.find('-');
  const std::string_view start = bounds.substr(0, dash);
  // The server does not look at what follows a wildcard's dash.
  if (start == "*" || start == "?") return true;
  const auto first = parse_value(start, unit);
  if (!first || dash == kNone) return first.has_value();
  const auto last = parse_value(bounds.substr(dash + 1), unit);
  return last && *first <= *last && bounds.rfind('-') == dash;
}

std::string field_error(std::string_view field, const Unit& unit) {
  while (!field.empty()) {
    const std::string_view range = field.substr(0, field.find(','));
    if (!range.empty() && !is_range(range, unit)) {
      return concat(quote(range), " is no ", unit.name, "; use *, a value from ", unit.least, " to ", unit.most,
                    " or a rising range, each perhaps followed by /STEP");
    }
    field.remove_prefix(range.size());
    take_char(field, ',');
  }
  return {};
}

// Removes the next run of characters that are not white space from `text`, and returns it.
std::string_view take_field(std::string_view& text) {
  text = trim_space(text);
  size_t end = 0;
  for (size_t next = 0; next < text.size(); end = next) {
    next_character(text, next);
    if (trim_space(text.substr(end, next - end)).empty()) break;
  }
  const std::string_view field = text.substr(0, end);
  text.remove_prefix(end);
  return field;
}

std::string shorthand_error(std::string_view schedule) {
  if (std::find(std::begin(kShorthands), std::end(kShorthands), schedule) != std::end(kShorthands)) return {};
  constexpr std::string_view kEvery = "@every ";
  if (schedule.starts_with(kEvery) && parse_duration(schedule.substr(kEvery.size()))) return {};
  return concat(quote(schedule), " is not a shorthand; use ", join(kShorthands, ", "), " or the like of @every 1h30m");
}

}  // namespace

std::string schedule_error(std::string_view schedule) {
  if (schedule.starts_with("TZ=") || schedule.starts_with("CRON_TZ=")) {
    schedule.remove_prefix(schedule.find('=') + 1);
    const std::string_view zone = schedule.substr(0, schedule.find(' '));
    if (!zone.empty() && zone != "Local" && !is_time_zone(zone)) return concat(quote(zone), " is not a time zone");
    schedule = trim_space(schedule.substr(zone.size()));
  }
  if (schedule.starts_with('@')) return shorthand_error(schedule);

  std::string_view fields[std::size(kUnits)];
  for (std::string_view& field : fields) field = take_field(schedule);
  if (fields[std::size(kUnits) - 1].empty() || !trim_space(schedule).empty()) {
    return "a schedule has five fields: minute, hour, day of the month, month and day of the week";
  }
  for (size_t i = 0; i < std::size(kUnits); ++i) {
    if (std::string error = field_error(fields[i], kUnits[i]); !error.empty()) return error;
  }
  return {};
}

}  // namespace kubelith
