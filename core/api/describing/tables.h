// What `kubectl get` prints.
#pragma once

#include <span>
#include <string>

#include "core/api/resources.h"

namespace kubelith::api {

struct TableRequest {
  const Resource& resource;
  TypeName name;                 // of the objects
  std::string_view api_version;  // of the table
  std::string_view included;     // what each row carries: "None", "Metadata" (the default) or "Object"
  bool has_columns = true;       // a watch sends them once
};

// With no `list_metadata`, the table is of one object and has its version. Throws a Refusal.
Json table_of(const TableRequest& request, std::span<const std::string> objects, const Json& list_metadata);

}  // namespace kubelith::api
