// Finds a value in a document's text again. Only a finding needs that, so reading records no positions.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/document/document.h"

namespace kubelith {

// From a container to one of its members.
struct Step {
  enum Kind : uint8_t { Field, Key, Index } kind;
  std::string_view name;
  size_t index = 0;
};

// Where the value at `steps` below `object` is written or, if it is not, the nearest value that holds it.
// A scalar is found at itself, unless `at_key`; anything else at its key.
Position locate(const Document& document, const Object& object, std::span<const Step> steps, bool at_key);

}  // namespace kubelith
