// The generated tables behind traits.h.
#pragma once

#include <cstdint>
#include <span>

#include "core/schema/traits.h"

namespace kubelith::schema {

struct FieldTraits {
  uint8_t merge;  // an index into kMergeTraits, as of the newest release that has the field
  ProtobufField protobuf;
};

struct FormerMergeTraits {
  uint16_t field;  // an index into kFields
  ReleaseRange releases;
  uint8_t merge;
};

extern const MergeTraits kMergeTraits[];
extern const FieldTraits kFieldTraits[];  // beside kFields
extern const Resource kResources[];       // beside kKinds
extern const std::span<const FormerMergeTraits> kFormerMergeTraits;
extern const std::span<const TypeId> kAtomicRecords;  // sorted

}  // namespace kubelith::schema
