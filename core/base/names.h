#pragma once

#include <cstddef>
#include <string_view>

// The forms that Kubernetes requires of names and keys. Each test includes the form's length limit.
namespace kubelith {

inline constexpr size_t kLongestLabel = 63;
inline constexpr size_t kLongestSubdomain = 253;

// The server reports a broken length limit and a broken form separately; these two test the form alone.
bool has_dns1123_label_form(std::string_view text);
bool has_dns1123_subdomain_form(std::string_view text);

// "my-name", "123": lower-case letters, digits, and hyphens inside.
bool is_dns1123_label(std::string_view text);
// The same, starting with a letter.
bool is_dns1035_label(std::string_view text);
// "example.com". The whole is limited in length, but its labels are not.
bool is_dns1123_subdomain(std::string_view text);
// "_sip._tcp.example.com".
bool is_dns1123_subdomain_with_underscore(std::string_view text);
// "*.example.com".
bool is_wildcard_dns1123_subdomain(std::string_view text);
// Two labels or more, and perhaps a final dot.
bool is_fully_qualified_domain_name(std::string_view text);
// A subdomain of three labels or more.
bool is_fully_qualified_name(std::string_view text);
// "example.com/some/path".
bool is_domain_prefixed_path(std::string_view text);

// The key of a label: "My.Name", "example.com/my_name".
bool is_qualified_name(std::string_view text);
// May be empty.
bool is_label_value(std::string_view text);

// Anything without "/" or "%", even nothing; a whole name is also neither "." nor "..".
bool is_path_segment_name(std::string_view text);
bool is_path_segment_prefix(std::string_view text);

// An IANA service name: "http-2".
bool is_port_name(std::string_view text);
bool is_config_map_key(std::string_view text);
bool is_env_var_name(std::string_view text);
// Printable ASCII without "=".
bool is_relaxed_env_var_name(std::string_view text);
bool is_c_identifier(std::string_view text);
bool is_http_header_name(std::string_view text);
// "25%".
bool is_percent(std::string_view text);
// 8-4-4-4-12 hexadecimal digits, in either case.
bool is_uuid(std::string_view text);

}  // namespace kubelith
