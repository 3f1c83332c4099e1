#pragma once

#include <string>
#include <string_view>

#include "core/gen/apiextensions_v1.h"

namespace kubelith::crd {

// A path such as `.spec.labels['a.b']`, as a rule's fieldPath and a selectable field have it, followed in a schema.
struct FieldPath {
  std::string problem;  // empty if the path is good
  std::string text;     // as a finding's field: `spec.labels[a.b]`
  std::string first_step;
  apiextensions::v1::JSONSchemaProps target;
};

enum class Brackets : bool { Refused, Allowed };

FieldPath resolve_field_path(std::string_view path, apiextensions::v1::JSONSchemaProps schema, Brackets brackets);

}  // namespace kubelith::crd
