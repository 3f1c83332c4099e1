#include "core/base/formats.h"

#include <algorithm>

#include "core/base/base64.h"
#include "core/base/ip.h"
#include "core/base/names.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/base/url.h"

namespace kubelith {
namespace {

constexpr std::string_view kBlanks = " \t\n\f\r";

bool has(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }
bool all_hex(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return hex_digit_value(c) >= 0; });
}
void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}
// In `shape`, '9' stands for a digit and '_' for a hyphen or a space.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::equal(text.begin(), text.end(), shape.begin(), shape.end(), [](char c, char wanted) {
    return wanted == '9' ? is_ascii_digit(c) : wanted == '_' ? c == '-' || c == ' ' : c == wanted;
  });
}

// `version` and `variants` constrain the first digit of the third and the fourth group, unless they are empty.
bool is_uuid_of(std::string_view text, std::string_view version, std::string_view variants) {
  constexpr size_t kWidths[] = {8, 4, 4, 4, 12};
  for (size_t group = 0; group < std::size(kWidths); ++group) {
    if (group > 0) take_char(text, '-');
    if (text.size() < kWidths[group] || !all_hex(text.substr(0, kWidths[group]))) return false;
    const std::string_view allowed = group == 2 ? version : group == 3 ? variants : "";
    if (!allowed.empty() && !has(allowed, ascii_lower(text[0]))) return false;
    text.remove_prefix(kWidths[group]);
  }
  return text.empty();
}

// Whether `text` holds only letters or, unless `letters_only`, also digits and symbols such as '+' or an emoji.
bool is_host_text(std::string_view text, bool letters_only) {
  if (std::all_of(text.begin(), text.end(), is_ascii)) {
    return std::all_of(text.begin(), text.end(), [&](char c) {
      return is_ascii_letter(c) || (!letters_only && (is_ascii_digit(c) || has("$+<=>^`|~", c)));
    });
  }
  static const std::optional<Pattern> letters = Pattern::compile(R"(^\pL*$)");
  static const std::optional<Pattern> anything = Pattern::compile(R"(^[0-9\pL\pS]*$)");
  const std::optional<Pattern>& pattern = letters_only ? letters : anything;
  return pattern && pattern->search(text);
}

bool is_host_label(std::string_view label) {
  if (label.empty() || label.size() > kLongestLabel || label.front() == '-' || label.back() == '-') return false;
  const std::vector<std::string_view> runs = split(label, '-');
  return std::all_of(runs.begin(), runs.end(), [](std::string_view run) { return is_host_text(run, false); });
}

bool is_hostname(std::string_view text) {
  if (text.empty() || text.size() > 255) return false;
  const std::vector<std::string_view> labels = split(text, '.');
  if (labels.back().size() > kLongestLabel) return false;
  if (labels.size() == 1) {
    // A name without dots may have a hyphen only as its second character.
    size_t second = 0;
    next_character(text, second);
    std::string_view rest = text.substr(second);
    take_char(rest, '-');
    return is_host_text(text.substr(0, second), false) && is_host_text(rest, false);
  }
  return std::all_of(labels.begin(), labels.end() - 1, is_host_label) && count_characters(labels.back()) >= 2 &&
         is_host_text(labels.back(), true);
}

// One address of RFC 5322, as far as Go's net/mail goes: with a display name, in a group, or with a comment after it.
class MailAddress {
 public:
  explicit MailAddress(std::string_view text) : rest_(text) {}
  bool is_valid() { return address(true) && comments() && rest_.empty(); }

 private:
  void blanks() { skip(rest_, " \t"); }

  std::string_view atom() {
    const auto ends = [](char c) { return is_ascii(c) && (c <= ' ' || c == 0x7f || has("()<>[]:;@\\,\"", c)); };
    const std::string_view text = rest_.substr(0, std::find_if(rest_.begin(), rest_.end(), ends) - rest_.begin());
    rest_.remove_prefix(text.size());
    return text;
  }
  bool dot_atom() {
    const std::string_view text = atom();
    return !text.empty() && text.front() != '.' && text.back() != '.' && text.find("..") == std::string_view::npos;
  }

  bool quoted_string() {
    for (size_t i = 1; i < rest_.size(); ++i) {
      if (rest_[i] == '"') {
        rest_.remove_prefix(i + 1);
        return true;
      }
      if (rest_[i] == '\\') ++i;
      if (i == rest_.size()) break;
      if (is_ascii(rest_[i]) && rest_[i] != '\t' && (rest_[i] < ' ' || rest_[i] == 0x7f)) break;
    }
    return false;
  }

  bool comments() {
    for (blanks(); take_char(rest_, '('); blanks()) {
      for (int depth = 1; depth > 0; rest_.remove_prefix(1)) {
        if (rest_.empty()) return false;
        if (rest_[0] == '\\' && rest_.size() > 1) {
          rest_.remove_prefix(1);
        } else if (has("()", rest_[0])) {
          depth += rest_[0] == '(' ? 1 : -1;
        }
      }
    }
    return true;
  }

  bool mailbox() {
    blanks();
    if (rest_.starts_with("\"\"") || !(rest_.starts_with('"') ? quoted_string() : dot_atom())) return false;
    if (!take_char(rest_, '@')) return false;
    blanks();
    if (!take_char(rest_, '[')) return dot_atom();
    const std::string_view literal = rest_.substr(0, rest_.find(']'));
    rest_.remove_prefix(literal.size());
    return take_char(rest_, ']') && IpAddress::parse(literal);
  }

  bool phrase() {
    bool has_word = false;
    while (rest_.starts_with('"') ? quoted_string() : !atom().empty()) {
      has_word = true;
      if (!comments()) return false;
    }
    return has_word;
  }

  bool address(bool may_be_group) {
    blanks();
    const std::string_view start = rest_;
    if (mailbox()) return true;
    rest_ = start;
    if (!rest_.starts_with('<') && !phrase()) return false;
    if (may_be_group && take_char(rest_, ':')) return address(false) && comments() && take_char(rest_, ';');
    return take_char(rest_, '<') && mailbox() && take_char(rest_, '>');
  }

  std::string_view rest_;
};

bool is_mac(std::string_view text) {
  if (text.size() < 14) return false;
  const size_t width = has(":-", text[2]) ? 2 : 4;
  if (width == 4 && text[4] != '.') return false;
  const std::vector<std::string_view> groups = split(text, text[width]);
  const size_t bytes = groups.size() * width / 2;
  return (bytes == 6 || bytes == 8 || bytes == 20) &&
         std::all_of(groups.begin(), groups.end(), [&](auto group) { return group.size() == width && all_hex(group); });
}

bool is_isbn(std::string_view text, size_t length) {
  size_t count = 0;
  size_t checksum = 0;
  for (const char c : text) {
    if (c == '-' || has(kBlanks, c)) continue;
    ++count;
    if (!is_ascii_digit(c) && !(c == 'X' && length == 10 && count == 10)) return false;
    const size_t weight = length == 10 ? count : count % 2 == 0 ? 3 : 1;
    checksum += weight * (c == 'X' ? 10 : c - '0');
  }
  return count == length && checksum % (length == 10 ? 11 : 10) == 0;
}

bool is_credit_card(std::string_view text) {
  // The lowest and highest leading digits of each issuer's numbers, and their length.
  constexpr struct {
    std::string_view low;
    std::string_view high;
    size_t length;
  } kIssuers[] = {{"4", "4", 13},   {"4", "4", 16},       {"51", "55", 16},    {"6011", "6011", 16}, {"65", "65", 16},
                  {"34", "34", 15}, {"37", "37", 15},     {"300", "305", 14},  {"36", "36", 14},     {"38", "38", 14},
                  {"35", "35", 16}, {"2131", "2131", 15}, {"1800", "1800", 15}};
  std::string digits;
  std::copy_if(text.begin(), text.end(), std::back_inserter(digits), is_ascii_digit);
  size_t luhn = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const size_t digit = static_cast<size_t>(digits[digits.size() - 1 - i] - '0') << (i % 2);
    luhn += digit / 10 + digit % 10;
  }
  return luhn % 10 == 0 && std::any_of(std::begin(kIssuers), std::end(kIssuers), [&](const auto& issuer) {
           const std::string_view start = std::string_view(digits).substr(0, issuer.low.size());
           return digits.size() == issuer.length && issuer.low <= start && start <= issuer.high;
         });
}

bool is_hex_color(std::string_view text) {
  take_char(text, '#');
  return (text.size() == 3 || text.size() == 6) && all_hex(text);
}

bool is_rgb_color(std::string_view text) {
  if (!text.starts_with("rgb(")) return false;
  text.remove_prefix(4);
  for (const char separator : {',', ',', ')'}) {
    skip(text, kBlanks);
    const std::string_view digits = take_digits(text);
    if (parse_int64(digits).value_or(256) > 255 || (digits.size() > 1 && digits[0] == '0')) return false;
    skip(text, kBlanks);
    if (!take_char(text, separator)) return false;
  }
  return text.empty();
}

// The nanoseconds in `unit`, or 0.
uint64_t duration_unit(std::string_view unit) {
  constexpr uint64_t kSecond = 1'000'000'000;
  constexpr struct {
    std::string_view symbol;
    std::string_view other_symbol;
    std::string_view stem;
    uint64_t nanos;
  } kUnits[] = {{"ns", "", "nano", 1},
                {"us", "µs", "micro", 1'000},
                {"ms", "", "milli", 1'000'000},
                {"s", "", "sec", kSecond},
                {"m", "", "min", 60 * kSecond},
                {"h", "hr", "hour", 3'600 * kSecond},
                {"d", "", "day", 86'400 * kSecond},
                {"w", "wk", "week", 604'800 * kSecond}};
  for (const auto& each : kUnits) {
    if (unit == each.symbol || unit == each.other_symbol || unit.starts_with(each.stem)) return each.nanos;
  }
  return 0;
}

using Text = std::string_view;
constexpr StringFormat kFormats[] = {
    {"bsonobjectid", [](Text text) { return text.size() == 24 && all_hex(text); }, "24 hexadecimal digits"},
    {"byte", is_openapi_base64, "base64 text"},
    {"cidr", [](Text text) { return Cidr::parse_sloppy(text).has_value(); }, "a network such as 10.0.0.0/8"},
    {"creditcard", is_credit_card, "a credit card number"},
    {"date", is_openapi_date, "a date such as 2024-02-29"},
    {"datetime", is_openapi_date_time, "a time such as 2024-02-29T12:00:00Z"},
    {"duration", [](Text text) { return parse_openapi_duration(text).has_value(); }, "a duration such as 1h30m"},
    {"email", [](Text text) { return MailAddress(text).is_valid(); }, "an email address"},
    {"hexcolor", is_hex_color, "a colour such as #ff8800"},
    {"hostname", is_hostname, "a host name such as www.example.com"},
    {"ipv4", [](Text text) { return has(text, '.') && IpAddress::parse_sloppy(text); }, "an IPv4 address"},
    {"ipv6", [](Text text) { return has(text, ':') && IpAddress::parse(text); }, "an IPv6 address"},
    {"isbn", [](Text text) { return is_isbn(text, 10) || is_isbn(text, 13); }, "an ISBN"},
    {"isbn10", [](Text text) { return is_isbn(text, 10); }, "an ISBN of 10 digits"},
    {"isbn13", [](Text text) { return is_isbn(text, 13); }, "an ISBN of 13 digits"},
    {"k8slongname", is_dns1123_subdomain, "a lower-case DNS name of at most 253 characters", 35},
    {"k8sshortname", is_dns1123_label, "a lower-case DNS label of at most 63 characters", 35},
    {"mac", is_mac, "a MAC address such as 00:1a:2b:3c:4d:5e"},
    {"password", [](Text) { return true; }, "any text"},
    {"rgbcolor", is_rgb_color, "a colour such as rgb(255,136,0)"},
    {"ssn", [](Text text) { return has_shape(text, "999_99_9999"); }, "a number such as 123-45-6789"},
    {"uri", is_openapi_uri, "an absolute URI or path"},
    {"uuid", is_openapi_uuid, "a UUID"},
    {"uuid3", [](Text text) { return is_uuid_of(text, "3", ""); }, "a version 3 UUID"},
    {"uuid4", [](Text text) { return is_uuid_of(text, "4", "89ab"); }, "a version 4 UUID"},
    {"uuid5", [](Text text) { return is_uuid_of(text, "5", "89ab"); }, "a version 5 UUID"},
};

}  // namespace

const StringFormat* find_format(std::string_view name, uint8_t release) {
  std::string plain(name);
  std::erase(plain, '-');
  for (const StringFormat& format : kFormats) {
    if (format.name == plain) return format.since <= release ? &format : nullptr;
  }
  return nullptr;
}

bool is_openapi_uri(std::string_view text) { return Url::parse_request_uri(text).has_value(); }

bool is_openapi_uuid(std::string_view text) { return is_uuid_of(text, "", ""); }

bool is_openapi_base64(std::string_view text) {
  return !text.empty() && !has(text, '\n') && !has(text, '\r') && base64_decoded_size(text);
}

bool is_openapi_date(std::string_view text) { return parse_date(text).has_value(); }

// Looser than RFC 3339: any character may start the fraction, an offset is any digits, and a second T ends the text.
bool is_openapi_date_time(std::string_view text) {
  if (text.size() < 20 || ascii_lower(text[10]) != 't' || !is_openapi_date(text.substr(0, 10))) return false;
  text = text.substr(11, text.find_first_of("Tt", 11) - 11);
  if (!has_shape(text.substr(0, 8), "99:99:99") || text.substr(0, 2) > "23" || text[3] > '5' || text[6] > '5') {
    return false;
  }
  text.remove_prefix(8);
  if (text.ends_with('Z') || text.ends_with('z')) {
    text.remove_suffix(1);
  } else if (text.size() >= 6 && has("+-", text[text.size() - 6]) && has_shape(text.substr(text.size() - 5), "99:99")) {
    text.remove_suffix(6);
  } else {
    return false;
  }
  if (text.empty()) return true;
  size_t digits = 0;
  if (next_character(text, digits) == '\n') return false;
  text.remove_prefix(digits);
  return !take_digits(text).empty() && text.empty();
}

std::optional<int64_t> parse_openapi_duration(std::string_view text) {
  if (const std::optional<int64_t> nanos = parse_duration(text)) return nanos;
  std::optional<uint64_t> total;  // wraps around, as it does in the server
  while (!text.empty()) {
    const std::string_view digits = take_digits(text);
    if (digits.empty()) {
      text.remove_prefix(1);
      continue;
    }
    skip(text, kBlanks);
    size_t length = 0;
    while (length < text.size() && (is_ascii_letter(text[length]) || text.substr(length).starts_with("µ"))) {
      length += is_ascii(text[length]) ? 1 : 2;
    }
    if (length == 0) continue;
    const std::optional<int64_t> amount = parse_int64(digits);
    if (!amount) return std::nullopt;
    if (const uint64_t unit = duration_unit(ascii_lower(text.substr(0, length)))) {
      total = total.value_or(0) + static_cast<uint64_t>(*amount) * unit;
    }
  }
  return total ? std::optional(static_cast<int64_t>(*total)) : std::nullopt;
}

}  // namespace kubelith
