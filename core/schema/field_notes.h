// What the Go types say of a built-in field beyond its type. The table is generated into core/gen/field_notes.cpp.
#pragma once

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

}  // namespace kubelith::schema
