#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kubelith {

struct TranslatedPattern {
  std::string text;
  std::string problem;  // if it is one that Go refuses and RE2 might not
};

// Rewrites a regular expression in RE2's syntax from that of the Go with which `release` is built.
TranslatedPattern in_re2_syntax(std::string_view source, uint8_t release);

}  // namespace kubelith
