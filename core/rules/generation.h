// For kinds whose generation counts more than changes of `spec`, and so cannot use kGenerationOfSpec.
#pragma once

#include <cstdint>

#include "core/gen/meta_v1.h"
#include "core/rules/editor.h"

namespace kubelith {

// Wraps around, as the server's counters do.
inline int64_t successor(int64_t count) { return static_cast<int64_t>(static_cast<uint64_t>(count) + 1); }

// 1 on a create, and one more than before on an update that `changed` something.
inline void set_generation(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous, bool changed) {
  if (!previous.is_set()) {
    e.set_number(metadata.generation(), 1);
  } else if (changed) {
    e.set_number(metadata.generation(), successor(previous.generation().value()));
  }
}

// Once prepared: whether this is a create, or an update that counts as a change. Many warnings are given only then.
inline bool is_new_generation(meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous) {
  return !previous.is_set() || metadata.generation().value() != previous.generation().value();
}

}  // namespace kubelith
