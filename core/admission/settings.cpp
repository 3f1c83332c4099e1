#include "core/admission/settings.h"

#include "core/base/text.h"

namespace kubelith::admission {
namespace {

constexpr std::string_view kLevelNames[] = {"privileged", "baseline", "restricted"};

}  // namespace

std::optional<SecurityLevel> security_level_named(std::string_view name) {
  for (size_t i = 0; i < std::size(kLevelNames); ++i) {
    if (name == kLevelNames[i]) return static_cast<SecurityLevel>(i);
  }
  return std::nullopt;
}

std::string_view name_of(SecurityLevel level) { return kLevelNames[static_cast<size_t>(level)]; }

std::optional<PortRange> parse_port_range(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, '-');
  if (ends.size() != 2) return std::nullopt;
  const PortRange range{parse_int64(ends[0]).value_or(0), parse_int64(ends[1]).value_or(0)};
  if (range.first < 1 || range.last < range.first || range.last > 65535) return std::nullopt;
  return range;
}

}  // namespace kubelith::admission
