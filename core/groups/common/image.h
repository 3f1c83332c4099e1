#pragma once

#include <string_view>

namespace kubelith {

// "Always" for a well-formed reference whose tag is, or defaults to, latest. Otherwise "IfNotPresent".
std::string_view default_pull_policy(std::string_view image);

}  // namespace kubelith
