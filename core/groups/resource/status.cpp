// Writes to the status of claims, taint rules and requests for the state of pools.
#include "core/groups/status.h"

#include <vector>

#include "core/base/ip.h"
#include "core/codec/writer.h"
#include "core/gen/gates.h"
#include "core/gen/resource_v1alpha3.h"
#include "core/groups/common/scheduling.h"
#include "core/groups/networking/cidr.h"
#include "core/groups/resource/common.h"
#include "core/groups/resource/limits.h"

namespace kubelith::subresources {
namespace {

using resource::v1::AllocatedDeviceStatus;
using resource::v1::ResourceClaim;
using resource::v1alpha3::DeviceTaintRule;
using resource::v1alpha3::ResourcePoolStatusRequest;

constexpr size_t kMostConsumers = 256;
constexpr size_t kMostAllocatedConfigurations = 64;
constexpr size_t kMostDeviceConditions = 8;
constexpr size_t kMostDeviceAddresses = 16;
constexpr size_t kLongestDeviceData = 10'240;

constexpr Format kShareId{[](std::string_view text) { return is_uuid(text) && !resource::has_upper_case(text); },
                          "uuid"_rule, "a UUID in lower case"};

// Of a result of an allocation, or of a device's status.
template <class Device>
std::string_view device_key(Arena& arena, Device device) {
  const std::string share = device.share_id().is_set() ? concat(' ', device.share_id()) : "";
  return arena.copy(concat(device.driver(), '/', device.pool(), '/', device.device(), share));
}

StringSet allocated_devices(Arena& arena, ResourceClaim claim) {
  StringSet keys(arena);
  for (const auto result : claim.status().allocation().devices().results()) keys.insert(device_key(arena, result));
  return keys;
}

// The status of a device goes with its allocation.
void prepare_resource_claim_status(Editor& e, ResourceClaim claim, ResourceClaim previous) {
  keep_spec_and_metadata(e, claim, previous);
  const StringSet now = allocated_devices(e.arena(), claim);
  const StringSet before = allocated_devices(e.arena(), previous);
  std::vector<Value> kept;
  for (const AllocatedDeviceStatus device : claim.status().devices()) {
    const std::string_view key = device_key(e.arena(), device);
    if (now.contains(key) || !before.contains(key)) kept.push_back(device.raw());
  }
  if (kept.size() < claim.status().devices().size()) e.put(claim.status().devices(), Value::list(e.arena(), kept));
}

void check_consumers(Checker& c, ResourceClaim claim, ResourceClaim previous) {
  const auto consumers = claim.status().reserved_for();
  if (consumers.empty()) return;
  if (resource::check_size(c, consumers, kMostConsumers)) {
    StringSet seen(c.arena());
    for (const auto consumer : consumers) {
      for (const String field : {consumer.resource(), consumer.name(), consumer.uid()}) c.required(field);
      resource::check_unique(c, seen, consumer, consumer.uid());
    }
  }
  if (!claim.status().allocation().is_set())
    return c.forbidden(consumers, "claim-reserved"_rule, "only a claim with an allocation can be reserved");
  if (!claim.metadata().deletion_timestamp().is_set()) return;
  const auto key_of = [&](resource::v1::ResourceClaimConsumerReference consumer) {
    return c.arena().copy(
        concat(consumer.api_group(), '\0', consumer.resource(), '\0', consumer.name(), '\0', consumer.uid()));
  };
  StringSet known(c.arena());
  for (const auto consumer : previous.status().reserved_for()) known.insert(key_of(consumer));
  for (const auto consumer : consumers) {
    if (known.contains(key_of(consumer))) continue;
    return c.forbidden(Path(consumer).up(), "claim-reserved"_rule,
                       "the claim is being deleted, so it takes no new consumers");
  }
}

template <class Device>
void check_device_name(Checker& c, Device device) {
  resource::check_driver_name(c, device.driver());
  resource::check_pool_name(c, device.pool());
  resource::check_label(c, device.device());
  c.format(device.share_id(), kShareId);
}

// An address with the length of its network's prefix, in canonical form.
bool is_interface_address(std::string_view text) {
  const auto address = Cidr::parse(text);
  return address && !address->address.is_v4_mapped() && address->to_string() == text;
}

void check_network_data(Checker& c, resource::v1::NetworkDeviceData data) {
  static constexpr Format kInterfaceAddress{is_interface_address, "device-address"_rule,
                                            "an address and the length of its prefix, such as 192.0.2.5/24"};
  c.max_bytes(data.interface_name(), 256);
  c.max_bytes(data.hardware_address(), 128);
  if (!resource::check_size(c, data.ips(), kMostDeviceAddresses)) return;
  StringSet seen(c.arena());
  for (const String address : data.ips()) {
    c.format(address, kInterfaceAddress, Unset::IsChecked);
    resource::check_unique(c, seen, address, address);
  }
}

void check_device_data(Checker& c, View data) {
  const Value value = data.raw();
  if (value.is_absent() || value.is(Value::Kind::Null)) return;
  if (const size_t size = json_size(value); size > kLongestDeviceData) {
    c.report(data, Reason::TooLong, "device-parameters"_rule,
             concat("the data take ", size, " bytes as JSON, and the limit is ", kLongestDeviceData));
  } else if (!value.is(Value::Kind::Map) && !value.raw_json().starts_with('{')) {
    c.invalid(data, "device-parameters"_rule, "the driver's data must be an object");
  }
}

void check_device_statuses(Checker& c, ResourceClaim claim) {
  const StringSet allocated = allocated_devices(c.arena(), claim);
  StringSet seen(c.arena());
  for (const AllocatedDeviceStatus device : claim.status().devices()) {
    const std::string_view key = device_key(c.arena(), device);
    check_listed_once(c, seen, resource::is_declarative(c) ? Path(device) : Path(device).child("deviceID"), key);
    if (!allocated.contains(key))
      c.invalid(device, "device-not-allocated"_rule, concat(quote(key), " is not among the results of the allocation"));
    check_device_name(c, device);
    c.max_items(device.conditions(), kMostDeviceConditions);
    check_conditions(c, device.conditions());
    check_device_data(c, device.data());
    check_network_data(c, device.network_data());
  }
}

// What an allocated device waits for before its pod is bound.
void check_awaited_conditions(Checker& c, List<String> successes, List<String> failures) {
  constexpr size_t kMostConditions = 4;
  const Rule rule = "device-binding-conditions"_rule;
  if (successes.empty() != failures.empty())
    c.invalid(successes.empty() ? successes : failures, rule,
              "copy both of the device's lists of conditions, or neither");
  StringSet succeeding(c.arena());
  StringSet failing(c.arena());
  const auto check_list = [&](List<String> types, StringSet& seen) {
    if (!resource::check_size(c, types, kMostConditions)) return;
    for (const String type : types) {
      c.format(type, kQualifiedName, Unset::IsChecked);
      resource::check_unique(c, seen, type, type);
    }
  };
  check_list(successes, succeeding);
  check_list(failures, failing);
  for (const String type : failures) {
    if (succeeding.contains(type)) c.invalid(type, rule, concat(quote(type), " cannot mean both success and failure"));
  }
}

void check_allocation(Checker& c, resource::v1::AllocationResult allocation, resource::v1::DeviceClaim claim) {
  StringSet requests(c.arena());
  for (const auto request : claim.requests()) {
    requests.insert(request.name());
    for (const auto alternative : request.first_available())
      requests.insert(c.arena().copy(concat(request.name(), '/', alternative.name())));
  }
  const auto check_reference = [&](String name) {
    if (requests.contains(name)) return;
    c.invalid(name, "device-request-reference"_rule,
              concat(quote(name), " names no request of this claim; write REQUEST or REQUEST/ALTERNATIVE"));
  };

  check_node_selector(c, allocation.node_selector());
  if (const auto results = allocation.devices().results();
      resource::check_size(c, results, resource::kMostDevicesInClaim)) {
    for (const auto result : results) {
      check_reference(result.request());
      check_device_name(c, result);
      check_awaited_conditions(c, result.binding_conditions(), result.binding_failure_conditions());
    }
  }
  if (!resource::check_size(c, allocation.devices().config(), kMostAllocatedConfigurations)) return;
  for (const auto configuration : allocation.devices().config()) {
    if (c.required(configuration.source())) c.one_of(configuration.source(), {"FromClaim", "FromClass"});
    resource::check_opaque(c, configuration.opaque(), false);
    if (!resource::check_size(c, configuration.requests(), resource::kMostDevicesInClaim)) continue;
    StringSet seen(c.arena());
    for (const String name : configuration.requests()) {
      check_reference(name);
      resource::check_unique(c, seen, name, name);
    }
  }
}

void check_resource_claim_status(Checker& c, ResourceClaim claim, ResourceClaim previous) {
  check_finalizer_names(c, claim.metadata());
  check_consumers(c, claim, previous);
  check_device_statuses(c, claim);
  const auto allocation = claim.status().allocation();
  if (!allocation.is_set()) return;
  if (previous.status().allocation().is_set()) {
    c.immutable(allocation, previous.status().allocation());
  } else {
    check_allocation(c, allocation, claim.spec().devices());
  }
}

void check_taint_rule_status(Checker& c, DeviceTaintRule rule, DeviceTaintRule /*previous*/) {
  c.max_items(rule.status().conditions(), kMostDeviceConditions);
  check_conditions(c, rule.status().conditions());
}

void check_pool_status(Checker& c, resource::v1alpha3::PoolStatus pool) {
  resource::check_driver_name(c, pool.driver());
  resource::check_pool_name(c, pool.pool_name());
  c.at_least(pool.resource_slice_count(), 1);
  for (const Int count : {pool.generation(), pool.total_devices(), pool.allocated_devices(), pool.available_devices(),
                          pool.unavailable_devices()})
    c.non_negative(count);
  c.format(pool.node_name(), kDnsSubdomain);
  c.max_bytes(pool.validation_error(), 256);
  c.max_items(pool.partition_summary(), 32);
  c.max_items(pool.shareable_summary().capacity(), 32);
}

// Such a request is answered once.
void check_pool_request_status(Checker& c, ResourcePoolStatusRequest request, ResourcePoolStatusRequest previous) {
  const auto status = request.status();
  if (previous.status().is_set()) {
    c.immutable(status, previous.status());
    return;
  }
  if (!status.is_set()) return;
  if (c.required(status.pool_count())) c.non_negative(status.pool_count());
  if (c.max_items(status.conditions(), 10)) check_conditions(c, status.conditions());
  if (!c.max_items(status.pools(), 1000)) return;
  for (const auto pool : status.pools()) check_pool_status(c, pool);
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<ResourceClaim, check_resource_claim_status, prepare_resource_claim_status>,
    kStatusRules<DeviceTaintRule, check_taint_rule_status, keep_spec_and_metadata<DeviceTaintRule>>,
    kStatusRules<ResourcePoolStatusRequest, check_pool_request_status,
                 keep_spec_and_metadata<ResourcePoolStatusRequest>>,
};

}  // namespace

extern constexpr std::span<const SubresourceRules> kResource = kRules;

}  // namespace kubelith::subresources
