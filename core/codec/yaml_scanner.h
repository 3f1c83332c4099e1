// Reads the YAML that nearly all manifests are written in, several times faster than libyaml can.
#pragma once

#include <string_view>

#include "core/codec/yaml_tree.h"

namespace kubelith {

// Reads one document that is a block map, starts a line of the file, and gains a final line break if it has none.
// The tree is then exactly what YamlParser would make. For anything else (an anchor, a tag, a flow collection over
// several lines, any mistake) it returns false, and the document is left to YamlParser.
bool scan_common_yaml(std::string_view text, uint32_t first_line, YamlTree& tree);

}  // namespace kubelith
