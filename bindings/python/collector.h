// Keeping the cycle collector out of the way while a tree of new objects is built.
#pragma once

#include "bindings/python/gil.h"

namespace kubelith::python {

// Python 3.11 collects after every few hundred allocations, and so walks a large tree again and again while it grows.
// Later releases collect only between bytecodes.
class PausedCollector {
 public:
  PausedCollector() : was_enabled_(PY_VERSION_HEX < 0x030c0000 && PyGC_Disable() != 0) {}
  PausedCollector(const PausedCollector&) = delete;
  PausedCollector& operator=(const PausedCollector&) = delete;
  ~PausedCollector() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_;
};

}  // namespace kubelith::python
