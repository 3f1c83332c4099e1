// The forms in which a client may send objects and ask for them.
#pragma once

#include <memory>
#include <string>

#include "core/api/http.h"
#include "core/api/resources.h"

namespace kubelith::api {

inline constexpr std::string_view kJsonType = "application/json";
inline constexpr std::string_view kYamlType = "application/yaml";
inline constexpr std::string_view kProtobufType = "application/vnd.kubernetes.protobuf";

struct Media {
  enum class Encoding : uint8_t { Json, Yaml, Protobuf };
  enum class View : uint8_t { Object, Table, Metadata, MetadataList };

  Encoding encoding = Encoding::Json;
  View view = View::Object;
  std::string view_api_version;  // "meta.k8s.io/v1"
  bool is_pretty = false;

  std::string_view content_type() const;
};

// The first form in the Accept header that the server has. Throws a Refusal if there is none.
Media negotiate(const HttpRequest& http, bool has_protobuf);
bool accepts_aggregated_discovery(const HttpRequest& http);

// JSON in the encoding that was asked for. `type` is that of a built-in kind, or kAnyType.
std::string encode_payload(const Media& media, std::string json, schema::TypeId type);
void append_watch_event(std::string& out, const Media& media, std::string_view event, std::string_view json,
                        schema::TypeId type);

// The one object of a body. If it leaves out its apiVersion or kind and `wanted` is built in, they are filled in.
// Throws a Refusal.
std::shared_ptr<Document> read_body(std::string_view body, std::string_view content_type, TypeName wanted);

// JSON that the server made itself, which is borrowed.
std::shared_ptr<Document> document_of_json(std::string_view json, TypeName name);

}  // namespace kubelith::api
