#include "core/api/describing/ages.h"

#include "core/api/chance.h"
#include "core/base/text.h"

namespace kubelith::api {

std::string short_duration(int64_t seconds) {
  constexpr int64_t kMinute = 60;
  constexpr int64_t kHour = 60 * kMinute;
  constexpr int64_t kDay = 24 * kHour;
  constexpr int64_t kYear = 365 * kDay;
  struct Style {
    int64_t below;
    int64_t unit;
    char letter;
    int64_t lesser_unit = 0;
    char lesser_letter = 0;
  };
  constexpr Style kStyles[] = {
      {2 * kMinute, 1, 's'},     {10 * kMinute, kMinute, 'm', 1, 's'},
      {3 * kHour, kMinute, 'm'}, {8 * kHour, kHour, 'h', kMinute, 'm'},
      {2 * kDay, kHour, 'h'},    {8 * kDay, kDay, 'd', kHour, 'h'},
      {2 * kYear, kDay, 'd'},    {8 * kYear, kYear, 'y', kDay, 'd'},
  };
  if (seconds < 0) return seconds < -1 ? "<invalid>" : "0s";
  for (const Style& style : kStyles) {
    if (seconds >= style.below) continue;
    const int64_t lesser = style.lesser_unit != 0 ? seconds % style.unit / style.lesser_unit : 0;
    return concat(seconds / style.unit, style.letter, lesser != 0 ? concat(lesser, style.lesser_letter) : "");
  }
  return concat(seconds / kYear, 'y');
}

std::string age_of(Value time) {
  if (time.as_string().empty()) return "<unknown>";
  const std::optional<Timestamp> then = parse_rfc3339(time.as_string());
  return then ? short_duration(now().seconds - then->seconds) : "<invalid>";
}

}  // namespace kubelith::api
