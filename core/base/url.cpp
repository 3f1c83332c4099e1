#include "core/base/url.h"

#include <algorithm>
#include <cstdint>

#include "core/base/ip.h"
#include "core/base/text.h"

namespace kubelith {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kHostMarks = "-_.~!$&'()*+,;=:[]<>\"";
constexpr std::string_view kUserMarks = "-._:~!$&'()*+,;=%@";
constexpr std::string_view kPathMarks = "-_.~$&+,/:;=@";
constexpr std::string_view kWrittenPathMarks = "-_.~$&+,/:;=@!'()*[]%";

enum class Part : uint8_t { kOther, kHost, kZone, kQuery };

bool is_plain(char c, std::string_view marks) {
  return is_ascii_letter(c) || is_ascii_digit(c) || marks.find(c) != kNone;
}

bool all_plain(std::string_view text, std::string_view marks) {
  return std::all_of(text.begin(), text.end(), [marks](char c) { return is_plain(c, marks); });
}

bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == 0x7F; }

// Removes the first `separator` and all after it from `text`, and returns what came after.
std::string_view cut(std::string_view& text, char separator) {
  const size_t at = text.find(separator);
  const std::string_view after = at == kNone ? std::string_view() : text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

bool append_unescaped(std::string& out, std::string_view text, Part part) {
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '%') {
      if (i + 2 >= text.size() || hex_digit_value(text[i + 1]) < 0 || hex_digit_value(text[i + 2]) < 0) return false;
      c = static_cast<char>(hex_digit_value(text[i + 1]) * 16 + hex_digit_value(text[i + 2]));
      i += 2;
      if (part == Part::kHost && c != '%' && is_ascii(c)) return false;
      if (part == Part::kZone && c != '%' && c != ' ' && !is_plain(c, kHostMarks)) return false;
    } else if (part == Part::kHost || part == Part::kZone) {
      if (is_ascii(c) && !is_plain(c, kHostMarks)) return false;
    } else if (part == Part::kQuery && c == '+') {
      c = ' ';
    }
    out += c;
  }
  return true;
}

bool is_optional_port(std::string_view text) {
  if (take_char(text, ':')) take_digits(text);
  return text.empty();
}

bool read_host(std::string_view text, std::string& host) {
  const size_t open = text.rfind('[');
  if (open == kNone) {
    const size_t colon = text.rfind(':');
    return (colon == kNone || is_optional_port(text.substr(colon))) && append_unescaped(host, text, Part::kHost);
  }
  const size_t close = text.rfind(']');
  if (close == kNone || !is_optional_port(text.substr(close + 1))) return false;
  const std::string_view inside = text.substr(open + 1, close - open - 1);
  const std::string_view written = inside.substr(0, inside.find("%25"));
  const std::string_view zone = inside.substr(written.size());
  const std::optional<IpAddress> address = IpAddress::parse(written);
  host = concat('[', written);
  if (!address || address->is_v4() || zone == "%25" || !append_unescaped(host, zone, Part::kZone)) return false;
  host += text.substr(close);
  return true;
}

bool read_authority(std::string_view text, Url& url) {
  if (const size_t at = text.rfind('@'); at != kNone) {
    const std::string_view user = text.substr(0, at);
    std::string unescaped;
    if (!all_plain(user, kUserMarks) || !append_unescaped(unescaped, user, Part::kOther)) return false;
    url.user = user;
    text.remove_prefix(at + 1);
  }
  return read_host(text, url.host);
}

std::optional<Url> read_url(std::string_view text, bool request) {
  if (std::any_of(text.begin(), text.end(), is_control) || text.starts_with(':')) return std::nullopt;
  Url url;
  if (text == "*") {
    url.path = url.raw_path = "*";
    return url;
  }
  if (const size_t colon = text.find(':');
      colon != kNone && is_ascii_letter(text[0]) && all_plain(text.substr(0, colon), "+-.")) {
    url.scheme = ascii_lower(text.substr(0, colon));
    text.remove_prefix(colon + 1);
  }
  url.raw_query = cut(text, '?');
  if (!text.starts_with('/')) {
    if (!url.scheme.empty()) {
      url.opaque = text;
      return url;
    }
    // A colon before any slash could be taken for the end of a scheme.
    if (request || text.find(':') < text.find('/')) return std::nullopt;
  }
  if (text.starts_with("//") && (!url.scheme.empty() || (!request && !text.starts_with("///")))) {
    text.remove_prefix(2);
    const std::string_view authority = text.substr(0, text.find('/'));
    if (!read_authority(authority, url)) return std::nullopt;
    text.remove_prefix(authority.size());
  }
  url.raw_path = text;
  if (!append_unescaped(url.path, text, Part::kOther)) return std::nullopt;
  return url;
}

size_t port_colon(std::string_view host) {
  const size_t colon = host.rfind(':');
  return colon != kNone && is_optional_port(host.substr(colon)) ? colon : kNone;
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text) {
  const std::string_view fragment = cut(text, '#');
  std::optional<Url> url = read_url(text, false);
  if (url && !append_unescaped(url->fragment, fragment, Part::kOther)) return std::nullopt;
  return url;
}

std::optional<Url> Url::parse_request_uri(std::string_view text) { return read_url(text, true); }

std::string_view Url::hostname() const {
  const std::string_view name = std::string_view(host).substr(0, port_colon(host));
  return name.starts_with('[') && name.ends_with(']') ? name.substr(1, name.size() - 2) : name;
}

std::string_view Url::port() const {
  const size_t colon = port_colon(host);
  return colon == kNone ? std::string_view() : std::string_view(host).substr(colon + 1);
}

std::string Url::escaped_path() const {
  if (all_plain(raw_path, kWrittenPathMarks)) return raw_path;
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string out;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    out += is_plain(c, kPathMarks) ? concat(c) : concat('%', kHex[byte >> 4], kHex[byte & 15]);
  }
  return out;
}

std::vector<std::pair<std::string, std::string>> Url::query() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::string_view key : split(raw_query, '&')) {
    if (key.empty() || key.find(';') != kNone) continue;
    const std::string_view value = cut(key, '=');
    std::pair<std::string, std::string> pair;
    if (append_unescaped(pair.first, key, Part::kQuery) && append_unescaped(pair.second, value, Part::kQuery)) {
      pairs.push_back(std::move(pair));
    }
  }
  return pairs;
}

}  // namespace kubelith
