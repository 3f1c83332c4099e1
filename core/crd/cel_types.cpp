#include "core/crd/cel_types.h"

#include <algorithm>

#include "core/base/names.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith::crd {
namespace {

using apiextensions::v1::JSONSchemaProps;

// Less the brackets or quotes around it.
constexpr uint64_t kMaxContentBytes = kMaxRequestBytes - 2;
constexpr uint64_t kBytesPerCharacter = 4;

constexpr cel::Type kAnyString{.kind = cel::Kind::String, .max_size = kMaxContentBytes, .min_serialized_size = 2};
constexpr cel::Type kBool{.kind = cel::Kind::Bool, .min_serialized_size = 4};
constexpr cel::Type kInt{.kind = cel::Kind::Int, .min_serialized_size = 1};
constexpr cel::Type kDouble{.kind = cel::Kind::Double, .min_serialized_size = 1};
constexpr cel::Type kDuration{.kind = cel::Kind::Duration, .max_size = 32, .min_serialized_size = 3};
constexpr cel::Type kDate{.kind = cel::Kind::Timestamp, .is_date = true, .max_size = 12, .min_serialized_size = 12};
constexpr cel::Type kDateTime{.kind = cel::Kind::Timestamp, .max_size = 32, .min_serialized_size = 21};

uint64_t limit_or(Int limit, uint64_t otherwise, uint64_t unit = 1) {
  return limit.is_set() ? static_cast<uint64_t>(std::max<int64_t>(limit.value(), 0)) * unit : otherwise;
}

const cel::Type* sized(Arena& arena, cel::Kind kind, uint64_t max_size, uint64_t min_serialized_size) {
  return cel::Type{.kind = kind, .max_size = max_size, .min_serialized_size = min_serialized_size}.store(arena);
}

const cel::Type* string_type(Arena& arena, JSONSchemaProps schema) {
  if (schema.format() == "duration") return &kDuration;
  if (schema.format() == "date") return &kDate;
  if (schema.format() == "date-time") return &kDateTime;
  if (schema.format() == "byte")
    return sized(arena, cel::Kind::Bytes, limit_or(schema.max_length(), kMaxContentBytes), 2);
  if (!schema.max_length().is_set() && schema.enum_().empty()) return &kAnyString;
  size_t longest_choice = 0;
  for (const View choice : schema.enum_()) longest_choice = std::max(longest_choice, choice.raw().as_string().size());
  return sized(arena, cel::Kind::String, limit_or(schema.max_length(), longest_choice, kBytesPerCharacter), 2);
}

const cel::Type* list_type(Arena& arena, const Node& node) {
  if (node.items == nullptr || node.items->cel_type == nullptr) return nullptr;
  const cel::Type& item = *node.items->cel_type;
  cel::Type list =
      cel::list_of(item, limit_or(node.source.max_items(), kMaxContentBytes / (item.min_serialized_size + 1)));
  list.semantics = node.list_type;
  list.map_keys = node.list_map_keys;
  list.min_serialized_size = 2;
  return list.store(arena);
}

const cel::Type* map_type(Arena& arena, const Node& node) {
  const cel::Type* value = node.additional->cel_type;
  if (value == nullptr) return nullptr;
  // An entry has at least a key of two letters, its quotes, a colon and a comma.
  const uint64_t most_entries = kMaxContentBytes / (value->min_serialized_size + 6);
  cel::Type map = cel::map_of(cel::kString, *value, limit_or(node.source.max_properties(), most_entries));
  map.min_serialized_size = 2;
  return map.store(arena);
}

bool declares_resource_members(JSONSchemaProps schema) {
  const JSONSchemaProps metadata = schema.properties()["metadata"];
  return schema.properties()["kind"].type() == "string" && schema.properties()["apiVersion"].type() == "string" &&
         metadata.type() == "object" && metadata.properties()["name"].type() == "string" &&
         metadata.properties()["generateName"].type() == "string";
}

const cel::Type* metadata_type(Arena& arena, JSONSchemaProps declared, Release release) {
  const auto name_field = [&](std::string_view name, uint64_t longest) {
    if (!has_change(release, Change::CostOfNames)) return cel::Field{name, &kAnyString};
    const uint64_t length = std::min(longest, limit_or(declared.properties()[name].max_length(), longest));
    return cel::Field{name, sized(arena, cel::Kind::String, length * kBytesPerCharacter, 2)};
  };
  auto* fields = arena.allocate<cel::Field>(2);
  fields[0] = name_field("name", kLongestSubdomain);
  fields[1] = name_field("generateName", kLongestSubdomain - 1);
  cel::Type metadata = cel::object_of("metadata", {fields, 2});
  metadata.min_serialized_size = 2;
  return metadata.store(arena);
}

const cel::Type* object_type(Arena& arena, const Node& node, bool is_resource, Release release) {
  StringSet required(arena);
  for (const Value name : node.required) required.insert(name.as_string());

  auto* fields = arena.allocate<cel::Field>(node.properties.size() + 3);
  size_t count = 0;
  uint64_t min_serialized_size = 2;
  const auto add = [&](std::string_view name, const cel::Type* type, bool has_default) {
    if (type == nullptr) return;
    fields[count++] = {name, type};
    // The name has two quotes, a colon and a comma.
    if (!has_default && required.contains(name)) min_serialized_size += name.size() + 4 + type->min_serialized_size;
  };

  const bool implies_members = is_resource && !declares_resource_members(node.source);
  if (implies_members) {
    add("apiVersion", &kAnyString, false);
    add("kind", &kAnyString, false);
    add("metadata", metadata_type(arena, node.source.properties()["metadata"], release), false);
  }
  for (const Property& property : node.properties) {
    if (implies_members && is_resource_member(property.name)) continue;
    add(property.name, property.schema->cel_type, !property.schema->default_value.is_absent());
  }
  cel::Type object = cel::object_of("object", {});
  object.set_fields(arena, {fields, count});
  object.min_serialized_size = min_serialized_size;
  return object.store(arena);
}

}  // namespace

const cel::Type* make_cel_type(Arena& arena, const Node& node, bool is_resource, Release release) {
  if (node.is_int_or_string) {
    const Int max_length = has_change(release, Change::CostOfIntOrString) ? node.source.max_length() : Int();
    return sized(arena, cel::Kind::Dyn, limit_or(max_length, kMaxContentBytes, kBytesPerCharacter), 1);
  }
  switch (node.types) {
    case kString: return string_type(arena, node.source);
    case kInteger: return &kInt;
    case kNumber: return &kDouble;
    case kBoolean: return &kBool;
    case kArray: return list_type(arena, node);
    case kObject:
      return node.additional != nullptr ? map_type(arena, node) : object_type(arena, node, is_resource, release);
    default: return nullptr;
  }
}

}  // namespace kubelith::crd
