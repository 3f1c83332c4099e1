// Which nodes a pod may run on. docs/decisions.md describes the answers.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "core/decide/cluster.h"
#include "core/decide/node_room.h"

namespace kubelith {

// Answers for one pod or workload at a time, so that memory need not grow with pods times nodes.
// It sees the cluster as it was when it was made. The cluster must outlive it and its answers.
class Placer {
 public:
  // Throws std::invalid_argument if the cluster has no node or no pod.
  explicit Placer(const Cluster& cluster);

  size_t pod_count() const { return pods_.size(); }
  // How many nodes fit the pod, and how many do not for each cause. `with_rows` adds a row for each node.
  Value summary(Arena& arena, size_t pod, bool with_rows) const;
  void add_rows(Arena& arena, size_t pod, std::vector<Value>& rows) const;
  Value not_checked(Arena& arena) const;

 private:
  class Candidate;

  void seat(core::v1::Pod pod, size_t room);

  const FeatureGates& gates_;
  bool has_admission_;
  std::vector<Cluster::Member> pods_;
  std::vector<NodeRoom> rooms_;
  std::deque<Occupant> occupants_;
  // A pod is not in its own way, nor in that of its DaemonSet. By "KIND NAMESPACE/NAME", and then by room.
  std::unordered_map<std::string, std::map<size_t, std::vector<const Occupant*>>> own_occupants_;
  std::set<std::string_view> resources_of_device_classes_;
};

// Every pod against every node. Throws as Placer does.
Value place(Arena& arena, const Cluster& cluster);

}  // namespace kubelith
