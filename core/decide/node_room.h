// What pods take of a node, and what it has left: resources and host ports.
#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/gen/core_v1.h"
#include "core/schema/feature_gates.h"

namespace kubelith {

// What one pod takes.
struct Footprint {
  struct Request {
    std::string_view resource;
    int64_t amount;  // in thousandths for cpu, as the scheduler counts
  };
  struct HostPort {
    int64_t number;
    std::string_view protocol;
    std::string_view address;  // empty for all of the node's

    std::string spelt() const;
  };

  // `spec` may be a template's.
  Footprint(const FeatureGates& gates, core::v1::PodSpec spec, core::v1::PodStatus status);

  std::vector<Request> requests;  // none is zero, and the pod itself is one of "pods"
  std::vector<HostPort> host_ports;
};

// A pod that is on a node.
struct Occupant {
  core::v1::Pod pod;
  Footprint footprint;
};

class NodeRoom {
 public:
  // Occupants that do not count, since the pod in question would take their place.
  using Leaving = std::span<const Occupant* const>;

  explicit NodeRoom(core::v1::Node node);

  core::v1::Node node() const { return node_; }
  // A node that is written by hand may not.
  bool states_resources() const { return !node_.status().allocatable().empty(); }
  bool offers(std::string_view resource) const;

  // `occupant` must outlive the room.
  void add(const Occupant& occupant);

  bool has_room_for(const Footprint::Request& request, Leaving leaving) const;
  std::string describe_shortage(const Footprint::Request& request, Leaving leaving) const;
  // Null if the port is free.
  const Occupant* holder_of(const Footprint::HostPort& port, Leaving leaving) const;

 private:
  struct Stock {
    int64_t allocatable = 0;
    int64_t requested = 0;
  };
  struct HeldPort {
    const Footprint::HostPort* port;
    const Occupant* holder;
  };

  Stock stock_of(std::string_view resource, Leaving leaving) const;

  core::v1::Node node_;
  std::map<std::string_view, Stock> stocks_;
  std::unordered_multimap<int64_t, HeldPort> held_ports_;  // by number
};

}  // namespace kubelith
