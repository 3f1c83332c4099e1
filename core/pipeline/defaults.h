// The walk that applies defaults and drops the fields whose feature gate is off.
#pragma once

#include "core/pipeline/catalog.h"

namespace kubelith {

struct DefaultingSteps {
  bool apply_defaults = true;
  bool drop_gated_fields = false;
  Value previous;  // a gated field that this uses anywhere is kept
};

void apply_defaults(Editor& editor, const Catalog& catalog, const Value& decoded, const DefaultingSteps& steps = {});

}  // namespace kubelith
