#include "core/pipeline/admitting.h"

namespace kubelith {

void authorize(const Exchange& /*exchange*/, Passage& /*passage*/, const Passage* /*previous*/) {}

bool mutate(const Exchange& /*exchange*/, Passage& passage, const Passage* /*previous*/) {
  passage.apply_defaults();
  return true;
}

void admit(const Exchange& /*exchange*/, Passage& /*passage*/, const Passage* /*previous*/) {}

}  // namespace kubelith
