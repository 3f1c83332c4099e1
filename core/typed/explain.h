// Kinds and their fields as JSON values. docs/explain.md describes them.
#pragma once

#include <string>
#include <string_view>

#include "core/pipeline/validator.h"

namespace kubelith::typed {

struct Question {
  std::string_view path;         // "Deployment.spec.replicas"
  std::string_view api_version;  // empty for the preferred one
  std::string descriptions;      // a path, as Descriptions takes it
  int depth;                     // how many levels of fields to give; all if it is negative
};

// Throws std::invalid_argument for an unknown kind or field, and what Descriptions throws.
Value explain(Arena& arena, const Validator& validator, const Question& question);

// The kinds whose objects can be created.
Value list_kinds(Arena& arena, const Validator& validator);

}  // namespace kubelith::typed
