#include "core/decide/allocation_inventory.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/decide/allocation_attributes.h"
#include "core/decide/node_affinity.h"
#include "core/gen/resource_v1alpha3.h"
#include "core/schema/changes.h"

namespace kubelith::allocation {
namespace {

using Slices = std::vector<v1::ResourceSlice>;

std::string device_id(std::string_view driver, std::string_view pool, std::string_view device) {
  return concat(driver, '/', pool, '/', device);
}

bool contains(List<String> list, std::string_view text) {
  for (const String item : list) {
    if (item == text) return true;
  }
  return false;
}

// Devices that use one set at the same time have a group in common, or none of them has any.
bool is_compatible(const CounterUse& use) {
  const std::vector<List<String>>& users = *use.groups_of_users;
  if (use.groups.empty()) return users.empty() || users.front().empty();
  for (const String group : use.groups) {
    if (std::all_of(users.begin(), users.end(), [&](List<String> other) { return contains(other, group); }))
      return true;
  }
  return false;
}

// Of a slice's spec or a device.
template <class Selection>
bool selects(Selection selection, core::v1::Node node) {
  if (selection.node_name().is_set()) return selection.node_name() == node.metadata().name();
  return selection.all_nodes().value() ||
         (selection.node_selector().is_set() && matches_node(selection.node_selector(), node));
}

void add_taint(Device& device, Taint taint) {
  if (taint.effect == "NoSchedule" || taint.effect == "NoExecute") device.taints.push_back(taint);
}

class Stocktaking {
 public:
  Stocktaking(Context& context, core::v1::Node node, Inventory& inventory)
      : context_(context), node_(node), inventory_(inventory) {}

  void run() {
    gather_holdings();
    std::map<std::pair<std::string_view, std::string_view>, Slices> pools;
    for (const v1::ResourceSlice slice : context_.cluster().all<v1::ResourceSlice>()) {
      pools[{slice.spec().driver(), slice.spec().pool().name()}].push_back(slice);
    }
    std::vector<Device> slow_to_bind;
    for (auto& [name, slices] : pools) {
      std::vector<Device> devices = devices_of_pool(slices);
      // Pools with devices that must be waited for are the last resort.
      const bool is_slow = std::any_of(devices.begin(), devices.end(),
                                       [&](const Device& device) { return must_be_awaited(device.record); });
      std::move(devices.begin(), devices.end(), std::back_inserter(is_slow ? slow_to_bind : inventory_.devices));
    }
    std::move(slow_to_bind.begin(), slow_to_bind.end(), std::back_inserter(inventory_.devices));
    for (const auto rule : context_.cluster().all<resource::v1alpha3::DeviceTaintRule>()) apply(rule);
  }

 private:
  struct CounterSet {
    std::unordered_map<std::string_view, Quantity*> counters;
    std::vector<List<String>>* groups_of_users;
  };
  using CounterSets = std::unordered_map<std::string_view, CounterSet>;

  void gather_holdings() {
    for (const v1::ResourceClaim claim : context_.cluster().all<v1::ResourceClaim>()) {
      for (const v1::DeviceRequestAllocationResult result : claim.status().allocation().devices().results()) {
        if (result.admin_access().value()) continue;
        holdings_[device_id(result.driver(), result.pool(), result.device())].push_back(result);
      }
    }
  }

  bool must_be_awaited(v1::Device device) {
    return context_.gated(device.binding_conditions(), Gate::DRADeviceBindingConditions).is_set();
  }

  bool reaches_node(v1::ResourceSliceSpec spec) {
    if (!context_.gated(spec.per_device_node_selection(), Gate::DRAPartitionableDevices).value()) {
      return selects(spec, node_);
    }
    for (const v1::Device device : spec.devices()) {
      if (selects(device, node_)) return true;
    }
    return false;
  }

  // Leaves the slices of the newest generation that reaches the node, and returns whether they can be used.
  bool keep_current(Slices& slices) {
    int64_t generation = -1;
    int64_t newest = -1;
    for (const v1::ResourceSlice slice : slices) {
      newest = std::max(newest, slice.spec().pool().generation().value());
      if (reaches_node(slice.spec())) generation = std::max(generation, slice.spec().pool().generation().value());
    }
    std::erase_if(slices,
                  [&](v1::ResourceSlice slice) { return slice.spec().pool().generation().value() != generation; });
    if (slices.empty()) return false;
    const v1::ResourceSliceSpec first = slices.front().spec();
    const int64_t expected = first.pool().resource_slice_count().value();
    const auto local = std::count_if(slices.begin(), slices.end(),
                                     [&](v1::ResourceSlice slice) { return reaches_node(slice.spec()); });
    if (local == expected) return true;
    if (generation < newest) return false;
    const bool is_complete = static_cast<int64_t>(slices.size()) == expected;
    // Before 1.35 a request for all devices does not count the slices of other nodes.
    if (!is_complete || !has_change(context_.release(), Change::PoolsCountedWhole)) {
      std::string problem = concat("the pool ", first.driver(), '/', first.pool().name(), " is incomplete: it has ",
                                   local, " of its ", expected, " slices for this node");
      if (!is_complete) context_.note(concat(problem, ", so its devices were passed over"));
      if (inventory_.incomplete_pool.empty()) inventory_.incomplete_pool = std::move(problem);
    }
    return is_complete;
  }

  std::vector<Device> devices_of_pool(Slices& slices) {
    if (!keep_current(slices)) return {};
    std::stable_sort(slices.begin(), slices.end(), [](v1::ResourceSlice a, v1::ResourceSlice b) {
      return a.metadata().name().value() < b.metadata().name().value();
    });
    // Before 1.35 counters belong to a slice, and slices with devices that must be waited for come last.
    const bool is_per_slice = !has_change(context_.release(), Change::CounterSlices);
    if (is_per_slice) {
      std::stable_partition(slices.begin(), slices.end(), [&](v1::ResourceSlice slice) {
        for (const v1::Device device : slice.spec().devices()) {
          if (must_be_awaited(device)) return false;
        }
        return true;
      });
    }
    fault_.clear();
    CounterSets sets;
    if (!is_per_slice) {
      for (const v1::ResourceSlice slice : slices) add_counter_sets(slice.spec(), sets);
    }
    std::vector<Device> devices;
    std::unordered_set<std::string_view> names;
    for (const v1::ResourceSlice slice : slices) {
      if (is_per_slice) {
        sets.clear();
        add_counter_sets(slice.spec(), sets);
      }
      const bool is_local = reaches_node(slice.spec());
      for (const v1::Device record : slice.spec().devices()) {
        // A device of another node still takes its share of the counters.
        Device device = make_device(record, slice.spec(), sets);
        if (!is_local) continue;
        if (!names.insert(record.name()).second) fault_ = concat("it has two devices named ", record.name());
        devices.push_back(std::move(device));
      }
    }
    if (fault_.empty()) return devices;
    const v1::ResourceSliceSpec first = slices.front().spec();
    context_.note(concat("the pool ", first.driver(), '/', first.pool().name(), " is invalid: ", fault_));
    if (inventory_.invalid_pool.empty()) inventory_.invalid_pool = context_.notes().back();
    return {};
  }

  void add_counter_sets(v1::ResourceSliceSpec spec, CounterSets& sets) {
    for (const v1::CounterSet record : context_.gated(spec.shared_counters(), Gate::DRAPartitionableDevices)) {
      const auto [place, is_new] = sets.try_emplace(record.name());
      if (!is_new) fault_ = concat("it has two sets of counters named ", record.name());
      place->second.groups_of_users = &inventory_.groups_of_users.emplace_back();
      for (const auto [name, counter] : record.counters()) {
        place->second.counters[name] = &inventory_.counters.emplace_back(amount_of(counter.value()));
      }
    }
  }

  void add_counter_use(Device& device, v1::DeviceCounterConsumption record, const CounterSets& sets) {
    const auto set = sets.find(record.counter_set());
    if (set == sets.end()) {
      fault_ = concat("it has no set of counters named ", record.counter_set());
      return;
    }
    CounterUse use{.groups = context_.gated(record.compatibility_groups(), Gate::DRADeviceCompatibilityGroups),
                   .groups_of_users = set->second.groups_of_users};
    for (const auto [name, counter] : record.counters()) {
      if (const auto left = set->second.counters.find(name); left != set->second.counters.end()) {
        use.amounts.push_back({left->second, amount_of(counter.value())});
      } else {
        fault_ = concat("its set ", record.counter_set(), " has no counter named ", name);
      }
    }
    device.counters.push_back(std::move(use));
  }

  Device make_device(v1::Device record, v1::ResourceSliceSpec slice, const CounterSets& sets) {
    Device device{.record = record, .slice = slice};
    if (context_.gated(slice.per_device_node_selection(), Gate::DRAPartitionableDevices).value()) {
      device.is_reachable = selects(record, node_);
    }
    device.is_shareable = context_.gated(record.allow_multiple_allocations(), Gate::DRAConsumableCapacity).value();
    for (const auto [name, capacity] : record.capacity()) device.capacity_left.push_back(amount_of(capacity.value()));
    for (const v1::DeviceTaint taint : context_.gated(record.taints(), Gate::DRADeviceTaints)) {
      add_taint(device, {taint.key(), taint.value(), taint.effect()});
    }
    for (const auto use : context_.gated(record.consumes_counters(), Gate::DRAPartitionableDevices)) {
      add_counter_use(device, use, sets);
    }
    if (const auto held = holdings_.find(device.id()); held != holdings_.end()) {
      for (const v1::DeviceRequestAllocationResult result : held->second) subtract(device, result);
      device.take_counters();
    }
    return device;
  }

  void subtract(Device& device, v1::DeviceRequestAllocationResult result) {
    if (!context_.gated(result.share_id(), Gate::DRAConsumableCapacity).is_set()) {
      device.is_held = true;
      return;
    }
    ++device.shares;
    size_t position = 0;
    for (const auto [name, capacity] : device.record.capacity()) {
      device.capacity_left[position++] -= amount_of(result.consumed_capacity()[name]);
    }
  }

  // A selector that fails does not select.
  template <class Selector>
  bool is_selected(Device& device, List<Selector> selectors) {
    for (const Selector selector : selectors) {
      const cel::Program& program = context_.program(selector.cel().expression(), resource::ExpressionUse::Selector);
      if (!context_.evaluate(program, variable_of(context_, device)).is_true()) return false;
    }
    return true;
  }

  // A rule without a selector taints every device, as the scheduler has it.
  void apply(resource::v1alpha3::DeviceTaintRule rule) {
    const Gate own_gate = has_change(context_.release(), Change::TaintRulesHaveOwnGate) ? Gate::DRADeviceTaintRules
                                                                                        : Gate::DRADeviceTaints;
    const auto spec = context_.gated(context_.gated(rule.spec(), Gate::DRADeviceTaints), own_gate);
    if (!spec.is_set()) return;
    const auto selector = spec.device_selector();
    const v1::DeviceClass device_class = find_class(context_.cluster(), selector.device_class_name());
    if (selector.device_class_name().is_set() && !device_class.is_set()) return;
    const auto allows = [](String wanted, String actual) { return !wanted.is_set() || wanted == actual; };
    context_.spend(inventory_.devices.size());
    for (Device& device : inventory_.devices) {
      if (allows(selector.driver(), device.slice.driver()) && allows(selector.pool(), device.slice.pool().name()) &&
          allows(selector.device(), device.record.name()) && is_selected(device, device_class.spec().selectors()) &&
          is_selected(device, selector.selectors())) {
        add_taint(device, {spec.taint().key(), spec.taint().value(), spec.taint().effect()});
      }
    }
  }

  Context& context_;
  core::v1::Node node_;
  Inventory& inventory_;
  std::unordered_map<std::string, std::vector<v1::DeviceRequestAllocationResult>> holdings_;
  std::string fault_;  // of the pool being read
};

}  // namespace

std::string Device::id() const { return device_id(slice.driver(), slice.pool().name(), record.name()); }

bool Device::has_counters_left() const {
  return std::all_of(counters.begin(), counters.end(), [](const CounterUse& use) {
    return is_compatible(use) && std::all_of(use.amounts.begin(), use.amounts.end(),
                                             [](const CounterUse::Amount& each) { return each.taken <= *each.left; });
  });
}

void Device::take_counters() const {
  for (const CounterUse& use : counters) {
    for (const CounterUse::Amount& amount : use.amounts) *amount.left -= amount.taken;
    use.groups_of_users->push_back(use.groups);
  }
}

void Device::return_counters() const {
  for (const CounterUse& use : counters) {
    for (const CounterUse::Amount& amount : use.amounts) *amount.left += amount.taken;
    use.groups_of_users->pop_back();
  }
}

v1::DeviceClass find_class(const Cluster& cluster, std::string_view name) {
  const Cluster::Member* member = cluster.find("resource.k8s.io/v1", "DeviceClass", "", name);
  return member != nullptr ? v1::DeviceClass(member->value) : v1::DeviceClass();
}

void take_inventory(Context& context, core::v1::Node node, Inventory& inventory) {
  Stocktaking(context, node, inventory).run();
}

}  // namespace kubelith::allocation
