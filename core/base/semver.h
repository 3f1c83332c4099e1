#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kubelith {

// A version by Semantic Versioning 2.0.0. Comparison is by precedence, so it ignores `build`.
struct Semver {
  uint64_t major = 0;
  uint64_t minor = 0;
  uint64_t patch = 0;
  std::string prerelease;
  std::string build;

  static std::optional<Semver> parse(std::string_view text);
  // Also takes a leading "v", leading zeros, and "1" or "1.2", as CEL's semver(text, true).
  static std::optional<Semver> parse_normalized(std::string_view text);

  std::string to_string() const;

  std::strong_ordering operator<=>(const Semver& other) const;
  bool operator==(const Semver& other) const { return (*this <=> other) == 0; }
};

}  // namespace kubelith
