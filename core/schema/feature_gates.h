// Which feature gates are on: a release's defaults, and what the user sets over them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/gen/gates.h"
#include "core/schema/schema.h"

namespace kubelith {

// Reads "1.34" or "v1.34.3". Throws std::invalid_argument for anything but a supported release.
Release parse_release(std::string_view text);

class FeatureGates {
 public:
  // `release` must be supported. A gate that it does not have yet is off; a removed one keeps its last default.
  explicit FeatureGates(Release release);

  Release release() const { return release_; }
  // True of Gate::None.
  bool enabled(Gate gate) const { return enabled_.test(static_cast<size_t>(gate)); }

  // As the server's --feature-gates: AllAlpha and AllBeta reach the gates not set by name, whatever the order.
  // Throws std::invalid_argument if the release has no such gate, or has locked it the other way.
  void set(std::string_view name, bool on);

 private:
  struct Bits {
    bool test(size_t index) const { return (words[index / 64] >> (index % 64) & 1) != 0; }
    void assign(size_t index, bool on);
    uint64_t words[(kGateCount + 63) / 64] = {};
  };

  Bits enabled_;
  Bits set_by_name_;
  Release release_;
};

// "SidecarContainers"; empty for Gate::None.
std::string_view gate_name(Gate gate);

}  // namespace kubelith
