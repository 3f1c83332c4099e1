// ResourceSlice.
// Answers to pkg/apis/resource/validation and pkg/registry/resource.
#include <algorithm>
#include <optional>

#include "core/base/quantity.h"
#include "core/base/semver.h"
#include "core/groups/common/resources.h"
#include "core/groups/common/scheduling.h"
#include "core/groups/resource/common.h"
#include "core/groups/resource/kinds.h"
#include "core/groups/resource/limits.h"
#include "core/schema/changes.h"

namespace kubelith::resource {
namespace {

constexpr size_t kMostDevices = 128;
constexpr size_t kMostAdvancedDevices = 64;
constexpr size_t kMostAttributeValues = 48;
constexpr size_t kMostCounters = 32;
constexpr size_t kMostCountersOfAllDevices = 1024;
constexpr size_t kMostBindingConditions = 4;
constexpr size_t kLongestAttributeName = kLongestDomain + 1 + kLongestIdentifier;

// From 1.35 counters have slices of their own, with other limits.
bool has_counter_slices(const Checker& c) { return c.since(Change::CounterSlices); }

// The server checks the form alone, so numbers may be of any size.
bool has_version_form(std::string_view text) {
  for (int part = 0; part < 3; ++part) {
    if (part > 0 && !take_char(text, '.')) return false;
    const std::string_view digits = take_digits(text);
    if (digits.empty() || (digits.size() > 1 && digits[0] == '0')) return false;
  }
  return text.empty() || ((text[0] == '-' || text[0] == '+') && Semver::parse(concat("0.0.0", text)).has_value());
}

constexpr Format kVersion{has_version_form, "device-attribute-version"_rule,
                          "a semantic version: write three numbers, such as 1.2.3, with no 'v'"};

void check_version(Checker& c, String version) {
  c.format(version, kVersion);
  c.max_bytes(version, kLongestAttributeValue);
}

size_t count_list_items(v1::DeviceAttribute attribute) {
  return attribute.ints().size() + attribute.bools().size() + attribute.strings().size() + attribute.versions().size();
}

void check_attribute(Checker& c, v1::DeviceAttribute attribute) {
  c.max_bytes(attribute.string(), kLongestAttributeValue);
  check_version(c, attribute.version());
  for (const String text : attribute.strings()) c.max_bytes(text, kLongestAttributeValue);
  for (const String version : attribute.versions()) check_version(c, version);
  size_t values = 0;
  for (const Value& value : attribute.raw().fields()) {
    values += value.is_absent() ? 0 : 1;
    if (value.is(Value::Kind::List) && value.items().empty()) {
      c.invalid(View(&value), "device-attribute-value"_rule, "give the list at least one value");
    }
  }
  if (values == 1) return;
  c.report(attribute, values == 0 && !is_declarative(c) ? Reason::Required : Reason::Invalid,
           "device-attribute-value"_rule, "give exactly one value, such as int, bool, string or version");
}

// Where the server reports on a map's key.
Path key_path(Checker& c, String key, size_t longest) {
  return is_declarative(c) ? Path(key).up() : entry_path(c, key, longest);
}

// Checks the names in a device's attributes or capacity, and calls `check_value` on each value.
template <class Item, class Check>
void check_entries(Checker& c, Map<Item> entries, const Check& check_value) {
  for (const auto [key, value] : entries) {
    check_attribute_name(c, key_path(c, key, kLongestAttributeName), key);
    std::optional<Rename> shortened;
    if (key.size() > kLongestAttributeName) shortened.emplace(c, value, entry_path(c, key, kLongestAttributeName));
    check_value(value);
  }
}

void check_total(Checker& c, const Path& at, size_t total, size_t most, std::string_view what) {
  if (total <= most) return;
  c.invalid(at, "device-too-many"_rule, concat("there are ", total, ' ', what, ", and the limit is ", most));
}

void check_attributes_and_capacity(Checker& c, v1::Device device, v1::Device previous) {
  check_total(c, device, device.attributes().size() + device.capacity().size(), kMostAttributesAndCapacities,
              "attributes and capacities");
  size_t values = 0;
  check_entries(c, device.attributes(), [&](v1::DeviceAttribute attribute) {
    values += std::max<size_t>(1, count_list_items(attribute));
    check_attribute(c, attribute);
  });
  if (c.since(Change::AttributeValueLimit)) check_total(c, device, values, kMostAttributeValues, "attribute values");
  if (c.since(Change::StoredCapacityForgiven) && same(device.capacity(), previous.capacity())) return;
  check_entries(c, device.capacity(), [&](v1::DeviceCapacity capacity) {
    if (!capacity.request_policy().is_set()) return;
    if (device.allow_multiple_allocations().value()) return check_request_policy(c, capacity);
    c.forbidden(capacity.request_policy(), "device-policy-unshared"_rule,
                "only a device with allowMultipleAllocations has a request policy");
  });
}

void check_counter_names(Checker& c, Map<v1::Counter> counters) {
  if (has_counter_slices(c) && !check_size(c, counters, kMostCounters)) return;
  for (const auto [name, counter] : counters) {
    if (is_dns1123_label(name)) continue;
    c.invalid(key_path(c, name, kLongestLabel), kDnsLabel.rule, concat(quote(name), " is not ", kDnsLabel.description));
  }
}

void check_counter_sets(Checker& c, List<v1::CounterSet> sets) {
  if (!check_size(c, sets, has_counter_slices(c) ? 8 : kAnyNumber)) return;
  StringSet seen(c.arena());
  size_t counters = 0;
  for (const v1::CounterSet set : sets) {
    if (c.required(set.name())) check_label(c, set.name());
    if (c.required(set.counters())) check_counter_names(c, set.counters());
    check_unique(c, seen, set, set.name());
    counters += set.counters().size();
  }
  if (!has_counter_slices(c)) check_total(c, sets, counters, kMostCounters, "shared counters");
}

void check_compatibility_groups(Checker& c, List<String> groups) {
  if (groups.empty() || !check_size(c, groups, 2)) return;
  StringSet seen(c.arena());
  for (const String group : groups) {
    check_label(c, group);
    check_unique(c, seen, group, group);
  }
}

size_t count_counters(v1::Device device) {
  size_t counters = 0;
  for (const v1::DeviceCounterConsumption use : device.consumes_counters()) counters += use.counters().size();
  return counters;
}

void check_consumption(Checker& c, v1::Device device) {
  const List<v1::DeviceCounterConsumption> uses = device.consumes_counters();
  if (uses.empty() || !check_size(c, uses, has_counter_slices(c) ? 2 : kAnyNumber)) return;
  StringSet seen(c.arena());
  for (const v1::DeviceCounterConsumption use : uses) {
    if (c.required(use.counter_set()) && has_counter_slices(c)) check_label(c, use.counter_set());
    if (c.required(use.counters())) check_counter_names(c, use.counters());
    check_compatibility_groups(c, use.compatibility_groups());
    check_unique(c, seen, use, use.counter_set());
  }
  if (!has_counter_slices(c)) check_total(c, device, count_counters(device), kMostCounters, "counters");
}

// Before 1.35, the counters that devices consume are in their own slice.
void check_counter_references(Checker& c, v1::ResourceSliceSpec spec) {
  const List<v1::CounterSet> sets = spec.shared_counters();
  // Of two sets with one name, the last one counts.
  StringSet names(c.arena());
  auto* counters_by_name = c.arena().allocate<Value>(sets.size() + 1);
  for (const v1::CounterSet set : sets) {
    names.insert(set.name());
    counters_by_name[names.position(set.name())] = set.counters().raw();
  }
  size_t total = 0;
  for (const v1::Device device : spec.devices()) {
    total += count_counters(device);
    for (const v1::DeviceCounterConsumption use : device.consumes_counters()) {
      const size_t position = names.position(use.counter_set());
      if (position == StringSet::kNotFound) {
        c.invalid(use.counter_set(), "device-counter-reference"_rule,
                  concat("this slice's sharedCounters has no set named ", quote(use.counter_set())));
        continue;
      }
      for (const auto [name, counter] : use.counters()) {
        if (counters_by_name[position].find(name) != nullptr) continue;
        c.invalid(Path(name).up(), "device-counter-reference"_rule,
                  concat("the set ", quote(use.counter_set()), " has no counter named ", quote(name)));
      }
    }
  }
  check_total(c, spec.devices(), total, kMostCountersOfAllDevices, "counters in all devices");
}

// Each of these returns 1 if the field chooses nodes.
int check_node_name(Checker& c, String name) {
  c.format(name, kDnsSubdomain);
  return name.empty() ? 0 : 1;
}

int check_switch(Checker& c, Bool field) {
  if (field.is_set() && !field.value()) c.invalid(field, "device-nodes"_rule, "set this to true, or remove it");
  return field.value() ? 1 : 0;
}

void check_one_choice(Checker& c, View parent, int choices, std::string_view names) {
  if (choices == 1) return;
  c.report(parent, choices == 0 ? Reason::Required : Reason::Invalid, "device-nodes"_rule,
           concat("say which nodes reach the devices with exactly one of ", names));
}

void check_nodes(Checker& c, v1::ResourceSliceSpec spec) {
  const core::v1::NodeSelector selector = spec.node_selector();
  check_node_selector(c, selector);
  if (selector.is_set() && selector.node_selector_terms().size() != 1) {
    c.invalid(selector.node_selector_terms(), "device-nodes"_rule, "a slice's node selector has exactly one term");
  }
  check_one_choice(c, spec,
                   check_node_name(c, spec.node_name()) + (selector.is_set() ? 1 : 0) +
                       check_switch(c, spec.all_nodes()) + check_switch(c, spec.per_device_node_selection()),
                   "nodeName, nodeSelector, allNodes and perDeviceNodeSelection");
}

void check_nodes(Checker& c, v1::Device device, bool is_per_device) {
  const core::v1::NodeSelector selector = device.node_selector();
  if (is_per_device) {
    check_node_selector(c, selector);
    check_one_choice(
        c, device,
        check_node_name(c, device.node_name()) + (selector.is_set() ? 1 : 0) + check_switch(c, device.all_nodes()),
        "nodeName, nodeSelector and allNodes");
  } else if (device.node_name().is_set() || selector.is_set() || device.all_nodes().is_set()) {
    c.invalid(device, "device-nodes"_rule,
              "a device has nodeName, nodeSelector or allNodes only if its slice sets perDeviceNodeSelection");
  }
}

void check_binding_conditions(Checker& c, List<String> conditions, List<String> counterpart, StringSet& seen) {
  const bool checks_names = check_size(c, conditions, kMostBindingConditions);
  for (const String condition : conditions) {
    if (checks_names) c.format(condition, kQualifiedName, Unset::IsChecked);
    check_unique(c, seen, condition, condition);
  }
  if (conditions.empty() && !counterpart.empty()) {
    c.invalid(conditions, "device-binding-conditions"_rule,
              "set both bindingConditions and bindingFailureConditions, or neither");
  }
}

void check_binding(Checker& c, v1::Device device) {
  if (device.binding_conditions().empty() && device.binding_failure_conditions().empty()) return;
  StringSet successes(c.arena());
  StringSet failures(c.arena());
  check_binding_conditions(c, device.binding_conditions(), device.binding_failure_conditions(), successes);
  check_binding_conditions(c, device.binding_failure_conditions(), device.binding_conditions(), failures);
  for (const String condition : device.binding_failure_conditions()) {
    if (!successes.contains(condition)) continue;
    c.invalid(condition, "device-binding-conditions"_rule, concat(quote(condition), " is in bindingConditions too"));
  }
}

void check_node_resource_name(Checker& c, String name) {
  const bool has_storage = c.before(Change::DevicesWithoutNodeStorage) || c.since(Change::DevicesWithNodeStorage);
  if (name == "cpu" || name == "memory" || is_huge_pages(name) || (has_storage && name == "ephemeral-storage")) return;
  c.invalid(name, "device-node-resource"_rule,
            concat(quote(name), " is not a resource that a device can stand for: use cpu, memory",
                   has_storage ? ", ephemeral-storage" : "", " or hugepages-SIZE"));
}

void check_multiplier(Checker& c, QuantityText multiplier) {
  if (multiplier.is_set() && Quantity::parse(multiplier.text()).value_or(Quantity()).sign() <= 0) {
    c.invalid(multiplier, "device-node-resource"_rule, "use a multiplier of more than zero");
  }
}

void check_capacity_key(Checker& c, String key, v1::Device device) {
  if (!key.is_set()) return;
  if (key.empty()) {
    c.invalid(key, "device-node-resource"_rule, "name one of the device's capacities, or remove this");
  } else if (!device.capacity().contains(key)) {
    c.not_found(key, "device-node-resource"_rule, concat("the device has no capacity named ", quote(key)));
  }
}

void check_mapping(Checker& c, v1::NodeAllocatableMapping mapping, v1::Device device) {
  check_capacity_key(c, mapping.capacity_key(), device);
  check_multiplier(c, mapping.device_multiplier());
  if (mapping.capacity_key().is_set() == mapping.device_multiplier().is_set()) {
    c.invalid(mapping, "device-node-resource"_rule, "set exactly one of capacityKey and deviceMultiplier");
  }
  if (mapping.capacity_key().is_set()) {
    if (c.required(mapping.capacity_multiplier())) check_multiplier(c, mapping.capacity_multiplier());
  } else if (mapping.capacity_multiplier().is_set()) {
    c.missing(mapping.capacity_key(), "device-node-resource"_rule, "name the capacity that capacityMultiplier is for");
  }
}

void check_node_resources(Checker& c, v1::Device device) {
  for (const auto [name, mapping] : device.node_allocatable_resource_mappings()) {
    check_node_resource_name(c, name);
    check_capacity_key(c, mapping.capacity_key(), device);
    check_multiplier(c, mapping.allocation_multiplier());
  }
  for (const auto [name, resource] : device.node_allocatable_resources()) {
    check_node_resource_name(c, name);
    const v1::NodeAllocatableOverhead overhead = resource.overhead();
    if (resource.mapping().is_set()) {
      check_mapping(c, resource.mapping(), device);
    } else if (!overhead.is_set()) {
      c.missing(resource, "device-node-resource"_rule, "set mapping, overhead or both");
    }
    if (overhead.is_set() && !overhead.per_pod().is_set() && !overhead.per_container().is_set()) {
      c.invalid(overhead, "device-node-resource"_rule, "set perPod, perContainer or both");
    }
    c.non_negative(overhead.per_pod());
    c.non_negative(overhead.per_container());
  }
}

void check_device(Checker& c, v1::Device device, v1::ResourceSliceSpec spec, v1::Device previous) {
  check_label(c, device.name());
  std::optional<Rename> basic;
  if (c.before(Change::DevicesWithoutBasic)) basic.emplace(c, device, Path(device).child("basic"));
  check_attributes_and_capacity(c, device, previous);
  const List<v1::DeviceTaint> taints = device.taints();
  const bool are_taints_stored = is_declarative(c) && same(taints, previous.taints());
  if (!are_taints_stored && check_size(c, taints, c.since(Change::SixteenDeviceTaints) ? 16 : 4)) {
    for (const v1::DeviceTaint taint : taints) check_taint(c, taint, v1::DeviceTaint());
  }
  check_consumption(c, device);
  check_nodes(c, device, spec.per_device_node_selection().value());
  check_binding(c, device);
  check_node_resources(c, device);
}

v1::Device device_named(List<v1::Device> devices, String name) {
  for (size_t i = 0; i < std::min(devices.size(), kMostDevices); ++i) {
    if (devices[i].name() == name) return devices[i];
  }
  return {};
}

size_t most_devices(const Checker& c, List<v1::Device> devices) {
  if (c.before(Change::FewerAdvancedDevices) || devices.size() <= kMostAdvancedDevices) return kMostDevices;
  for (const v1::Device device : devices) {
    if (!device.taints().empty() || !device.consumes_counters().empty()) return kMostAdvancedDevices;
    for (const auto [name, attribute] : device.attributes()) {
      const bool is_list = attribute.ints().is_set() || attribute.bools().is_set() || attribute.strings().is_set() ||
                           attribute.versions().is_set();
      if (is_list) return kMostAdvancedDevices;
    }
  }
  return kMostDevices;
}

void check_partition_type(Checker& c, v1::ResourceSliceSpec spec) {
  const String name = spec.partition_type_attribute();
  const size_t errors = c.error_count();
  check_full_attribute_name(c, name);
  const bool is_well_formed = c.error_count() == errors;
  const size_t slash = name.value().find('/');
  const bool is_drivers_own = is_well_formed && spec.driver() == name.value().substr(0, slash);
  bool has_partitions = false;
  for (const v1::Device device : spec.devices()) {
    if (device.consumes_counters().empty()) continue;
    has_partitions = true;
    if (!is_well_formed) break;
    v1::DeviceAttribute attribute = device.attributes()[name];
    if (!attribute.is_set() && is_drivers_own) attribute = device.attributes()[name.value().substr(slash + 1)];
    if (attribute.string().is_set()) continue;
    c.report(Path(device.attributes()).key(name), attribute.is_set() ? Reason::Invalid : Reason::Required,
             "device-partition-type"_rule,
             "a device that consumes counters needs the slice's partitionTypeAttribute, as a string");
  }
  if (!has_partitions) {
    c.invalid(name, "device-partition-type"_rule, "remove this: no device of the slice consumes counters");
  }
}

void check_skipped_operations(Checker& c, List<String> operations) {
  StringSet seen(c.arena());
  for (const String operation : operations) {
    c.one_of(operation, {"*", "NodePrepareResources", "NodeUnprepareResources"}, Unset::IsChecked);
    check_unique(c, seen, operation, operation);
  }
  if (seen.contains("NodePrepareResources") && !seen.contains("NodeUnprepareResources") && !seen.contains("*")) {
    c.invalid(operations, "device-skipped-operations"_rule,
              "to skip NodePrepareResources, skip NodeUnprepareResources too");
  }
}

}  // namespace

void check_slice(Checker& c, v1::ResourceSlice slice, v1::ResourceSlice previous) {
  const v1::ResourceSliceSpec spec = slice.spec();
  if (previous.is_set()) {
    c.immutable(spec.pool().name(), previous.spec().pool().name());
    c.immutable(spec.driver(), previous.spec().driver());
    c.immutable(spec.node_name(), previous.spec().node_name());
  }
  check_cluster_metadata(c, slice.metadata(), previous.is_set());
  check_driver_name(c, spec.driver());
  if (c.since(Change::DriverCaseWarning) && has_upper_case(spec.driver())) {
    c.warn(spec.driver(), "device-driver-case"_rule, "write the driver's name in lower case");
  }
  check_pool_name(c, spec.pool().name());
  c.at_least(spec.pool().resource_slice_count(), 1, Unset::IsChecked);
  c.non_negative(spec.pool().generation());
  check_nodes(c, spec);

  const List<v1::Device> devices = spec.devices();
  if (check_size(c, devices, most_devices(c, devices))) {
    StringSet seen(c.arena());
    for (size_t i = 0; i < devices.size(); ++i) {
      check_device(c, devices[i], spec, device_named(previous.spec().devices(), devices[i].name()));
      check_unique(c, seen, devices[i], devices[i].name());
    }
  }
  check_counter_sets(c, spec.shared_counters());
  if (!has_counter_slices(c)) {
    check_counter_references(c, spec);
  } else if (spec.shared_counters().is_set() && devices.is_set()) {
    c.invalid(spec, "device-counters-apart"_rule, "put sharedCounters and devices in separate slices of the pool");
  }
  if (spec.partition_type_attribute().is_set()) check_partition_type(c, spec);
  check_skipped_operations(c, spec.skip_node_operations());
}

}  // namespace kubelith::resource
