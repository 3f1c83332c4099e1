#include "core/typed/source_text.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith::typed {
namespace {

// Controls, line separators, the marks that reorder text, and the byte order mark.
bool is_invisible(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfeff;
}

std::string escape(std::string_view text, bool in_quotes) {
  std::string out;
  for (size_t position = 0; position < text.size();) {
    const char32_t c = next_character(text, position);
    if (is_invisible(c)) {
      out += "\\u";
      for (int shift = 12; shift >= 0; shift -= 4) out += "0123456789abcdef"[c >> shift & 0xf];
    } else {
      if (in_quotes && (c == '"' || c == '\\')) out += '\\';
      append_utf8(out, c);
    }
  }
  return out;
}

}  // namespace

std::string escaped(std::string_view text) { return escape(text, true); }

std::vector<std::string> description_lines(std::string_view description, bool in_quotes) {
  std::vector<std::string> lines;
  for (const std::string_view raw : split(trim_space(description), '\n')) {
    std::string line(trim_space(raw));
    std::replace(line.begin(), line.end(), '\t', ' ');
    if (!line.empty() || (!lines.empty() && !lines.back().empty())) lines.push_back(escape(line, in_quotes));
  }
  return lines;
}

}  // namespace kubelith::typed
