// The path of an object whose kind a CustomResourceDefinition defines.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/pipeline/request.h"

namespace kubelith {

// An object that may be a CustomResourceDefinition. Any other is passed over.
struct SchemaSource {
  std::string file;  // for messages
  std::shared_ptr<const Document> document;
  const Object* object;
  bool is_input;  // found among the inputs, so one that was given as a schema wins over it
};

class CustomResources {
 public:
  explicit CustomResources(std::vector<SchemaSource> sources) : sources_(std::move(sources)) {}

  // Nothing if no CRD defines the object's kind. Otherwise the object as the server would return it,
  // if the request wants that and the object is valid, and else an absent value.
  std::optional<Value> judge(const Request& /*request*/) const { return std::nullopt; }
  // Nothing if no CRD defines the object's kind.
  std::optional<bool> is_namespaced(const Object& /*object*/) const { return std::nullopt; }

 private:
  std::vector<SchemaSource> sources_;
};

}  // namespace kubelith
