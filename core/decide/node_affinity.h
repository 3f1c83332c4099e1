// Whether a node has the labels and the name that a pod wants.
#pragma once

#include <string>

#include "core/gen/core_v1.h"

namespace kubelith {

// Whether any term matches. An empty term matches nothing.
bool matches_node(core::v1::NodeSelector selector, core::v1::Node node);

// When every term names its nodes, the scheduler looks at no others.
bool names_other_nodes(core::v1::NodeSelector selector, core::v1::Node node);

// Whether the node meets both the pod's nodeSelector and its required node affinity.
bool has_wanted_labels(core::v1::PodSpec spec, core::v1::Node node);
// For a node that does not: the first thing that it lacks.
std::string describe_unwanted(core::v1::PodSpec spec, core::v1::Node node);

inline core::v1::NodeSelector required_affinity(core::v1::PodSpec spec) {
  return spec.affinity().node_affinity().required_during_scheduling_ignored_during_execution();
}

}  // namespace kubelith
