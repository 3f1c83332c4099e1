// The pods that a workload will make.
#pragma once

#include "core/pipeline/passage.h"

namespace kubelith {

// For an object that was accepted: adds to the outcome's `pods` what would keep it from getting its pods.
void judge_pods(const Exchange& exchange, Passage& passage, const Passage* previous);

}  // namespace kubelith
