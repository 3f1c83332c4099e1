#include "core/decide/allocation.h"

#include <algorithm>
#include <unordered_set>

#include "core/decide/allocation_report.h"
#include "core/decide/node_affinity.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace allocation {
namespace {

// A claim, or a template that stands for the claim that a pod would get from it.
struct Candidate {
  Claim claim;
  v1::AllocationResult allocation;
  bool is_being_deleted = false;
};

std::vector<Candidate> claims_of(const Cluster& cluster) {
  std::vector<Candidate> claims;
  for (const auto claim : cluster.all<v1::ResourceClaim>()) {
    claims.push_back({{full_name(claim.metadata()), claim.spec().devices()},
                      claim.status().allocation(),
                      claim.metadata().deletion_timestamp().is_set()});
  }
  return claims;
}

std::vector<Candidate> templates_of(const Cluster& cluster) {
  std::vector<Candidate> templates;
  for (const auto each : cluster.all<v1::ResourceClaimTemplate>()) {
    templates.push_back({{full_name(each.metadata()), each.spec().spec().devices()}, {}});
  }
  return templates;
}

// A bare name is in the namespace `default`, or else in the only one that has it.
const Candidate* find_named(const std::vector<Candidate>& candidates, std::string_view name) {
  std::vector<const Candidate*> namesakes;
  for (const Candidate& candidate : candidates) {
    const std::string_view full = candidate.claim.name;
    const size_t slash = full.find('/');
    if (full != name && full.substr(slash + 1) != name) continue;
    if (full == name || full.substr(0, slash) == "default") return &candidate;
    namesakes.push_back(&candidate);
  }
  if (namesakes.size() > 1) {
    throw std::invalid_argument(concat("several namespaces have ", quote(name), "; write NAMESPACE/NAME"));
  }
  return namesakes.empty() ? nullptr : namesakes.front();
}

std::vector<Candidate> find_claims(const Cluster& cluster, std::span<const std::string_view> names) {
  std::vector<Candidate> claims = claims_of(cluster);
  const std::vector<Candidate> templates = templates_of(cluster);
  std::vector<Candidate> wanted;
  for (const std::string_view name : names) {
    const Candidate* found = find_named(claims, name);
    if (found == nullptr) found = find_named(templates, name);
    if (found == nullptr)
      throw std::invalid_argument(concat("there is no valid claim or template named ", quote(name)));
    wanted.push_back(*found);
  }
  if (names.empty()) {
    std::erase_if(claims, [](const Candidate& each) { return each.allocation.is_set() || each.is_being_deleted; });
    wanted = claims.empty() ? templates : claims;
    if (wanted.empty()) throw std::invalid_argument("there is no valid claim that is still to be allocated");
  }
  std::unordered_set<std::string_view> seen;
  for (const Candidate& each : wanted) {
    if (!seen.insert(each.claim.name).second) {
      throw std::invalid_argument(concat("the claim ", quote(each.claim.name), " is there twice"));
    }
  }
  return wanted;
}

bool is_named_by_slice(const Cluster& cluster, std::string_view node) {
  for (const auto slice : cluster.all<v1::ResourceSlice>()) {
    if (slice.spec().node_name() == node) return true;
    for (const v1::Device device : slice.spec().devices()) {
      if (device.node_name() == node) return true;
    }
  }
  return false;
}

// A node that only slices name has no labels.
core::v1::Node find_node(Context& context, std::string_view name) {
  if (const Cluster::Member* member = context.cluster().find("v1", "Node", "", name))
    return core::v1::Node(member->value);
  if (name.empty() || !is_named_by_slice(context.cluster(), name)) {
    throw std::invalid_argument(concat("no valid Node or ResourceSlice names the node ", quote(name)));
  }
  context.note(concat("there is no Node ", quote(name), ", so it is taken to have no labels"));
  Arena& arena = context.arena();
  const auto with_field = [&](schema::TypeId type, std::string_view field, Value value) {
    const Value record = Value::record(arena, type);
    record.fields()[schema::type(type).find_field(field)] = value;
    return record;
  };
  const Value metadata = with_field(meta::v1::ObjectMeta::kType, "name", Value::string(arena, name));
  return core::v1::Node(&(*arena.allocate<Value>() = with_field(core::v1::Node::kType, "metadata", metadata)));
}

struct Outcome {
  std::string_view name;
  std::string message;
  Value allocation = Value::null();
  Value unmet = Value::null();
};

Outcome decide(const Answer& answer, Context& context, core::v1::Node node, const std::vector<Candidate>& wanted) {
  std::vector<Claim> pending;
  for (const Candidate& each : wanted) {
    if (each.is_being_deleted) return {"unallocatable", concat(each.claim.name, " is being deleted")};
    if (!each.allocation.is_set()) {
      pending.push_back(each.claim);
    } else if (const auto nodes = each.allocation.node_selector(); nodes.is_set() && !matches_node(nodes, node)) {
      return {"unallocatable", concat(each.claim.name, " already has devices that this node cannot reach")};
    }
  }
  Inventory inventory;
  take_inventory(context, node, inventory);
  Demands demands(context, inventory, std::move(pending));
  for (const Request& request : demands.requests) {
    for (const Demand& demand : request.alternatives) {
      if (demand.device_class.is_set()) continue;
      return {"unallocatable",
              concat(demands.describe(demand), " needs the DeviceClass ", demand.class_name, ", and there is none")};
    }
  }
  demands.settle_counts();

  Selection selection(context, inventory, demands);
  if (DeadEnd dead_end; !search(context, inventory, demands, selection, dead_end)) {
    if (!has_change(context.release(), Change::InvalidPoolsSkipped) && !inventory.invalid_pool.empty())
      throw Abort(inventory.invalid_pool);
    Explanation explanation = explain(answer, context, inventory, demands, selection, dead_end);
    return {.name = "unallocatable", .message = std::move(explanation.message), .unmet = explanation.unmet};
  }

  std::vector<Entry> allocations;
  std::span<const Choice> choices = selection.choices();
  size_t claim = 0;
  for (const Candidate& each : wanted) {
    Value result = each.allocation.raw();
    if (result.is_absent()) {
      const size_t count = selection.count_of_claim(claim++);
      result = allocation_result(answer, context, inventory, each.claim, choices.first(count), node.metadata().name());
      choices = choices.subspan(count);
    }
    allocations.push_back(answer.entry(each.claim.name, result));
  }
  return {.name = "allocated", .allocation = answer.map(allocations)};
}

}  // namespace
}  // namespace allocation

Value allocate(Arena& arena, const Cluster& cluster, const AllocationQuestion& question) {
  const Answer answer(arena);
  allocation::Context context(cluster, question.max_steps);
  const core::v1::Node node = allocation::find_node(context, question.node);
  const std::vector<allocation::Candidate> wanted = allocation::find_claims(cluster, question.claims);
  allocation::Outcome outcome;
  try {
    outcome = allocation::decide(answer, context, node, wanted);
  } catch (const allocation::Abort& abort) {
    outcome = {"error", abort.what()};
  }
  std::vector<Value> notes;
  for (const std::string& note : context.notes()) notes.push_back(answer.text(note));
  return answer.object({{"outcome", answer.text(outcome.name)},
                        {"allocation", outcome.allocation},
                        {"message", answer.text_or_null(outcome.message)},
                        {"unmet", outcome.unmet},
                        {"notes", answer.list(notes)},
                        {"steps", answer.number(static_cast<int64_t>(context.steps()))}});
}

}  // namespace kubelith
