// The string formats of OpenAPI that the API server enforces in custom resources.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kubelith {

struct StringFormat {
  std::string_view name;  // without hyphens: "datetime"
  bool (*matches)(std::string_view text);
  std::string_view expectation;  // for a message: "a date such as 2024-02-29"
  uint8_t since = 0;             // the first release that enforces it
};

// Hyphens in `name` do not count. Null if that release ignores the format.
const StringFormat* find_format(std::string_view name, uint8_t release);

bool is_openapi_uri(std::string_view text);
// Unlike is_uuid(), this lets each hyphen be left out.
bool is_openapi_uuid(std::string_view text);
bool is_openapi_base64(std::string_view text);
bool is_openapi_date(std::string_view text);
bool is_openapi_date_time(std::string_view text);

// In nanoseconds: a Go duration, or any text with amounts such as "2d" or "3 weeks" in it.
std::optional<int64_t> parse_openapi_duration(std::string_view text);

}  // namespace kubelith
