// What patches, server-side apply, protobuf and discovery need to know of the built-in types. It stands apart from
// schema.h so that the tables which every read walks stay small. The tables are generated into core/gen/traits.cpp.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/schema/schema.h"

namespace kubelith::schema {

using Names = std::span<const std::string_view>;

enum class ListType : uint8_t { Atomic, Set, Map };

// How the value of a field is merged with another.
struct MergeTraits {
  enum PatchStrategy : uint8_t { kMerge = 1, kRetainKeys = 2, kReplace = 4 };

  // For a strategic merge patch.
  uint8_t patch_strategies = 0;
  std::string_view patch_merge_key;

  // For server-side apply. A list with no list type of its own has the one that its patch strategy implies.
  ListType list_type = ListType::Atomic;
  Names list_map_keys;
  bool atomic = false;  // of a map or a record: one manager owns it whole, by the field's marker or else its type's

  constexpr bool has(PatchStrategy strategy) const { return (patch_strategies & strategy) != 0; }
};

// `field` must be an element of kFields.
const MergeTraits& merge_traits(const Field& field, Release release);
// Whether one manager owns a record whole, where no field says otherwise: as an item of a list or a map.
bool is_atomic(TypeId record);

// Numbered as in protobuf's encoding.
enum class WireType : uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2 };

struct ProtobufField {
  uint8_t number;  // 0 if protobuf leaves the field out, as it does `apiVersion` and `kind`
  // The tables flatten inlined structs, which in protobuf are messages. These are the numbers of the fields that hold
  // them, outermost first, then zeros: {2, 0} for Volume's `hostPath`, which is in VolumeSource.
  uint8_t embedded_in[2];
  WireType wire;  // of the value, or of each item of a list, which is never packed
  // The list, or each list that the map holds, is a message whose field 1 has the items: ExtraValue, Verbs.
  bool wrapped_list;
};

// `field` must be an element of kFields.
const ProtobufField& protobuf_field(const Field& field);

// What discovery says of a kind's collection.
struct Resource {
  std::string_view plural;  // empty if it has no collection; unlike Kind::plural, also of one that is only read
  bool stored;              // false for what is only answered, such as a review or a Binding
  Names short_names;
  Names categories;
  Names subresources;            // sorted; of any release
  ReleaseRange status_releases;  // in which "status", if it is among them, is served

  bool has_subresource(std::string_view name, Release release) const;
};

// `kind` must be an element of kKinds.
const Resource& resource(const Kind& kind);

}  // namespace kubelith::schema
