// The CustomResourceDefinitions that a validator knows, by the kind that each defines.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/pipeline/catalog.h"
#include "core/pipeline/request.h"

namespace kubelith {

class Definition;

// An object that may be a CustomResourceDefinition. Any other is passed over.
struct SchemaSource {
  // Of two for one kind, the one whose origin comes first here is used.
  enum class Origin : uint8_t { Given, Input, Cluster };

  std::string file;  // for messages
  std::shared_ptr<const Document> document;
  const Object* object;
  Origin origin;
};

class CustomResources {
 public:
  using GroupAndKind = std::pair<std::string_view, std::string_view>;

  // Reads only the names. Throws a ReadError if a CRD that was given as a schema has no group or no kind.
  // What `earlier` has compiled from the same sources is shared, so it must be for the same release and gates.
  explicit CustomResources(const std::vector<SchemaSource>& sources, const CustomResources* earlier = nullptr);

  // Null if no CRD defines the kind.
  const Definition* find(std::string_view group, std::string_view kind) const;
  const std::map<GroupAndKind, std::shared_ptr<Definition>>& definitions() const { return definitions_; }

 private:
  void add(const SchemaSource& source);

  std::map<GroupAndKind, std::shared_ptr<Definition>> definitions_;
};

}  // namespace kubelith
