// The history of each feature gate. The table is generated into core/gen/gates.cpp.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/gen/gates.h"
#include "core/schema/schema.h"

namespace kubelith::schema {

enum class Stage : uint8_t { Absent, Proposed, Alpha, Beta, GA, Deprecated, Removed };

struct GateState {
  Stage stage;
  bool on;      // by default
  bool locked;  // to that default
};

struct GateHistory {
  std::string_view name;
  GateState states[kNewestRelease - kOldestRelease + 1];

  GateState in(Release release) const { return states[release - kOldestRelease]; }
};

// Indexed by Gate, and so sorted by name.
extern const GateHistory kGates[kGateCount];

}  // namespace kubelith::schema
