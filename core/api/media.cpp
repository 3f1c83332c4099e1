#include "core/api/media.h"

#include <algorithm>
#include <cstdlib>

#include "core/codec/json_reader.h"
#include "core/codec/protobuf.h"
#include "core/codec/reader.h"
#include "core/codec/writer.h"

namespace kubelith::api {
namespace {

struct MediaRange {
  std::string type;
  std::string_view as;
  std::string_view group;
  std::string_view version;
  double weight = 1;
};

MediaRange parse_range(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ';');
  MediaRange range{ascii_lower(trim_space(parts[0]))};
  for (std::string_view part : std::span(parts).subspan(1)) {
    part = trim_space(part);
    if (part.starts_with("as=")) range.as = part.substr(3);
    if (part.starts_with("g=")) range.group = part.substr(2);
    if (part.starts_with("v=")) range.version = part.substr(2);
    if (part.starts_with("q=")) range.weight = std::max(0.0, std::strtod(std::string(part.substr(2)).c_str(), nullptr));
  }
  return range;
}

std::optional<Media> media_of(const MediaRange& range, bool has_protobuf) {
  Media media;
  if (range.type == kYamlType) {
    media.encoding = Media::Encoding::Yaml;
  } else if (range.type == kProtobufType) {
    media.encoding = Media::Encoding::Protobuf;
  } else if (range.type != kJsonType && range.type != "application/*" && range.type != "*/*") {
    return std::nullopt;
  }
  const bool is_protobuf = media.encoding == Media::Encoding::Protobuf;
  if (range.as.empty()) return is_protobuf && !has_protobuf ? std::nullopt : std::optional(media);
  if (range.group != "meta.k8s.io" || (range.version != "v1" && range.version != "v1beta1")) return std::nullopt;
  media.view_api_version = concat(range.group, '/', range.version);
  if (range.as == "Table" && !is_protobuf) {
    media.view = Media::View::Table;
  } else if (range.as == "PartialObjectMetadata") {
    media.view = Media::View::Metadata;
  } else if (range.as == "PartialObjectMetadataList") {
    media.view = Media::View::MetadataList;
  } else {
    return std::nullopt;
  }
  return media;
}

Media first_acceptable(std::string_view accept, bool has_protobuf) {
  if (accept.empty() || accept == kJsonType) return {};
  std::vector<MediaRange> ranges;
  for (const std::string_view text : split(accept, ',')) ranges.push_back(parse_range(text));
  std::stable_sort(ranges.begin(), ranges.end(), [](const MediaRange& a, const MediaRange& b) {
    return std::pair(a.weight, !a.type.ends_with('*')) > std::pair(b.weight, !b.type.ends_with('*'));
  });
  for (const MediaRange& range : ranges) {
    if (std::optional<Media> media = media_of(range, has_protobuf)) return *std::move(media);
  }
  throw Refusal(406, "NotAcceptable",
                concat("accept one of ", kJsonType, ", ", kYamlType, has_protobuf ? concat(", ", kProtobufType) : ""));
}

// The schema lacks PartialObjectMetadata and its list, which have only these fields.
std::string partial_message(Arena& arena, Value object, std::string_view metadata_type) {
  const Json metadata(object.get("metadata"));
  std::string message;
  const Value typed = read_json(arena, arena.copy(metadata.text()), schema::find_type(metadata_type));
  protobuf::append_bytes_field(message, 1, protobuf::message_of(typed));
  for (const Value item : object.get("items").items())
    protobuf::append_bytes_field(message, 2, partial_message(arena, item, "meta/v1.ObjectMeta"));
  return message;
}

std::string as_protobuf(std::string_view json, schema::TypeId type) {
  Arena arena;
  const Value root = read_json(arena, json, type);
  const std::string_view kind = text_at(root, "kind");
  const std::string message =
      type != schema::kAnyType
          ? protobuf::message_of(root)
          : partial_message(arena, root, kind.ends_with("List") ? "meta/v1.ListMeta" : "meta/v1.ObjectMeta");
  return protobuf::envelope(text_at(root, "apiVersion"), kind, message);
}

std::shared_ptr<Document> read_one(std::string_view body, std::string_view content_type, schema::TypeId type) {
  if (content_type == kProtobufType) {
    if (!body.starts_with(kProtobufMagic)) throw bad_request("the body is said to be protobuf, and is not");
    return Reader(body, nullptr, InputMode::Server, type).next();
  }
  if (content_type == kYamlType) return Reader(body, nullptr, InputMode::Server, type).next();
  JsonReader reader;
  reader.open(body);
  auto document = std::make_shared<Document>();
  document->mode = InputMode::Server;
  if (!reader.next(*document, type)) return nullptr;
  if (!trim_space(body.substr(reader.offset())).empty()) throw bad_request("the body has more after its object");
  return document;
}

void fill_in_name(Document& document, std::string_view key, std::string_view Object::*member, std::string_view name) {
  const int position = schema::type(document.root.type()).find_field(key);
  if (position < 0) return;
  Value& slot = document.root.fields()[position];
  if (is_there(slot) && !equal(slot, Value::string(document.arena, ""))) return;
  slot = Value::string(document.arena, document.arena.copy(name));
  document.objects[0].*member = slot.as_string();
}

}  // namespace

std::string_view Media::content_type() const {
  return encoding == Encoding::Json ? kJsonType : encoding == Encoding::Yaml ? kYamlType : kProtobufType;
}

Media negotiate(const HttpRequest& http, bool has_protobuf) {
  Media media = first_acceptable(http.header("accept"), has_protobuf);
  const std::string_view agent = http.header("user-agent");
  const bool is_read_by_people = agent.starts_with("curl") || agent.starts_with("Wget") || agent.starts_with("Mozilla");
  media.is_pretty = http.flag("pretty").value_or(is_read_by_people);
  return media;
}

bool accepts_aggregated_discovery(const HttpRequest& http) {
  const std::vector<std::string_view> ranges = split(http.header("accept"), ',');
  return std::any_of(ranges.begin(), ranges.end(), [](std::string_view text) {
    const MediaRange range = parse_range(text);
    return range.as == "APIGroupDiscoveryList" && range.group == "apidiscovery.k8s.io" && range.version == "v2";
  });
}

std::string encode_payload(const Media& media, std::string json, schema::TypeId type) {
  if (media.encoding == Media::Encoding::Protobuf) return as_protobuf(json, type);
  if (media.encoding == Media::Encoding::Json && !media.is_pretty) return std::move(json += '\n');
  Arena arena;
  std::string text;
  const Value root = read_json(arena, json);
  media.encoding == Media::Encoding::Yaml ? write_yaml(text, root) : write_json(text, root, 2);
  return text;
}

void append_watch_event(std::string& out, const Media& media, std::string_view event, std::string_view json,
                        schema::TypeId type) {
  if (media.encoding != Media::Encoding::Protobuf) {
    out.append(R"({"type":")").append(event).append(R"(","object":)").append(json).append("}\n");
    return;
  }
  std::string object;
  protobuf::append_bytes_field(object, 1, as_protobuf(json, type));
  std::string frame;
  protobuf::append_bytes_field(frame, 1, event);
  protobuf::append_bytes_field(frame, 2, object);
  for (int shift = 24; shift >= 0; shift -= 8) out += static_cast<char>(frame.size() >> shift);
  out += frame;
}

std::shared_ptr<Document> read_body(std::string_view body, std::string_view content_type, TypeName wanted) {
  const schema::TypeId type = wanted.type();
  const bool is_known_type = content_type.empty() || content_type == kJsonType || content_type == kYamlType ||
                             (content_type == kProtobufType && type != schema::kAnyType);
  if (!is_known_type) {
    throw Refusal(415, "UnsupportedMediaType",
                  concat("the body is ", quote(content_type), "; send ", kJsonType, " or ", kYamlType,
                         type != schema::kAnyType ? concat(" or ", kProtobufType) : ""));
  }
  std::shared_ptr<Document> document;
  try {
    document = read_one(body, content_type, type);
  } catch (const ReadError& error) {
    throw bad_request(concat("the body is no ", wanted.kind, ": line ", error.position.line, ": ", error.what()));
  }
  if (document == nullptr || (!document->root.is(Value::Kind::Record) && !document->root.is(Value::Kind::Map)))
    throw bad_request(concat("the body holds no object; send a ", wanted.kind));
  // To kubectl an object with `items` is a list. To the server it is the object that it says it is.
  if (document->is_list) {
    document->is_list = false;
    document->objects = {{document->root, text_at(document->root, "apiVersion"), text_at(document->root, "kind"), 0,
                          static_cast<uint32_t>(document->source.json.size())}};
  }
  if (type != schema::kAnyType && document->root.type() == type) {
    fill_in_name(*document, "apiVersion", &Object::api_version, wanted.api_version);
    fill_in_name(*document, "kind", &Object::kind, wanted.kind);
  }
  return document;
}

std::shared_ptr<Document> document_of_json(std::string_view json, TypeName name) {
  auto document = std::make_shared<Document>();
  document->mode = InputMode::Server;
  document->source.json = json;
  document->root = read_json(document->arena, json, name.type());
  document->objects.push_back({document->root, document->arena.copy(name.api_version), document->arena.copy(name.kind),
                               0, static_cast<uint32_t>(json.size())});
  return document;
}

}  // namespace kubelith::api
