// The schemas of an OpenAPI document. Built-in types have no descriptions, which kubelith does not ship.
#pragma once

#include <map>
#include <string>

#include "core/api/resources.h"

namespace kubelith::api {

enum class OpenApi : uint8_t { V2, V3 };

class SchemaCollection {
 public:
  SchemaCollection(OpenApi dialect, Release release) : dialect_(dialect), release_(release) {}

  // These give a reference, and collect the schema with all that it refers to.
  Json refer_to(schema::TypeId type);
  Json refer_to_kind(const Resource& resource);
  Json refer_to_list(const Resource& resource);

  Json all() const;

 private:
  Json reference(const std::string& name) const;
  Json named_scalar(const std::string& name, const Json::Members& members);
  Json::Members members_of(schema::TypeId type);
  Json field_schema(schema::TypeId record, size_t position);
  Json record_schema(schema::TypeId type);
  Json::Members custom_members(Value schema) const;
  Json custom_schema(Value schema) const;

  OpenApi dialect_;
  Release release_;
  std::map<std::string, Json> schemas_;
};

Json group_version_kind(TypeName name);

// An OpenAPI 2 document in the protobuf of gnostic, which is the only form that client-go reads.
std::string open_api_v2_protobuf(Value document);

}  // namespace kubelith::api
