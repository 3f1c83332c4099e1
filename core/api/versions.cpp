#include "core/api/versions.h"

#include "core/api/conversion_webhook.h"
#include "core/api/kept_form.h"
#include "core/api/media.h"
#include "core/codec/json_reader.h"

namespace kubelith::api {
namespace {

// The fields of an Event that have one name in the core group and another in events.k8s.io.
constexpr std::pair<std::string_view, std::string_view> kEventFields[] = {
    {"involvedObject", "regarding"},
    {"message", "note"},
    {"source", "deprecatedSource"},
    {"firstTimestamp", "deprecatedFirstTimestamp"},
    {"lastTimestamp", "deprecatedLastTimestamp"},
    {"count", "deprecatedCount"},
    {"reportingComponent", "reportingController"},
    {"reportingInstance", "reportingInstance"},
};

std::string convert_event(Value event, std::string_view api_version) {
  const bool to_core = api_version == "v1";
  Json::Members members;
  event.for_each_member([&](std::string_view name, Value value) {
    for (const auto& [core_name, new_name] : kEventFields) {
      if (name == (to_core ? new_name : core_name)) name = to_core ? core_name : new_name;
    }
    // Only the core group writes these when they are empty.
    const bool is_omitted = name.starts_with("reporting") && value.as_string().empty();
    if (!is_omitted) members.emplace_back(name, name == "apiVersion" ? Json(api_version) : Json(value));
  });
  Tree converted(Json::object(members).text(), TypeName{api_version, "Event"}.type());
  for (const std::string_view name : {"reportingComponent", "reportingInstance"}) {
    if (to_core && converted[name].is_absent()) converted.set(name, "");
  }
  return converted.text();
}

// Prunes and defaults it by the schema of its own version, and then by that of the resource's.
std::string through_pipeline(const Resource& resource, std::string_view json, std::string_view api_version) {
  const auto document = document_of_json(json, {api_version, resource.kind});
  Arena arena;
  const Value read =
      resource.validator->read_as(arena, {document.get(), document->objects.data()}, resource.api_version);
  if (read.is_absent())
    throw internal_error(concat("an object is stored as ", api_version, ", which its CRD no longer has"));
  Tree result(read);
  result.set("metadata.managedFields", at(document->root, "metadata.managedFields"));
  return result.text();
}

std::string read_without_webhook(const Resource& resource, const Stored& object) {
  if (resource.is("", "Service")) return without_hidden_fields(object);
  // Each change to a CRD brings a new loader, and perhaps new defaults.
  if (object.api_version == resource.api_version && object.loader == resource.loader) return object.json;
  if (resource.is("events.k8s.io", "Event")) return convert_event(object.tree().root(), resource.api_version);
  return through_pipeline(resource, object.json, object.api_version);
}

}  // namespace

bool needs_webhook_to_read(const Resource& resource, const Stored& object) {
  return resource.custom != nullptr && resource.custom->converts_by_webhook &&
         object.api_version != resource.api_version;
}

std::string read_as(Cluster& cluster, const Resource& resource, const StoredPtr& object) {
  if (!needs_webhook_to_read(resource, *object)) return read_without_webhook(resource, *object);
  return read_as(cluster, resource, std::span(&object, 1)).front();
}

std::vector<std::string> read_as(Cluster& cluster, const Resource& resource, std::span<const StoredPtr> objects) {
  std::vector<std::string> foreign;
  for (const StoredPtr& object : objects) {
    if (needs_webhook_to_read(resource, *object)) foreign.push_back(object->json);
  }
  if (!foreign.empty()) foreign = convert_by_webhook(cluster, resource, foreign, resource.api_version);
  auto converted = foreign.begin();
  std::vector<std::string> read;
  read.reserve(objects.size());
  for (const StoredPtr& object : objects) {
    read.push_back(needs_webhook_to_read(resource, *object)
                       ? through_pipeline(resource, *converted++, resource.api_version)
                       : read_without_webhook(resource, *object));
  }
  return read;
}

bool needs_conversion_to_store(const Resource& resource) {
  if (resource.custom == nullptr) return resource.is("events.k8s.io", "Event");
  return resource.custom->converts_by_webhook && resource.api_version != resource.custom->storage_api_version;
}

std::string convert_to_store(Cluster& cluster, const Resource& resource, const Tree& object) {
  if (resource.custom == nullptr) return convert_event(object.root(), "v1");
  const Resource storage{
      .api_version = resource.custom->storage_api_version, .kind = resource.kind, .validator = resource.validator};
  const std::string json = convert_by_webhook(cluster, resource, {object.text()}, storage.api_version).front();
  return through_pipeline(storage, json, storage.api_version);
}

}  // namespace kubelith::api
