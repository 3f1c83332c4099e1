#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/pipeline/custom_resources.h"

namespace kubelith {

struct ValidatorOptions {
  Release release = kNewestRelease;
  std::vector<std::pair<std::string, bool>> feature_gates;
  std::vector<SchemaSource> schemas;
};

// Gives the API server's verdict. It is immutable, and threads share it freely.
class Validator {
 public:
  // Throws std::invalid_argument for a feature gate that cannot be set.
  explicit Validator(const ValidatorOptions& options);
  // The release and gates of `base`, with these CRDs instead of its own. Those that both have are compiled only once.
  Validator(const Validator& base, std::vector<SchemaSource> schemas);

  // `scratch` may be reset once the outcome's values are no longer needed.
  Outcome judge(Arena& scratch, const Request& request) const;

  // Judges `subject` as an update of `previous` or, if that is empty, as a create.
  Report check(Arena& scratch, Subject subject, Subject previous = {}) const;
  // The same, and if the object is valid `stored` is what the server would return. It borrows from all the arguments.
  Report dry_run(Arena& scratch, Subject subject, Subject previous, Value& stored) const;

  // A stored object as the server would give it in another version of its kind. Absent if either is unknown.
  Value read_as(Arena& scratch, Subject stored, std::string_view api_version) const;

  // Equal for two objects exactly if one would be an update of the other. Empty for an object with no name.
  std::string identity(const Object& object, std::string_view default_namespace = {}) const;
  // That of an object of the same kind with this namespace and name.
  std::string identity(const Object& object, std::string_view space, std::string_view name) const;
  std::optional<bool> is_namespaced_if_known(const Object& object) const;
  // A kind that nothing defines is taken to be.
  bool is_namespaced(const Object& object) const { return is_namespaced_if_known(object).value_or(true); }

  ValidatorOptions options() const { return {catalog_->release(), feature_gates_, schemas_}; }
  std::span<const SchemaSource> schemas() const { return schemas_; }
  const Catalog& catalog() const { return *catalog_; }
  const CustomResources& custom_resources() const { return custom_resources_; }

 private:
  std::shared_ptr<const Catalog> catalog_;
  std::vector<std::pair<std::string, bool>> feature_gates_;
  std::vector<SchemaSource> schemas_;
  CustomResources custom_resources_;
};

}  // namespace kubelith
