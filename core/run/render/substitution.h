// Flux's `${NAME}` in the text of a build.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace kubelith::render {

struct Variables {
  // No value stands for one that cannot be known, such as an encrypted one.
  std::map<std::string, std::optional<std::string>, std::less<>> values;
  bool has_unknown_names = false;  // a source of them is not at hand
};

// What cannot be known is left as it is written. So is a document that has substitution disabled.
std::string substituted(std::string_view documents, const Variables& variables);

}  // namespace kubelith::render
