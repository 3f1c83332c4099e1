#include "core/base/time.h"

#include <cstdio>

#include "core/base/text.h"
#include "core/base/time_zones.h"
#include "core/cel/library.h"

namespace kubelith::cel {
namespace {

using enum Style;

constexpr int64_t kLastSecond = 253'402'300'799;  // of the year 9999

// A zone is a name, or hours and minutes such as "-08:00".
std::optional<int64_t> zone_offset(Context& context, std::string_view zone, int64_t unix_seconds) {
  context.work(zone.size());
  const size_t colon = zone.find(':');
  if (colon == std::string_view::npos) {
    constexpr size_t kWorkOfReadingZone = 1024;
    if (zone != "UTC") context.work(kWorkOfReadingZone);
    return utc_offset(zone, unix_seconds);
  }
  const std::optional<int64_t> hours = parse_int64(zone.substr(0, colon));
  const std::optional<int64_t> minutes = parse_int64(zone.substr(colon + 1));
  constexpr int64_t kMost = 1'000'000;
  if (!hours || !minutes || *hours < -kMost || *hours > kMost || *minutes < -kMost || *minutes > kMost) return {};
  return 60 * (*hours * 60 + (zone[0] == '-' ? -*minutes : *minutes));
}

enum class Part : uint8_t {
  Year,
  Month,
  DayOfYear,
  DayOfMonth,
  Date,
  DayOfWeek,
  Hours,
  Minutes,
  Seconds,
  Milliseconds
};

Datum part_of_time(const Call& call, Part part) {
  const std::optional<int64_t> offset =
      call.count() > 1 ? zone_offset(call.context, call.text(1), call[0].as_int()) : 0;
  if (!offset) return call.context.error("there is no time zone ", call.text(1));
  const CivilTime time = civil_from_seconds(call[0].as_int() + *offset);
  const int64_t parts[] = {time.date.year,
                           time.date.month - 1,
                           days_from_civil(time.date) - days_from_civil({time.date.year, 1, 1}),
                           time.date.day - 1,
                           time.date.day,
                           time.weekday,
                           time.hour,
                           time.minute,
                           time.second,
                           call[0].nanos() / 1'000'000};
  return Datum::integer(parts[static_cast<size_t>(part)]);
}

template <Part kPart>
Datum get(const Call& call) {
  return part_of_time(call, kPart);
}

template <int64_t kNanos>
Datum whole(const Call& call) {
  return Datum::integer(call[0].as_int() / kNanos);
}

constexpr Overload kTime[] = {
    {"getFullYear", Member, {&kTimestamp}, &kInt, get<Part::Year>},
    {"getFullYear", Member, {&kTimestamp, &kString}, &kInt, get<Part::Year>},
    {"getMonth", Member, {&kTimestamp}, &kInt, get<Part::Month>},
    {"getMonth", Member, {&kTimestamp, &kString}, &kInt, get<Part::Month>},
    {"getDayOfYear", Member, {&kTimestamp}, &kInt, get<Part::DayOfYear>},
    {"getDayOfYear", Member, {&kTimestamp, &kString}, &kInt, get<Part::DayOfYear>},
    {"getDayOfMonth", Member, {&kTimestamp}, &kInt, get<Part::DayOfMonth>},
    {"getDayOfMonth", Member, {&kTimestamp, &kString}, &kInt, get<Part::DayOfMonth>},
    {"getDate", Member, {&kTimestamp}, &kInt, get<Part::Date>},
    {"getDate", Member, {&kTimestamp, &kString}, &kInt, get<Part::Date>},
    {"getDayOfWeek", Member, {&kTimestamp}, &kInt, get<Part::DayOfWeek>},
    {"getDayOfWeek", Member, {&kTimestamp, &kString}, &kInt, get<Part::DayOfWeek>},
    {"getHours", Member, {&kTimestamp}, &kInt, get<Part::Hours>},
    {"getHours", Member, {&kTimestamp, &kString}, &kInt, get<Part::Hours>},
    {"getHours", Member, {&kDuration}, &kInt, whole<3600 * kNanosPerSecond>},
    {"getMinutes", Member, {&kTimestamp}, &kInt, get<Part::Minutes>},
    {"getMinutes", Member, {&kTimestamp, &kString}, &kInt, get<Part::Minutes>},
    {"getMinutes", Member, {&kDuration}, &kInt, whole<60 * kNanosPerSecond>},
    {"getSeconds", Member, {&kTimestamp}, &kInt, get<Part::Seconds>},
    {"getSeconds", Member, {&kTimestamp, &kString}, &kInt, get<Part::Seconds>},
    {"getSeconds", Member, {&kDuration}, &kInt, whole<kNanosPerSecond>},
    {"getMilliseconds", Member, {&kTimestamp}, &kInt, get<Part::Milliseconds>},
    {"getMilliseconds", Member, {&kTimestamp, &kString}, &kInt, get<Part::Milliseconds>},
    {"getMilliseconds", Member, {&kDuration}, &kInt, whole<1'000'000>},
};

}  // namespace

Datum checked_timestamp(int64_t seconds, int64_t nanos, int utc_offset_minutes) {
  const int64_t carry = nanos < 0 ? -1 : nanos / kNanosPerSecond;
  seconds += carry;
  if (seconds < kZeroTime.seconds || seconds > kLastSecond) return overflow();
  return Datum::timestamp(seconds, static_cast<uint32_t>(nanos - carry * kNanosPerSecond), utc_offset_minutes);
}

// A timestamp remembers the offset it was written with, and is printed with it.
Datum timestamp_of_text(std::string_view text) {
  const std::optional<Timestamp> time = parse_rfc3339(text);
  if (!time) return Datum::error("a value is not a time such as 2024-02-29T12:00:00Z");
  int minutes = 0;
  if (text.back() != 'Z') {
    const std::string_view zone = text.substr(text.size() - 6);
    minutes =
        static_cast<int>(parse_int64(zone.substr(1, 2)).value_or(0) * 60 + parse_int64(zone.substr(4)).value_or(0));
    if (zone[0] == '-') minutes = -minutes;
  }
  return Datum::timestamp(time->seconds, time->nanos, minutes);
}

std::string timestamp_text(Datum timestamp) {
  const int minutes = timestamp.utc_offset_minutes();
  std::string text =
      format_rfc3339_nano({timestamp.as_int() + int64_t{60} * minutes, static_cast<int32_t>(timestamp.nanos())});
  if (minutes == 0) return text;
  char zone[16];
  std::snprintf(zone, sizeof zone, "%c%02d:%02d", minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                std::abs(minutes) % 60);
  text.pop_back();
  return text + zone;
}

std::span<const Overload> time_library() { return kTime; }

}  // namespace kubelith::cel
