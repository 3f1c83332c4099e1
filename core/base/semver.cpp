#include "core/base/semver.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "core/base/text.h"

namespace kubelith {
namespace {

bool is_numeric(std::string_view text) { return std::all_of(text.begin(), text.end(), is_ascii_digit); }

bool read_number(std::string_view digits, uint64_t& number) {
  return (digits.size() == 1 || !digits.starts_with('0')) &&
         std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc();
}

bool are_identifiers(std::string_view text, bool numbers_are_strict) {
  for (const std::string_view part : split(text, '.')) {
    const auto allowed = [](char c) { return is_ascii_letter(c) || is_ascii_digit(c) || c == '-'; };
    if (part.empty() || !std::all_of(part.begin(), part.end(), allowed)) return false;
    if (uint64_t number = 0; numbers_are_strict && is_numeric(part) && !read_number(part, number)) return false;
  }
  return true;
}

std::strong_ordering compare_identifiers(std::string_view a, std::string_view b) {
  if (is_numeric(a) != is_numeric(b)) return is_numeric(b) <=> is_numeric(a);
  return is_numeric(a) && a.size() != b.size() ? a.size() <=> b.size() : a.compare(b) <=> 0;
}

}  // namespace

std::optional<Semver> Semver::parse(std::string_view text) {
  Semver version;
  if (!read_number(take_digits(text), version.major) || !take_char(text, '.') ||
      !read_number(take_digits(text), version.minor) || !take_char(text, '.') ||
      !read_number(take_digits(text), version.patch)) {
    return std::nullopt;
  }
  if (take_char(text, '-')) {
    version.prerelease = text.substr(0, text.find('+'));
    if (!are_identifiers(version.prerelease, true)) return std::nullopt;
    text.remove_prefix(version.prerelease.size());
  }
  if (!text.empty() && !(take_char(text, '+') && are_identifiers(text, false))) return std::nullopt;
  version.build = text;
  return version;
}

std::optional<Semver> Semver::parse_normalized(std::string_view text) {
  take_char(text, 'v');
  std::string full;
  for (int i = 0; i < 3; ++i) {
    std::string_view part = i < 2 ? text.substr(0, text.find('.')) : text;
    text.remove_prefix(part.size());
    if (part.size() > 1) {
      part.remove_prefix(std::min(part.find_first_not_of('0'), part.size()));
      if (part.empty() || !is_ascii_digit(part[0])) full += '0';
    }
    full += part;
    if (i < 2) full += '.';
    if (!take_char(text, '.')) text = "0";
  }
  return parse(full);
}

std::string Semver::to_string() const {
  return concat(major, '.', minor, '.', patch, prerelease.empty() ? "" : "-", prerelease, build.empty() ? "" : "+",
                build);
}

std::strong_ordering Semver::operator<=>(const Semver& other) const {
  const auto numbers = std::tie(major, minor, patch) <=> std::tie(other.major, other.minor, other.patch);
  if (numbers != 0) return numbers;
  if (prerelease.empty() || other.prerelease.empty()) return prerelease.empty() <=> other.prerelease.empty();
  const std::vector<std::string_view> left = split(prerelease, '.');
  const std::vector<std::string_view> right = split(other.prerelease, '.');
  return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                compare_identifiers);
}

}  // namespace kubelith
