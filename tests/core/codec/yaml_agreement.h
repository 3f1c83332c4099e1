// Compares the scanner of common YAML with libyaml. The fuzzer uses it too.
#pragma once

#include <optional>
#include <string>

#include "core/base/text.h"
#include "core/codec/yaml_parser.h"
#include "core/codec/yaml_scanner.h"

namespace kubelith {

inline std::string json_and_positions(const YamlTree& tree) {
  std::string out;
  std::vector<Source::Mark> marks;
  tree.write(out, marks);
  for (const Source::Mark& mark : marks) out += concat(' ', mark.position.line, ':', mark.position.column);
  return out;
}

// Nothing if the scanner leaves the text to libyaml.
inline std::optional<std::string> read_by_scanner(std::string_view text) {
  YamlTree tree(InputMode::Kubectl);
  return scan_common_yaml(text, 1, tree) ? std::optional(json_and_positions(tree)) : std::nullopt;
}

inline std::string read_by_libyaml(std::string_view text) {
  YamlTree tree(InputMode::Kubectl);
  try {
    YamlParser parser(text, {1, 1}, InputMode::Kubectl);
    return parser.read(tree) && !parser.find_next_document() ? json_and_positions(tree) : "not one document";
  } catch (const ReadError& error) {
    return error.what();
  }
}

}  // namespace kubelith
