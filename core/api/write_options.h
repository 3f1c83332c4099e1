// The query parameters of a create, a replace or a patch.
#pragma once

#include "core/api/call.h"
#include "core/pipeline/request.h"

namespace kubelith::api {

struct WriteOptions {
  // Throws a Refusal.
  explicit WriteOptions(const Call& call);

  // As a webhook is told them.
  Json as_json() const;

  std::string_view kind;  // "CreateOptions"
  bool is_dry_run;
  std::string_view named_manager;
  std::string_view field_manager;  // that, or else the program of the User-Agent
  std::string_view named_validation;
  FieldValidation field_validation;
  bool forces_conflicts;
};

void check_dry_run(const std::vector<std::string_view>& values, std::vector<Cause>& faults);

}  // namespace kubelith::api
