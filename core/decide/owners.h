// How many replicas the controller of a pod wants, as the disruption controller finds that out.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "core/decide/cluster.h"

namespace kubelith {

struct Scale {
  const Cluster::Member* owner = nullptr;  // null if there is no scale to be had
  int64_t replicas = 0;
  std::string failure;
};

class Owners {
 public:
  explicit Owners(const Cluster& cluster);

  // Nothing for an object that has no controller.
  std::optional<Scale> scale_of_controller(meta::v1::ObjectMeta pod) const;
  // Nothing for a kind that has no scale subresource.
  std::optional<int64_t> replicas(const Cluster::Member& member) const;

 private:
  void add_definition(Value crd);
  const Cluster::Member* find(meta::v1::OwnerReference owner, std::string_view space) const;

  const Cluster& cluster_;
  std::unordered_map<std::string, std::string_view> replica_paths_;  // of custom kinds, by "apiVersion kind"
};

}  // namespace kubelith
