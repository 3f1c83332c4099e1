// Users' text, made safe to stand in generated source code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kubelith::typed {

// For between double quotes, in Python and in Go: `\`, `"` and all that a terminal or an editor would act on are
// escaped.
std::string escaped(std::string_view text);

// The lines of a description, trimmed, with no tab and no two blank ones in a row. None holds a line break of any kind.
// With `in_quotes` they are escaped(); otherwise `\` and `"` are left as they are.
std::vector<std::string> description_lines(std::string_view description, bool in_quotes);

}  // namespace kubelith::typed
