// One request for a resource, on its way through the server.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/api/cluster.h"
#include "core/api/media.h"

namespace kubelith::api {

// What a path and a method ask for, whether or not the server has it.
struct Route {
  explicit Route(const HttpRequest& http);

  // As RBAC knows it: "list", "deletecollection". For a path that names no resource, the method in lower case.
  std::string verb;
  std::string api_version;
  std::string group;
  std::string plural;  // empty for a path that names no resource
  std::string space;   // of a Namespace, its own name
  std::string name;
  std::string subresource;
  bool names_space = false;  // whether the path goes through namespaces/NAME
  bool has_more = false;     // whether the path goes on after the subresource
};

struct Call {
  const std::shared_ptr<Cluster>& shared;
  const HttpRequest& http;
  const Route& route;
  Sender sender;
  ResourcePtr resource;
  Media media;
  std::vector<std::string> warnings;
  Agenda agenda;

  Cluster& cluster() const { return *shared; }
  std::string_view space() const { return resource->is_namespaced ? std::string_view(route.space) : ""; }
  Key key() const { return resource->key(space(), route.name); }
  // The object that the path names. Throws a Refusal if there is none.
  StoredPtr existing() const;
  void warn(std::string text);

  // These give the client what it asked for: the objects, a table of them, or their metadata.
  HttpResponse answer(int code, std::string json) const;
  HttpResponse answer_list(const std::vector<std::string>& items, const Json::Members& list_metadata) const;
  HttpResponse answer_status(int code, const Json& status) const;
};

// One object in the view that `media` asks for, and its type. A table has its columns only if `has_columns`.
std::pair<std::string, schema::TypeId> view_of(const Resource& resource, TypeName name, const Media& media,
                                               std::string json, std::string_view included, bool has_columns = true);

Json success(int code, const Json& details = {});

// The verbs. Each throws a Refusal.
HttpResponse get_object(Call& call);
HttpResponse list_objects(Call& call);
HttpResponse watch_objects(Call& call);
HttpResponse create_object(Call& call);
HttpResponse replace_object(Call& call);
HttpResponse patch_object(Call& call);
HttpResponse delete_object(Call& call);
HttpResponse delete_collection(Call& call);
HttpResponse bind_pod(Call& call);
HttpResponse evict_pod(Call& call);
HttpResponse issue_token(Call& call);
HttpResponse answer_review(Call& call);

}  // namespace kubelith::api
