// Values to JSON, for a caller that has a better place for the text than a std::string.
#pragma once

#include <functional>
#include <string_view>

#include "core/document/value.h"

namespace kubelith {

// Gives the text of write_json() to `put` in pieces of some kilobytes, none of which ends inside a character.
void write_json_pieces(const std::function<void(std::string_view)>& put, Value value, int indent = 0);

}  // namespace kubelith
