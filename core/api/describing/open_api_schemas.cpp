#include "core/api/describing/open_api_schemas.h"

#include <algorithm>

#include "core/schema/field_notes.h"
#include "core/schema/traits.h"

namespace kubelith::api {
namespace {

using schema::Shape;

constexpr std::string_view kMachinery = "io.k8s.apimachinery.pkg.";

// From "apps/v1.Deployment" to the name that its Go package gives it.
std::string definition_name(std::string_view record) {
  std::string dotted(record);
  std::replace(dotted.begin(), dotted.end(), '/', '.');
  if (record.starts_with("meta/")) return concat(kMachinery, "apis.", dotted);
  if (record.starts_with("apiextensions/")) return "io.k8s.apiextensions-apiserver.pkg.apis." + dotted;
  return (record.starts_with("apiregistration/") ? "io.k8s.kube-aggregator.pkg.apis." : "io.k8s.api.") + dotted;
}

std::string custom_definition_name(const Resource& resource, std::string_view kind) {
  std::vector<std::string_view> labels = split(resource.group, '.');
  std::reverse(labels.begin(), labels.end());
  return concat(join(labels, "."), '.', resource.version, '.', kind);
}

void add_merge_traits(Json::Members& members, const schema::Field& field, Release release) {
  using Traits = schema::MergeTraits;
  const Traits& traits = schema::merge_traits(field, release);
  std::vector<std::string_view> strategies;
  if (traits.has(Traits::kMerge)) strategies.emplace_back("merge");
  if (traits.has(Traits::kRetainKeys)) strategies.emplace_back("retainKeys");
  if (traits.has(Traits::kReplace)) strategies.emplace_back("replace");
  const Shape shape = schema::type(field.type).shape;
  if (shape == Shape::List) {
    constexpr std::string_view kListTypes[] = {"atomic", "set", "map"};
    members.emplace_back("x-kubernetes-list-map-keys", Json::list_of(traits.list_map_keys).or_absent());
    members.emplace_back("x-kubernetes-list-type", kListTypes[static_cast<size_t>(traits.list_type)]);
  }
  if (shape == Shape::Map && traits.atomic) members.emplace_back("x-kubernetes-map-type", "atomic");
  members.emplace_back("x-kubernetes-patch-merge-key", Json(traits.patch_merge_key).or_absent());
  members.emplace_back("x-kubernetes-patch-strategy", Json(join(strategies, ",")).or_absent());
}

Json allowed_values(schema::TypeId record, size_t position, Release release) {
  const std::span<const schema::FieldNote> notes = schema::kFieldNotes;
  auto note =
      std::partition_point(notes.begin(), notes.end(), [&](const schema::FieldNote& one) { return one.type < record; });
  std::vector<Json> values;
  for (; note != notes.end() && note->type == record; ++note) {
    if (note->field == position && note->releases.contains(release) && std::string_view(note->keyword) == "enum")
      values.push_back(Json::raw(note->json));
  }
  return Json::list(values).or_absent();
}

}  // namespace

Json group_version_kind(TypeName name) {
  return Json::object({{"group", store::KindName::of(name.api_version, "").group},
                       {"kind", name.kind},
                       {"version", name.api_version.substr(name.api_version.find('/') + 1)}});
}

Json SchemaCollection::reference(const std::string& name) const {
  return concat(dialect_ == OpenApi::V2 ? "#/definitions/" : "#/components/schemas/", name);
}

Json SchemaCollection::named_scalar(const std::string& name, const Json::Members& members) {
  schemas_.emplace(concat(kMachinery, name), Json::object(members));
  return reference(concat(kMachinery, name));
}

Json::Members SchemaCollection::members_of(schema::TypeId id) {
  const schema::Type& type = schema::type(id);
  const auto text_or = [&](std::string_view other) -> Json::Members::value_type {
    if (dialect_ == OpenApi::V2) return {"type", "string"};
    return {"oneOf", Json::list({Json::object({{"type", other}}), Json::object({{"type", "string"}})})};
  };
  const Json::Members time{{"type", "string"}, {"format", "date-time"}};
  switch (type.shape) {
    case Shape::String: return {{"type", "string"}};
    case Shape::Bool: return {{"type", "boolean"}};
    case Shape::Int32: return {{"type", "integer"}, {"format", "int32"}};
    case Shape::Int64: return {{"type", "integer"}, {"format", "int64"}};
    case Shape::Double: return {{"type", "number"}, {"format", "double"}};
    case Shape::Bytes: return {{"type", "string"}, {"format", "byte"}};
    case Shape::Quantity: return {{"$ref", named_scalar("api.resource.Quantity", {text_or("number")})}};
    case Shape::IntOrString:
      return {{"$ref", named_scalar("util.intstr.IntOrString", {text_or("integer"), {"format", "int-or-string"}})}};
    case Shape::Time: return {{"$ref", named_scalar("apis.meta.v1.Time", time)}};
    case Shape::MicroTime: return {{"$ref", named_scalar("apis.meta.v1.MicroTime", time)}};
    case Shape::Duration: return {{"$ref", named_scalar("apis.meta.v1.Duration", {{"type", "string"}})}};
    case Shape::Raw: return {{"$ref", named_scalar("apis.meta.v1.FieldsV1", {{"type", "object"}})}};
    case Shape::Any:
    case Shape::Either: return {{"$ref", named_scalar("runtime.RawExtension", {})}};
    case Shape::List: return {{"type", "array"}, {"items", refer_to(type.element)}};
    case Shape::Map: return {{"type", "object"}, {"additionalProperties", refer_to(type.element)}};
    case Shape::Record: break;
  }
  const std::string name = definition_name(type.name);
  // It is entered first, since a type may hold itself.
  if (const auto [place, is_new] = schemas_.try_emplace(name); is_new) place->second = record_schema(id);
  return {{"$ref", reference(name)}};
}

Json SchemaCollection::refer_to(schema::TypeId type) { return Json::object(members_of(type)); }

Json SchemaCollection::field_schema(schema::TypeId record, size_t position) {
  const schema::Field& field = schema::type(record).fields()[position];
  Json::Members members = members_of(field.type);
  if (dialect_ == OpenApi::V3) {
    // In OpenAPI 3, nothing may stand beside a reference.
    if (members[0].first == "$ref") members = {{"allOf", Json::list({Json::object(members)})}};
    if (field.default_json != nullptr) members.emplace_back("default", Json::raw(field.default_json));
    if (field.type == schema::scalar_type(Shape::String))
      members.emplace_back("enum", allowed_values(record, position, release_));
  }
  add_merge_traits(members, field, release_);
  return Json::object(members);
}

Json SchemaCollection::record_schema(schema::TypeId type) {
  const std::span<const schema::Field> fields = schema::type(type).fields();
  Json::Members properties;
  std::vector<std::string_view> required;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].releases.contains(release_)) continue;
    properties.emplace_back(fields[i].name, field_schema(type, i));
    if (schema::is_required(type, i, release_)) required.push_back(fields[i].name);
  }
  std::vector<Json> kinds;
  for (const schema::Kind& kind : schema::kKinds) {
    if (kind.type == type) kinds.push_back(group_version_kind({kind.api_version, kind.name}));
  }
  return Json::object({{"type", "object"},
                       {"required", Json::list_of(required).or_absent()},
                       {"properties", Json::object(properties).or_absent()},
                       {"x-kubernetes-group-version-kind", Json::list(kinds).or_absent()},
                       {"x-kubernetes-map-type", schema::is_atomic(type) ? "atomic" : Json()}});
}

// For OpenAPI 2, without what would make an old client refuse an object that the server takes.
Json::Members SchemaCollection::custom_members(Value schema) const {
  const bool is_v2 = dialect_ == OpenApi::V2;
  const bool is_open =
      is_v2 && (schema.get("x-kubernetes-preserve-unknown-fields").as_bool() || schema.get("nullable").as_bool());
  Json::Members members;
  schema.for_each_member([&](std::string_view key, Value value) {
    const bool is_of_v3 =
        key == "allOf" || key == "anyOf" || key == "oneOf" || key == "not" || key == "nullable" || key == "default";
    if ((is_v2 && is_of_v3) || (is_open && (key == "type" || key == "properties" || key == "items"))) return;
    if (key == "properties") {
      Json::Members properties;
      for (const Entry& entry : value.entries())
        properties.emplace_back(entry.key.as_string(), custom_schema(entry.value));
      members.emplace_back(key, Json::object(properties));
    } else {
      members.emplace_back(key, value.type() == schema.type() ? custom_schema(value) : Json(value));
    }
  });
  return members;
}

Json SchemaCollection::custom_schema(Value schema) const {
  return dialect_ == OpenApi::V3 ? Json(schema) : Json::object(custom_members(schema));
}

Json SchemaCollection::refer_to_kind(const Resource& resource) {
  if (resource.custom == nullptr) return refer_to(resource.type);
  const std::string name = custom_definition_name(resource, resource.kind);
  if (const auto [place, is_new] = schemas_.try_emplace(name); is_new) {
    const Value root = at(resource.custom_version, "schema.openAPIV3Schema");
    const Json text = Json::object({{"type", "string"}});
    Json::Members properties{
        {"apiVersion", text}, {"kind", text}, {"metadata", refer_to(schema::find_type("meta/v1.ObjectMeta"))}};
    for (const Entry& entry : root.get("properties").entries()) {
      const std::string_view key = entry.key.as_string();
      if (key != "apiVersion" && key != "kind" && key != "metadata")
        properties.emplace_back(key, custom_schema(entry.value));
    }
    Json::Members members = custom_members(root);
    std::erase_if(members, [](const auto& member) { return member.first == "properties" || member.first == "type"; });
    members.emplace_back("type", "object");
    if (dialect_ == OpenApi::V3 || !root.get("x-kubernetes-preserve-unknown-fields").as_bool())
      members.emplace_back("properties", Json::object(properties));
    members.emplace_back("x-kubernetes-group-version-kind",
                         Json::list({group_version_kind(type_name_of(resource, ""))}));
    place->second = Json::object(members);
  }
  return Json::object({{"$ref", reference(name)}});
}

Json SchemaCollection::refer_to_list(const Resource& resource) {
  const TypeName list{resource.api_version, resource.list_kind};
  if (resource.custom == nullptr) return refer_to(list.type());
  const std::string name = custom_definition_name(resource, resource.list_kind);
  const Json text = Json::object({{"type", "string"}});
  const Json properties =
      Json::object({{"apiVersion", text},
                    {"items", Json::object({{"type", "array"}, {"items", refer_to_kind(resource)}})},
                    {"kind", text},
                    {"metadata", refer_to(schema::find_type("meta/v1.ListMeta"))}});
  schemas_[name] = Json::object({{"type", "object"},
                                 {"required", Json::list({"items"})},
                                 {"properties", properties},
                                 {"x-kubernetes-group-version-kind", Json::list({group_version_kind(list)})}});
  return Json::object({{"$ref", reference(name)}});
}

Json SchemaCollection::all() const { return Json::object({schemas_.begin(), schemas_.end()}); }

}  // namespace kubelith::api
