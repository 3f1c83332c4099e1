// Says why YAML could not be read, in terms of the mistakes that people make. No message quotes the input,
// which may be a Secret. In each function, `text` stands at `start` in the file.
#pragma once

#include <string_view>

#include "core/document/document.h"

namespace kubelith {

struct YamlProblem {
  std::string_view description;  // libyaml's
  Position position;
  Position context;  // where the construct that was being read starts, if known
};

ReadError yaml_syntax_error(std::string_view text, Position start, const YamlProblem& problem);

// For a byte at or just before `offset` that is not UTF-8, or a character there that YAML forbids.
ReadError bad_character(std::string_view text, Position start, size_t offset);

// Throws if what went wrong at `position` is an action of a Go template.
void refuse_if_template(std::string_view text, Position start, Position position);

}  // namespace kubelith
