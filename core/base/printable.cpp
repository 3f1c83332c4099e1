#include "core/base/printable.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith {
namespace {

bool is_printable_character(char32_t character) {
  constexpr char32_t kUnprintable[][2] = {
      {0, 0x1f},        {0x7f, 0xa0},     {0xad, 0xad},     {0x600, 0x605},     {0x61c, 0x61c},     {0x1680, 0x1680},
      {0x180e, 0x180e}, {0x2000, 0x200f}, {0x2028, 0x202f}, {0x205f, 0x206f},   {0x3000, 0x3000},   {0xd800, 0xf8ff},
      {0xfeff, 0xfeff}, {0xfff0, 0xfffb}, {0xfffe, 0xffff}, {0xe0000, 0xe00ff}, {0xe01f0, 0x10ffff}};
  return std::none_of(std::begin(kUnprintable), std::end(kUnprintable),
                      [&](const auto& range) { return range[0] <= character && character <= range[1]; });
}

}  // namespace

bool is_printable_text(std::string_view text) {
  for (size_t position = 0; position < text.size();) {
    if (!is_printable_character(next_character(text, position))) return false;
  }
  return true;
}

}  // namespace kubelith
