#pragma once

#include <string>
#include <string_view>

namespace kubelith {

// For names, so it is short and not fast.
std::string sha256_in_hex(std::string_view text);

}  // namespace kubelith
