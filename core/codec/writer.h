// Values to text. Reading what was written gives an equal value.
#pragma once

#include <cstddef>
#include <string>

#include "core/document/value.h"

namespace kubelith {

// Appends `value` as JSON: on one line, or with `indent` spaces a level. No line break follows it.
void write_json(std::string& out, Value value, int indent = 0);

// Appends `value` as one YAML document in block style, ending in a line break.
// It reads the same under Kubernetes' rules, YAML 1.1 and YAML 1.2.
void write_yaml(std::string& out, Value value);

// The length of the JSON that kubectl would send, in which `<`, `>` and `&` take six bytes each.
size_t json_size(Value value);

}  // namespace kubelith
