// What the Go types say of a built-in field beyond its type. The table is generated into core/gen/field_notes.cpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/schema/schema.h"

namespace kubelith::schema {

struct FieldNote {
  TypeId type;
  uint8_t field;  // its position
  ReleaseRange releases;
  const char* keyword;  // as in OpenAPI. "enum" gives one allowed value, and "rule" a marker with no such keyword.
  const char* json;
};

extern const std::span<const FieldNote> kFieldNotes;  // sorted by type, then field

// The releases in which a field's kRequired was the opposite of what the newest says.
struct FormerRequirement {
  TypeId type;
  uint8_t field;
  ReleaseRange releases;
};

extern const std::span<const FormerRequirement> kFormerRequirements;  // sorted by type, then field

// Whether that release's OpenAPI lists the field at `position` as required.
inline bool is_required(TypeId id, size_t position, Release release) {
  const auto former = std::partition_point(
      kFormerRequirements.begin(), kFormerRequirements.end(),
      [&](const FormerRequirement& row) { return row.type < id || (row.type == id && row.field < position); });
  const bool was_otherwise = former != kFormerRequirements.end() && former->type == id && former->field == position &&
                             former->releases.contains(release);
  return type(id).fields()[position].is(Field::kRequired) != was_otherwise;
}

}  // namespace kubelith::schema
