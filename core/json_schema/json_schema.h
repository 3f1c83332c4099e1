// JSON Schema files, drafts 4 to 2020-12, which is how users of kubeconform keep the schemas of custom kinds.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/pattern.h"
#include "core/crd/node.h"
#include "core/rules/finding.h"

namespace kubelith::json_schema {

// Immutable once built, so threads may share it.
class JsonSchema {
 public:
  // Gives the text at a path or URL, or throws.
  using Fetch = std::function<std::string(const std::string& location)>;

  // `fetch` is called for `location` and for each other file that `$ref` leads to.
  // Throws ReadError for text that is not JSON, and std::invalid_argument for JSON that is not a schema.
  JsonSchema(const std::string& location, const Fetch& fetch);

  // The findings have no positions.
  std::vector<Finding> check(Value object) const;

 private:
  class Compiler;

  Arena arena_;
  std::deque<crd::Node> nodes_;
  std::deque<crd::JsonSchemaKeywords> keywords_;
  std::map<std::string_view, Pattern> patterns_;
  const crd::Node* root_ = nullptr;
};

}  // namespace kubelith::json_schema
