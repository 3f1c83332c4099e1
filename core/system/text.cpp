#include "core/system/text.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace kubelith::system {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Knuth, Morris and Pratt's search.
size_t find_long_part(std::string_view text, std::string_view part) {
  // After part[i] has matched and the next byte has not, this much of the part still matches.
  std::vector<size_t> still_matching(part.size());
  const auto advance = [&](size_t matched, char c) {
    while (matched > 0 && part[matched] != c) matched = still_matching[matched - 1];
    return part[matched] == c ? matched + 1 : 0;
  };
  for (size_t i = 1; i < part.size(); ++i) still_matching[i] = advance(still_matching[i - 1], part[i]);
  for (size_t i = 0, matched = 0; i < text.size(); ++i) {
    matched = advance(matched, text[i]);
    if (matched == part.size()) return i + 1 - matched;
  }
  return kNowhere;
}

std::string_view take_any_of(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

bool take_one_of(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.front()) == kNowhere) return false;
  text.remove_prefix(1);
  return true;
}

// A letter with no digits after it is no exponent, and stays.
int64_t take_exponent(std::string_view& text, std::string_view letters) {
  constexpr int64_t kPastAnyText = int64_t{1} << 40;
  std::string_view rest = text;
  if (!take_one_of(rest, letters)) return 0;
  const bool is_negative = rest.starts_with('-');
  take_one_of(rest, "+-");
  const std::string_view digits = take_any_of(rest, "0123456789");
  if (digits.empty()) return 0;
  text = rest;
  int64_t exponent = 0;
  for (const char digit : digits) exponent = std::min(exponent * 10 + (digit - '0'), kPastAnyText);
  return is_negative ? -exponent : exponent;
}

}  // namespace

size_t find_bytes_portably(std::string_view text, std::string_view part) {
  constexpr size_t kLongestShortPart = 32;
  if (part.size() > text.size()) return kNowhere;
  return part.size() <= kLongestShortPart ? text.find(part) : find_long_part(text, part);
}

size_t find_bytes(std::string_view text, std::string_view part, size_t start) {
  if (start > text.size()) return kNowhere;
  if (part.empty()) return start;
  if (text.size() - start < part.size()) return kNowhere;
#ifdef __linux__
  const void* found = memmem(text.data() + start, text.size() - start, part.data(), part.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : kNowhere;
#else
  const size_t found = find_bytes_portably(text.substr(start), part);
  return found != kNowhere ? start + found : kNowhere;
#endif
}

// strtod takes the decimal point from the locale, so it is given the number without one.
std::from_chars_result read_double_portably(std::string_view text, double& number, std::chars_format format) {
  // No digit after these can change which way a double is rounded, except by not being zero.
  constexpr size_t kMostDigits = 800;
  constexpr int64_t kPastAnyDouble = 10'000;
  const bool is_hex = format == std::chars_format::hex;
  const std::string_view alphabet = is_hex ? "0123456789abcdefABCDEF" : "0123456789";
  const int64_t digit_weight = is_hex ? 4 : 1;

  std::string_view rest = text;
  const bool is_negative = take_one_of(rest, "-");
  std::string digits(take_any_of(rest, alphabet));
  const std::string_view fraction = take_one_of(rest, ".") ? take_any_of(rest, alphabet) : "";
  digits += fraction;
  if (digits.empty()) return {text.data(), std::errc::invalid_argument};
  int64_t exponent = take_exponent(rest, is_hex ? "pP" : "eE") - digit_weight * static_cast<int64_t>(fraction.size());
  const char* end = text.data() + (text.size() - rest.size());

  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.size() > kMostDigits) {
    if (digits.find_first_not_of('0', kMostDigits - 1) != kNowhere) digits[kMostDigits - 1] = '1';
    exponent += digit_weight * static_cast<int64_t>(digits.size() - kMostDigits);
    digits.resize(kMostDigits);
  }
  const std::string plain = (is_hex ? "0x0" : "0") + digits + (is_hex ? "p" : "e") +
                            std::to_string(std::clamp(exponent, -kPastAnyDouble, kPastAnyDouble));
  const double magnitude = std::strtod(plain.c_str(), nullptr);
  if (std::isinf(magnitude) || (magnitude == 0 && !digits.empty())) return {end, std::errc::result_out_of_range};
  number = is_negative ? -magnitude : magnitude;
  return {end, std::errc()};
}

std::from_chars_result read_double(std::string_view text, double& number, std::chars_format format) {
#ifdef __cpp_lib_to_chars
  // In hex, libstdc++ takes an exponent with two signs.
  if (format != std::chars_format::hex) return std::from_chars(text.data(), text.data() + text.size(), number, format);
#endif
  return read_double_portably(text, number, format);
}

}  // namespace kubelith::system
