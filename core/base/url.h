#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kubelith {

// scheme://user@host/path?raw_query#fragment, or scheme:opaque?raw_query#fragment, as Go's net/url reads them.
struct Url {
  std::string scheme;  // In lower case.
  std::string opaque;
  std::optional<std::string> user;  // As written, with the password.
  std::string host;                 // With the port, and with brackets around an IPv6 address.
  std::string path;                 // Unescaped, as are the host and the fragment.
  std::string raw_path;
  std::string raw_query;
  std::string fragment;

  // Absolute or relative.
  static std::optional<Url> parse(std::string_view text);
  // An absolute URL or an absolute path, in which "#" has no special meaning.
  static std::optional<Url> parse_request_uri(std::string_view text);

  std::string_view hostname() const;
  std::string_view port() const;
  std::string escaped_path() const;
  // Unescaped keys and values, in order. Malformed pairs are left out.
  std::vector<std::pair<std::string, std::string>> query() const;

  bool operator==(const Url&) const = default;
};

}  // namespace kubelith
