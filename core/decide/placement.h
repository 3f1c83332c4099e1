// Which nodes a pod may run on. docs/decisions.md describes the answer.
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

// Whether any term matches. An empty term matches nothing.
bool matches_node(core::v1::NodeSelector selector, core::v1::Node node);

// Throws std::invalid_argument if the cluster has no node or no pod.
Value place(Arena& arena, const Cluster& cluster);

}  // namespace kubelith
