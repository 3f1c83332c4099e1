// Answers to the conversions of pkg/apis/resource.
#include "core/groups/resource/versions.h"

#include <algorithm>

#include "core/gen/resource_v1.h"
#include "core/gen/resource_v1alpha3.h"
#include "core/rules/group.h"
#include "core/schema/changes.h"

namespace kubelith::resource {
namespace {

Value& field(Value record, std::string_view name) {
  return record.fields()[schema::type(record.type()).find_field(name)];
}

std::span<Value> requests_of(View object) {
  const Value spec = object.raw().get("spec");
  const Value inner = spec.get("spec");
  return (inner.is_absent() ? spec : inner).get("devices").get("requests").items();
}

std::span<Value> devices_of(View slice) { return slice.raw().get("spec").get("devices").items(); }

}  // namespace

void nest_requests(Editor& e, View original, View converted) {
  const std::span<Value> flat = requests_of(original);
  const std::span<Value> nested = requests_of(converted);
  for (size_t i = 0; i < flat.size(); ++i) {
    const Value exactly = convert(e, flat[i], v1::ExactDeviceRequest::kType);
    if (!std::all_of(exactly.fields().begin(), exactly.fields().end(), [](Value value) { return value.is_absent(); })) {
      field(nested[i], "exactly") = exactly;
    }
  }
}

void flatten_requests(Editor& e, View original, View converted) {
  const std::span<Value> nested = requests_of(original);
  const std::span<Value> flat = requests_of(converted);
  for (size_t i = 0; i < flat.size(); ++i) {
    const Value request = convert(e, nested[i].get("exactly"), flat[i].type());
    if (request.is_absent()) continue;
    field(request, "name") = flat[i].get("name");
    flat[i] = request;
  }
}

void flatten_devices(Editor& e, View original, View converted) {
  const std::span<Value> nested = devices_of(original);
  const std::span<Value> flat = devices_of(converted);
  for (size_t i = 0; i < flat.size(); ++i) {
    const Value basic = nested[i].get("basic");
    if (basic.is_absent()) {
      if (e.before(Change::DevicesWithoutBasic)) {
        e.checker().missing(Path(View(&flat[i])).child("basic"), "device-basic"_rule,
                            "describe the device under basic, which may be {}");
      }
      continue;
    }
    flat[i] = convert(e, basic, v1::Device::kType);
    field(flat[i], "name") = nested[i].get("name");
    // In v1alpha3 a capacity is a bare quantity.
    if (basic.type() != v1alpha3::BasicDevice::kType || basic.get("capacity").is_absent()) continue;
    const Value capacities = field(flat[i], "capacity") = clone(e.arena(), basic.get("capacity"));
    for (Entry& entry : capacities.entries()) {
      const Value capacity = e.zero_record(v1::DeviceCapacity::kType);
      field(capacity, "value") = entry.value;
      entry.value = capacity;
    }
  }
}

void nest_devices(Editor& e, View original, View converted) {
  const std::span<Value> flat = devices_of(original);
  const std::span<Value> nested = devices_of(converted);
  // Before 1.35 these versions write the list even if there is none.
  if (flat.empty() && e.before(Change::NoDevicesLeftOut)) field(converted.raw().get("spec"), "devices") = Value::null();
  for (size_t i = 0; i < flat.size(); ++i) {
    const schema::Type& device = schema::type(nested[i].type());
    const Value basic = field(nested[i], "basic") =
        convert(e, flat[i], device.fields()[device.find_field("basic")].type);
    if (basic.type() != v1alpha3::BasicDevice::kType || flat[i].get("capacity").is_absent()) continue;
    const Value capacities = field(basic, "capacity") = clone(e.arena(), flat[i].get("capacity"));
    for (Entry& entry : capacities.entries()) entry.value = entry.value.get("value");
  }
}

}  // namespace kubelith::resource
