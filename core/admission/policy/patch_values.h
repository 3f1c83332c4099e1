// What the expression of a mutation yields, as a patch. The server cannot write every value that CEL can make.
#pragma once

#include <string>

#include "core/cel/datum.h"

namespace kubelith::admission {

// Thrown for a value that the server cannot write.
struct UnwritablePatch {
  std::string why;
  bool breaks_request = false;  // whatever the policy says of failures
};

// Of an `Object{...}`.
Value apply_configuration_of(Arena& arena, Release release, cel::Datum object);
// Of a list of `JSONPatch{...}`.
Value json_patch_of(Arena& arena, Release release, cel::Datum operations);

}  // namespace kubelith::admission
