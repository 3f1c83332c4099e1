// YAML text to trees, through libyaml, refusing what the parser in Kubernetes refuses.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "core/codec/yaml_tree.h"

namespace kubelith {

class YamlParser {
 public:
  // `text` is UTF-8 and stands at `start` in the file. In kubectl mode it gains a final line break if it has none.
  YamlParser(std::string_view text, Position start, InputMode mode);
  ~YamlParser();

  // Reads the next document into `tree`, or returns false at the end. Throws ReadError.
  bool read(YamlTree& tree);

  // After a document: where the next one that is not empty starts. Throws ReadError for text that belongs to none.
  std::optional<Position> find_next_document();

 private:
  class Events;
  std::unique_ptr<Events> events_;
};

}  // namespace kubelith
