// What the controller of each built-in workload makes of it.
#pragma once

#include <vector>

#include "core/codec/locate.h"
#include "core/gen/core_v1.h"
#include "core/rules/editor.h"

namespace kubelith::admission {

// An object as a controller would send it. What a controller draws or hashes is filled with a stand-in of its length.
struct Offspring {
  Value object;                 // a record, with its apiVersion and kind
  std::string_view controller;  // the ServiceAccount in kube-system that sends it
  std::vector<Step> source;     // from the parent's root to the template that it is made from
};

// Unset unless the object has a pod template.
core::v1::PodTemplateSpec pod_template_of(View object);

// Each takes a decoded object that the server has accepted.
// The ReplicaSet of a Deployment, the Job of a CronJob, or else one pod. Its `object` is absent for any other kind.
Offspring child_of(Editor& e, View workload);
// The ControllerRevision of a StatefulSet or DaemonSet, without which it makes no pod. Absent for any other kind.
Offspring revision_of(Editor& e, View workload);
// More than a node can attach. Each claim's findings search the workload's text, so later ones are not built.
inline constexpr size_t kMostClaims = 256;
// The claims for the last pod of a StatefulSet, or those for the ephemeral volumes of a pod.
std::vector<Offspring> claims_of(Editor& e, View parent);

}  // namespace kubelith::admission
