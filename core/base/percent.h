#pragma once

#include <string>
#include <string_view>

namespace kubelith {

// With each %XX of a URL as its byte. Any other percent sign stays.
std::string percent_decoded(std::string_view text);

}  // namespace kubelith
