// The input is a cluster. Its pods are placed and drained, and its pending claims are allocated on node-1.
// No claim may get one device twice unless the device is shared.
#include <cstdlib>
#include <deque>
#include <set>
#include <stdexcept>

#include "core/decide/allocation.h"
#include "core/decide/disruption.h"
#include "core/decide/placement.h"
#include "core/gen/resource_v1.h"
#include "fuzz/manifest_mutator.h"

namespace kubelith::fuzz {
namespace {

constexpr uint64_t kMaxSteps = 20'000;

// A claim that came with devices keeps them, whatever they are.
bool came_allocated(const Cluster& cluster, std::string_view name) {
  return std::ranges::any_of(cluster.all<resource::v1::ResourceClaim>(), [&](resource::v1::ResourceClaim claim) {
    return claim.status().allocation().is_set() &&
           (full_name(claim.metadata()) == name || claim.metadata().name() == name);
  });
}

void check_allocation(const Cluster& cluster, Value answer) {
  const bool is_allocated = answer.get("outcome").as_string() == "allocated";
  if (is_allocated != answer.get("allocation").is(Value::Kind::Map)) std::abort();
  if (is_allocated != answer.get("message").as_string().empty()) std::abort();
  for (const Entry& claim : answer.get("allocation").entries()) {
    if (came_allocated(cluster, claim.key.as_string())) continue;
    std::set<std::string> devices;
    for (const Value result : claim.value.get("devices").get("results").items()) {
      const std::string id = concat(result.get("driver").as_string(), '/', result.get("pool").as_string(), '/',
                                    result.get("device").as_string());
      if (!devices.insert(id).second && result.get("shareID").is_absent()) std::abort();
    }
  }
}

// Absent if the cluster lacks what the question is about.
Value ask(const auto& question) {
  try {
    const Value answer = question();
    std::string text;
    write_json(text, answer);
    return answer;
  } catch (const std::invalid_argument&) {
    return {};
  }
}

void exercise(std::string_view text) {
  static std::deque<Validator> validators;
  while (validators.size() < kSettings) validators.emplace_back(options_of(validators.size()));
  Cluster::Background background;
  if (text.size() % 2 == 0) background = {.admission = admission::Settings(), .default_namespace = "default"};
  Cluster cluster(validators[setting_of(text)], background);
  Report report;
  for (const auto& document : read_all(text)) cluster.add(document, document->objects, report);
  Arena arena;
  ask([&] { return place(arena, cluster); });
  ask([&] { return Placer(cluster).summary(arena, 0, true); });
  for (const char* node : {"", "node-1"}) ask([&] { return drain(arena, cluster, node); });
  std::vector<std::string_view> claims;
  for (const Cluster::Member& member : cluster.members()) {
    if (member.kind.starts_with("ResourceClaim") && text.size() % 3 == 0)
      claims.push_back(member.value->get("metadata").get("name").as_string());
  }
  const Value answer = ask([&] { return allocate(arena, cluster, {"node-1", claims, kMaxSteps}); });
  if (!answer.is_absent()) check_allocation(cluster, answer);
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kubelith::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
