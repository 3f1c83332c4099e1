// What a pod counts for on a node and against a quota.
#pragma once

#include <map>
#include <string_view>

#include "core/base/quantity.h"
#include "core/gen/core_v1.h"
#include "core/schema/feature_gates.h"

namespace kubelith {

using ResourceAmounts = std::map<std::string_view, Quantity>;

// The most that the pod's containers request at one time, or what the pod requests as a whole, plus its overhead.
// `spec` may be a template's, in which a limit stands for a missing request. With the `status` of a pod that is being
// resized, each container counts for the larger of its old and new size.
ResourceAmounts requests_of_pod(const FeatureGates& gates, core::v1::PodSpec spec, core::v1::PodStatus status = {});

}  // namespace kubelith
