#pragma once

#include <string_view>

namespace kubelith {

// Whether Go's unicode.IsPrint holds for each character. Code points that no character has yet pass too.
bool is_printable_text(std::string_view text);

}  // namespace kubelith
