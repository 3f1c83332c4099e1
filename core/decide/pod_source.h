// The pods that the objects of a cluster are, or make.
#pragma once

#include "core/decide/cluster.h"
#include "core/gen/core_v1.h"

namespace kubelith {

// A pod, or a workload and the template of its pods.
struct PodSource {
  meta::v1::ObjectMeta owner;
  Map<String> labels;
  core::v1::PodSpec spec;  // unset for a member that makes no pods
};
PodSource pod_source(const Cluster::Member& member);

}  // namespace kubelith
