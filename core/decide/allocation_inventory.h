// The devices that one node can reach, in the order of the search, and what allocated claims hold of them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "core/base/quantity.h"
#include "core/decide/allocation_context.h"
#include "core/gen/resource_v1.h"

namespace kubelith::allocation {

namespace v1 = resource::v1;

struct Taint {
  std::string_view key;
  std::string_view value;
  std::string_view effect;
};

// What one device takes of one set of shared counters.
struct CounterUse {
  struct Amount {
    Quantity* left;
    Quantity taken;
  };
  std::vector<Amount> amounts;
  List<String> groups;
  std::vector<List<String>>* groups_of_users;  // of the set
};

struct Device {
  v1::Device record;
  v1::ResourceSliceSpec slice;
  bool is_reachable = true;  // false if it selects its own nodes, and not this one
  bool is_shareable = false;
  bool is_held = false;  // whole, by an allocated claim
  uint32_t shares = 0;
  std::vector<Quantity> capacity_left;  // in the order of record.capacity()
  std::vector<Taint> taints;            // only those that keep claims away
  std::vector<CounterUse> counters;
  cel::Datum variable;  // null until an expression needs it

  // "DRIVER/POOL/DEVICE".
  std::string id() const;
  bool has_counters_left() const;
  void take_counters() const;
  void return_counters() const;
};

struct Inventory {
  std::vector<Device> devices;
  // Each says what is wrong with the first such pool, or is empty. Their devices are left out.
  std::string incomplete_pool;
  std::string invalid_pool;
  // What the devices' CounterUses point to.
  std::deque<Quantity> counters;
  std::deque<std::vector<List<String>>> groups_of_users;
};

void take_inventory(Context& context, core::v1::Node node, Inventory& inventory);

// Unset if there is none.
v1::DeviceClass find_class(const Cluster& cluster, std::string_view name);

inline Quantity amount_of(QuantityText text) { return Quantity::parse(text.text()).value_or(Quantity()); }

}  // namespace kubelith::allocation
