#include "core/base/percent.h"

#include "core/base/text.h"

namespace kubelith {

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() && hex_digit_value(text[i + 1]) >= 0 && hex_digit_value(text[i + 2]) >= 0;
    bytes += is_escape ? static_cast<char>(hex_digit_value(text[i + 1]) * 16 + hex_digit_value(text[i + 2])) : text[i];
    if (is_escape) i += 2;
  }
  return bytes;
}

}  // namespace kubelith
