// The CustomResourceDefinitions that a validator knows, by the kind that each defines.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/pipeline/request.h"

namespace kubelith {

class Definition;

// An object that may be a CustomResourceDefinition. Any other is passed over.
struct SchemaSource {
  std::string file;  // for messages
  std::shared_ptr<const Document> document;
  const Object* object;
  bool is_input;  // found among the inputs, so one that was given as a schema wins over it
};

class CustomResources {
 public:
  using GroupAndKind = std::pair<std::string_view, std::string_view>;

  // Reads only the names. Throws a ReadError if a CRD that is not among the inputs has no group or no kind.
  explicit CustomResources(const std::vector<SchemaSource>& sources);
  ~CustomResources();

  // Nothing if no CRD defines the object's kind. Otherwise the object as the server would return it,
  // if the request wants that and the object is valid, and else an absent value.
  std::optional<Value> judge(const Request& request) const;
  // Nothing if no CRD defines the object's kind.
  std::optional<bool> is_namespaced(const Object& object) const;

  const std::map<GroupAndKind, std::unique_ptr<Definition>>& definitions() const { return definitions_; }

 private:
  const Definition* find(const Object& object) const;

  std::map<GroupAndKind, std::unique_ptr<Definition>> definitions_;
};

}  // namespace kubelith
