// Values to JSON in a str.
#pragma once

#include "bindings/python/ref.h"
#include "core/document/value.h"

namespace kubelith::python {

// Each character past ASCII is an escape: one emoji would otherwise make the whole str four bytes wide.
// All but the first kilobytes are written with the GIL released.
Ref make_json_string(Value value, int indent);

}  // namespace kubelith::python
