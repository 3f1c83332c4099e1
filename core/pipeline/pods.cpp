#include "core/pipeline/pods.h"

namespace kubelith {

void judge_pods(const Exchange& /*exchange*/, Passage& /*passage*/, const Passage* /*previous*/) {}

}  // namespace kubelith
