#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace kubelith {

// The standard alphabet, as Go reads it: padding is required, and line breaks are skipped.
std::optional<size_t> base64_decoded_size(std::string_view text);
std::optional<std::string> base64_decode(std::string_view text);
std::string base64_encode(std::string_view bytes);

}  // namespace kubelith
