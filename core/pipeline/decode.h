// The server's strict decoding: from a value as it was written to one that behaves as a Go struct (see view.h).
#pragma once

#include "core/document/document.h"
#include "core/pipeline/catalog.h"

namespace kubelith {

struct DecodeOptions {
  InputMode mode = InputMode::Kubectl;
  // The text that the value was read from, to tell in server mode whether a string had escapes.
  std::string_view source;
  // As after a trip through etcd: empty lists and maps become unset, and unknown fields go without a finding.
  bool as_stored = false;
  // As after a strategic merge or a server-side apply, where the server keeps the low 32 bits of a larger integer.
  bool wraps_integers = false;
};

// Returns a copy in the checker's arena, and reports unknown fields and values of the wrong type, which it leaves out.
// `written` must be a slot under the checker's root. A Map is accepted for a Record.
Value decode(Checker& checker, const Catalog& catalog, const Value& written, schema::TypeId type,
             const DecodeOptions& options);

// The reverse: a decoded value with the zeros and nulls that the server writes, and without what it omits.
Value encode(Arena& arena, const Catalog& catalog, Value decoded, schema::TypeId type);

}  // namespace kubelith
