// The input is a stream of objects. Its pending claims are allocated on node-1, in 1.34 and in the newest release, with
// the gates of devices on. No claim may get one device twice unless the device is shared.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/codec/reader.h"
#include "core/decide/allocation.h"

namespace {

using namespace kubelith;

constexpr uint64_t kMaxSteps = 20'000;

Validator make_validator(Release release) {
  ValidatorOptions options;
  options.release = release;
  for (const char* gate :
       {"DRACELDeviceConstraint", "DRAConsumableCapacity", "DRADeviceTaints", "DRAPartitionableDevices"}) {
    options.feature_gates.emplace_back(gate, true);
  }
  return Validator(options);
}

void check_answer(Value answer) {
  const bool is_allocated = answer.get("outcome").as_string() == "allocated";
  if (is_allocated != answer.get("allocation").is(Value::Kind::Map)) __builtin_trap();
  if (is_allocated != answer.get("message").as_string().empty()) __builtin_trap();
  for (const Entry& claim : answer.get("allocation").entries()) {
    std::set<std::string> devices;
    for (const Value result : claim.value.get("devices").get("results").items()) {
      const std::string id = concat(result.get("driver").as_string(), '/', result.get("pool").as_string(), '/',
                                    result.get("device").as_string());
      if (!devices.insert(id).second && result.get("shareID").is_absent()) __builtin_trap();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Validator kValidators[] = {make_validator(34), make_validator(kNewestRelease)};
  for (const Validator& validator : kValidators) {
    Cluster cluster(validator);
    try {
      Reader reader(std::string_view(reinterpret_cast<const char*>(data), size), nullptr, InputMode::Kubectl);
      Report report;
      while (const std::shared_ptr<const Document> document = reader.next()) {
        cluster.add(document, document->objects, report);
      }
      Arena arena;
      check_answer(allocate(arena, cluster, {.node = "node-1", .max_steps = kMaxSteps}));
    } catch (const ReadError&) {
      return 0;
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  return 0;
}
