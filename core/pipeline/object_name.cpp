#include "core/pipeline/object_name.h"

#include <memory>

namespace kubelith {

ObjectName name_of(const Object& object) {
  // No valid name is half as long, and a name is shown with every finding.
  constexpr size_t kMostBytes = 512;
  const Value metadata = object.value.get("metadata");
  return {capped(object.api_version, kMostBytes), capped(object.kind, kMostBytes),
          capped(metadata.get("namespace").as_string(), kMostBytes),
          capped(metadata.get("name").as_string(), kMostBytes)};
}

void name_findings(const ObjectName& object, std::initializer_list<std::vector<Finding>*> lists) {
  std::shared_ptr<const ObjectName> shared;
  for (std::vector<Finding>* findings : lists) {
    for (Finding& finding : *findings) {
      if (finding.object) continue;
      if (!shared) shared = std::make_shared<const ObjectName>(object);
      finding.object = shared;
    }
  }
}

}  // namespace kubelith
