#include "core/api/server.h"

#include <algorithm>

#include "core/api/access.h"
#include "core/api/controllers.h"
#include "core/api/describing/discovery.h"
#include "core/api/seeding.h"
#include "core/base/names.h"

namespace kubelith::api {
namespace {

// As in Go's HTTP server.
constexpr size_t kMaxHeadBytes = size_t{1} << 20;

// Those that a kubelet or a network would answer.
bool needs_a_cluster(std::string_view subresource) {
  return subresource == "log" || subresource == "exec" || subresource == "attach" || subresource == "portforward" ||
         subresource == "proxy";
}

// Null if nothing is served at the route's path.
ResourcePtr resource_at(const Cluster& cluster, const Route& route) {
  ResourcePtr resource = cluster.resources.find(route.api_version, route.plural);
  if (resource == nullptr || (route.names_space && !resource->is_namespaced)) return nullptr;
  if (resource->is_namespaced && !route.names_space && !route.name.empty()) return nullptr;
  if (!route.subresource.empty() && !resource->has_subresource(route.subresource)) return nullptr;
  if (resource->verbs().size() == 1 && !route.name.empty()) return nullptr;
  return route.has_more && route.subresource != "proxy" ? nullptr : resource;
}

// An update needs a name and a create has none, unless it is of a subresource. Other verbs follow from the path.
bool verb_fits_path(const Route& route) {
  if (route.verb == "update" || route.verb == "patch") return !route.name.empty();
  return route.verb != "create" || route.name.empty() == route.subresource.empty();
}

void check_verb(const Resource& resource, const Route& route) {
  if (needs_a_cluster(route.subresource))
    throw Refusal(501, "",
                  concat("kubelith runs no containers and has no network, so it does not support ", route.subresource));
  const std::vector<std::string_view> verbs = resource.verbs(route.subresource);
  const bool is_across_spaces = resource.is_namespaced && !route.names_space;
  const bool reads_many = route.verb == "list" || route.verb == "watch";
  if (std::find(verbs.begin(), verbs.end(), route.verb) == verbs.end() || !verb_fits_path(route) ||
      (is_across_spaces && !reads_many))
    throw method_not_allowed();
  // To a list or a watch, the empty namespace is all of them.
  const bool lacks_space = route.names_space && route.space.empty() && !(reads_many && route.name.empty());
  if (!is_path_segment_name(route.name) || !is_path_segment_name(route.space) || lacks_space)
    throw bad_request("a name in the path is empty, is . or .., or has a %");
}

void warn_of_deprecation(Call& call) {
  const Resource& resource = *call.resource;
  const Value version = resource.custom_version;
  if (!text_at(version, "deprecationWarning").empty())
    return call.warn(std::string(text_at(version, "deprecationWarning")));
  const schema::Kind* kind =
      resource.custom == nullptr ? schema::find_kind(resource.api_version, resource.kind) : nullptr;
  // The schema has no dates for stable kinds.
  constexpr Release kEndpointsDeprecated = 33;
  const Release since = resource.is("", "Endpoints") ? kEndpointsDeprecated : kind != nullptr ? kind->deprecated : 0;
  if (version.get("deprecated").as_bool() || (since != 0 && since <= call.cluster().release()))
    call.warn(concat(resource.api_version, ' ', resource.kind, " is deprecated"));
}

// The cells of an autoscaler's row show metrics that its old version has no fields for.
void print_from_newest_version(Call& call) {
  if (call.media.view == Media::View::Table && call.http.method == "GET" && call.resource->group == "autoscaling" &&
      call.http.parameter("includeObject") != "Object")
    call.resource = call.cluster().resources.versions_of(call.resource->stored_kind()).front();
}

HttpResponse dispatch(Call& call) {
  const Route& route = call.route;
  if (route.verb == "get") return get_object(call);
  if (route.verb == "list") return list_objects(call);
  if (route.verb == "watch") return watch_objects(call);
  if (route.verb == "update") return replace_object(call);
  if (route.verb == "patch") return patch_object(call);
  if (route.verb == "delete") return delete_object(call);
  if (route.verb == "deletecollection") return delete_collection(call);
  if (route.subresource == "binding" || call.resource->is("", "Binding")) return bind_pod(call);
  if (route.subresource == "eviction") return evict_pod(call);
  if (route.subresource == "token") return issue_token(call);
  return call.resource->is_stored ? create_object(call) : answer_review(call);
}

HttpResponse serve_call(Call& call) {
  HttpResponse response;
  try {
    warn_of_deprecation(call);
    response = dispatch(call);
  } catch (const Refusal& refusal) {
    response = call.answer_status(refusal.code, refusal.status());
    if (refusal.retry_after_seconds > 0)
      response.add_header("Retry-After", std::to_string(refusal.retry_after_seconds));
  } catch (const ReadError& error) {
    // As when an object that is nested to the limit is put in a list.
    response = call.answer_status(500, internal_error(error.what()).status());
  } catch (const std::invalid_argument& error) {
    response = call.answer_status(400, bad_request(error.what()).status());
  }
  settle(call.cluster(), call.agenda);
  for (const std::string& warning : call.warnings) response.add_warning(warning);
  return response;
}

}  // namespace

Server::Server(ValidatorOptions options, ServerSettings settings, std::vector<SchemaSource> objects) {
  objects.insert(objects.end(), options.schemas.begin(), options.schemas.end());
  options.schemas.clear();
  settings.admission.has_controllers = false;
  settings.admission.checks_allocations = false;
  cluster_ = std::make_shared<Cluster>(std::make_shared<const Validator>(options), std::move(settings));
  bootstrap(*cluster_);
  seed(*cluster_, objects);
}

HttpResponse Server::handle(std::string_view method, std::string_view target, std::string_view headers,
                            std::string_view body) const {
  try {
    if (target.size() + headers.size() > kMaxHeadBytes)
      throw Refusal(431, "", "the path, query and headers are over the limit of 1 MiB");
    HttpRequest http(method, target, headers, body);
    Sender sender = authenticate(*cluster_, http);
    const Route route(http);
    authorize(*cluster_, sender, http, route);
    if (route.plural.empty()) return describe_server(*cluster_, http);
    ResourcePtr resource = resource_at(*cluster_, route);
    if (resource == nullptr) throw no_such_path();
    check_verb(*resource, route);
    if (body.size() > kMaxObjectBytes)
      throw Refusal(413, reason_of_code(413), concat("Request entity too large: limit is ", kMaxObjectBytes));
    const bool has_protobuf = type_name_of(*resource, route.subresource).type() != schema::kAnyType;
    Call call{cluster_, http, route, std::move(sender), std::move(resource), negotiate(http, has_protobuf)};
    print_from_newest_version(call);
    return serve_call(call);
  } catch (const Refusal& refusal) {
    return HttpResponse::of(refusal.code, kJsonType, refusal.status().text() + '\n');
  }
}

}  // namespace kubelith::api
