// An image's reference, and the pull policy that follows from it.
// Answers to the defaults of pkg/apis/core/v1.
#include "core/groups/common/image.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith {
namespace {

constexpr size_t kLongestRepository = 255;
constexpr auto kNowhere = std::string_view::npos;

bool is_lower_alphanumeric(char c) { return is_ascii_digit(c) || (c >= 'a' && c <= 'z'); }

bool is_lower_hex(std::string_view text, size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == kNowhere;
}

bool is_digest(std::string_view text) {
  return (text.starts_with("sha256:") && is_lower_hex(text.substr(7), 64)) ||
         (text.starts_with("sha384:") && is_lower_hex(text.substr(7), 96)) ||
         (text.starts_with("sha512:") && is_lower_hex(text.substr(7), 128));
}

// Lower-case words joined by "/", ".", "_", "__" or any number of "-".
bool is_repository(std::string_view text) {
  for (size_t i = 0;;) {
    const size_t word = i;
    while (i < text.size() && is_lower_alphanumeric(text[i])) ++i;
    if (i == word) return false;
    if (i == text.size()) return true;
    const size_t start = i;
    while (i < text.size() && !is_lower_alphanumeric(text[i])) ++i;
    const std::string_view joint = text.substr(start, i - start);
    if (joint != "/" && joint != "." && joint != "_" && joint != "__" && joint.find_first_not_of('-') != kNowhere) {
      return false;
    }
  }
}

// A host name or a bracketed IPv6 address, and perhaps a port.
bool is_registry(std::string_view text) {
  if (const size_t colon = text.rfind(':'); colon != kNowhere && !text.ends_with(']')) {
    if (colon + 1 == text.size() || text.find_first_not_of("0123456789", colon + 1) != kNowhere) return false;
    text = text.substr(0, colon);
  }
  if (text.size() > 2 && text.front() == '[' && text.back() == ']') {
    return std::all_of(text.begin() + 1, text.end() - 1, [](char c) { return c == ':' || hex_digit_value(c) >= 0; });
  }
  char last = '.';
  for (const char c : text) {
    const bool fits = c == '.'   ? last != '.' && last != '-'
                      : c == '-' ? last != '.'
                                 : is_lower_alphanumeric(ascii_lower(c));
    if (!fits) return false;
    last = c;
  }
  return last != '.' && last != '-';
}

// A reference without its tag and digest.
bool is_image_name(std::string_view name) {
  const size_t slash = name.find('/');
  if (slash == kNowhere)
    return name.size() + std::string_view("library/").size() <= kLongestRepository && is_repository(name);
  const std::string_view first = name.substr(0, slash);
  const bool may_be_registry = first == "localhost" || first.find_first_of(".:ABCDEFGHIJKLMNOPQRSTUVWXYZ") != kNowhere;
  if (may_be_registry && is_registry(first)) name.remove_prefix(slash + 1);
  return name.size() <= kLongestRepository && is_repository(name);
}

bool means_latest(std::string_view image) {
  const size_t at = image.find('@');
  std::string_view name = image.substr(0, at);
  if (name.ends_with(":latest")) {
    name.remove_suffix(std::string_view(":latest").size());
  } else if (at != kNowhere || is_lower_hex(image, 64)) {
    return false;
  }
  // Any other tag leaves a colon in the repository.
  return is_image_name(name) && (at == kNowhere || is_digest(image.substr(at + 1)));
}

}  // namespace

std::string_view default_pull_policy(std::string_view image) { return means_latest(image) ? "Always" : "IfNotPresent"; }

}  // namespace kubelith
