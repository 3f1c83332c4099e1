#include "core/pipeline/subresources.h"

namespace kubelith {

bool check_subresource(const Exchange& /*exchange*/, Passage& /*passage*/, const Passage* /*previous*/) {
  throw std::invalid_argument("this subresource is not supported");
}

}  // namespace kubelith
