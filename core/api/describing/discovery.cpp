#include "core/api/describing/discovery.h"

#include <algorithm>

#include "core/api/describing/open_api.h"
#include "core/api/media.h"

namespace kubelith::api {
namespace {

using ResourceSpan = std::span<const ResourcePtr>;

constexpr std::string_view kAggregatedType = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

bool is_health_path(std::string_view path) {
  const std::string_view first = path.substr(0, path.find('/', 1));
  return first == "/healthz" || first == "/livez" || first == "/readyz";
}

std::vector<ResourceSpan> groups_in(ResourceSpan resources) { return runs_of(resources, &Resource::group); }
std::vector<ResourceSpan> versions_in(ResourceSpan resources) { return runs_of(resources, &Resource::api_version); }

Json version_info(Release release) {
  const std::string minor = std::to_string(release);
  return Json::object({{"major", "1"},
                       {"minor", minor},
                       {"emulationMajor", "1"},
                       {"emulationMinor", minor},
                       {"gitVersion", concat("v1.", minor, ".0+kubelith")},
                       {"gitCommit", ""},
                       {"gitTreeState", ""},
                       {"buildDate", "1970-01-01T00:00:00Z"},
                       {"goVersion", ""},
                       {"compiler", ""},
                       {"platform", "kubelith"}});
}

Json response_kind(TypeName name) {
  const store::KindName kind = store::KindName::of(name.api_version, name.kind);
  const std::string_view version = name.api_version.substr(name.api_version.find('/') + 1);
  return Json::object({{"group", kind.group}, {"version", version}, {"kind", name.kind}});
}

Json aggregated_resource(const Resource& resource) {
  std::vector<Json> subresources;
  subresources.reserve(resource.subresources.size());
  for (const std::string_view name : resource.subresources) {
    subresources.push_back(Json::object({{"subresource", name},
                                         {"responseKind", response_kind(type_name_of(resource, name))},
                                         {"verbs", Json::list_of(resource.verbs(name))}}));
  }
  return Json::object({{"resource", resource.plural},
                       {"responseKind", response_kind(type_name_of(resource, ""))},
                       {"scope", resource.is_namespaced ? "Namespaced" : "Cluster"},
                       {"singularResource", resource.singular},
                       {"verbs", Json::list_of(resource.verbs())},
                       {"shortNames", Json::list_of(resource.short_names).or_absent()},
                       {"categories", Json::list_of(resource.categories).or_absent()},
                       {"subresources", Json::list(subresources).or_absent()}});
}

Json aggregated_discovery(ResourceSpan resources) {
  std::vector<Json> groups;
  for (const ResourceSpan group : groups_in(resources)) {
    std::vector<Json> versions;
    for (const ResourceSpan version : versions_in(group)) {
      std::vector<Json> listed;
      for (const ResourcePtr& resource : version) listed.push_back(aggregated_resource(*resource));
      versions.push_back(Json::object(
          {{"version", version[0]->version}, {"resources", Json::list(listed)}, {"freshness", "Current"}}));
    }
    const Json metadata = Json::object({{"name", Json(group[0]->group).or_absent()}});
    groups.push_back(Json::object({{"metadata", metadata}, {"versions", Json::list(versions)}}));
  }
  return Json::object({{"kind", "APIGroupDiscoveryList"},
                       {"apiVersion", "apidiscovery.k8s.io/v2"},
                       {"metadata", Json::object({})},
                       {"items", Json::list(groups)}});
}

Json legacy_group(ResourceSpan group, bool stands_alone) {
  std::vector<Json> versions;
  for (const ResourceSpan version : versions_in(group))
    versions.push_back(Json::object({{"groupVersion", version[0]->api_version}, {"version", version[0]->version}}));
  return Json::object({{"kind", stands_alone ? "APIGroup" : Json()},
                       {"apiVersion", stands_alone ? "v1" : Json()},
                       {"name", group[0]->group},
                       {"versions", Json::list(versions)},
                       {"preferredVersion", versions[0]}});
}

Json legacy_groups(ResourceSpan resources) {
  std::vector<Json> groups;
  for (const ResourceSpan group : groups_in(resources)) groups.push_back(legacy_group(group, false));
  return Json::object({{"kind", "APIGroupList"}, {"apiVersion", "v1"}, {"groups", Json::list(groups)}});
}

Json legacy_core_versions(const HttpRequest& http) {
  const Json address = Json::object({{"clientCIDR", "0.0.0.0/0"}, {"serverAddress", http.header("host")}});
  return Json::object({{"kind", "APIVersions"},
                       {"versions", Json::list({"v1"})},
                       {"serverAddressByClientCIDRs", Json::list({address})}});
}

Json legacy_resources(ResourceSpan version) {
  std::vector<Json> listed;
  for (const ResourcePtr& resource : version) {
    listed.push_back(Json::object({{"name", resource->plural},
                                   {"singularName", resource->singular},
                                   {"namespaced", resource->is_namespaced},
                                   {"kind", resource->kind},
                                   {"verbs", Json::list_of(resource->verbs())},
                                   {"shortNames", Json::list_of(resource->short_names).or_absent()},
                                   {"categories", Json::list_of(resource->categories).or_absent()}}));
    for (const std::string_view name : resource->subresources) {
      const TypeName type = type_name_of(*resource, name);
      const bool is_foreign = type.api_version != resource->api_version;
      listed.push_back(Json::object({{"name", concat(resource->plural, '/', name)},
                                     {"singularName", ""},
                                     {"namespaced", resource->is_namespaced},
                                     {"group", is_foreign ? store::KindName::of(type.api_version, "").group : Json()},
                                     {"version", is_foreign ? "v1" : Json()},
                                     {"kind", type.kind},
                                     {"verbs", Json::list_of(resource->verbs(name))}}));
    }
  }
  return Json::object({{"kind", "APIResourceList"},
                       {"apiVersion", version[0]->group.empty() ? Json() : "v1"},
                       {"groupVersion", version[0]->api_version},
                       {"resources", Json::list(listed)}});
}

Json root_paths(ResourceSpan resources) {
  std::set<std::string> paths{"/api",        "/apis",       "/healthz", "/livez",
                              "/openapi/v2", "/openapi/v3", "/readyz",  "/version"};
  for (const ResourceSpan version : versions_in(resources)) {
    paths.insert(base_path(*version[0]));
    if (!version[0]->group.empty()) paths.insert("/apis/" + version[0]->group);
  }
  return Json::object({{"paths", Json::list_of(paths)}});
}

HttpResponse discovery_answer(const HttpRequest& http, const Json& json, std::string_view kind = "") {
  const schema::TypeId type = TypeName{"v1", kind}.type();
  const Media media = negotiate(http, type != schema::kAnyType);
  return HttpResponse::of(200, media.content_type(), encode_payload(media, json.text(), type));
}

}  // namespace

bool is_public_path(std::string_view path) { return is_health_path(path) || path == "/version" || path == "/version/"; }

HttpResponse describe_server(const Cluster& cluster, const HttpRequest& http) {
  std::string_view path = http.path;
  if (path.ends_with('/')) path.remove_suffix(1);
  if (is_health_path(path)) return HttpResponse::of(200, "text/plain; charset=utf-8", "ok");
  if (http.method != "GET" && http.method != "HEAD") throw method_not_allowed();
  if (path == "/version") return HttpResponse::of(200, kJsonType, version_info(cluster.release()).text());

  const std::vector<ResourcePtr> all = cluster.resources.all();
  if (path.starts_with("/openapi/")) return describe_open_api(cluster.release(), all, http);
  if (path.empty()) return discovery_answer(http, root_paths(all));
  if (path == "/api" || path == "/apis") {
    const ResourceSpan core = groups_in(all)[0];
    const ResourceSpan asked = path == "/api" ? core : ResourceSpan(all).subspan(core.size());
    if (accepts_aggregated_discovery(http))
      return HttpResponse::of(200, kAggregatedType, aggregated_discovery(asked).text());
    return path == "/api" ? discovery_answer(http, legacy_core_versions(http), "APIVersions")
                          : discovery_answer(http, legacy_groups(asked), "APIGroupList");
  }
  for (const ResourceSpan group : groups_in(all)) {
    if (path == "/apis/" + group[0]->group) return discovery_answer(http, legacy_group(group, true), "APIGroup");
    for (const ResourceSpan version : versions_in(group)) {
      if (path == base_path(*version[0])) return discovery_answer(http, legacy_resources(version), "APIResourceList");
    }
  }
  throw no_such_path();
}

}  // namespace kubelith::api
