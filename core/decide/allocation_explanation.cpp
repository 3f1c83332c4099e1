// Why the furthest request that the search came to could not be met.
#include <map>

#include "core/decide/allocation_report.h"
#include "core/groups/resource/limits.h"

namespace kubelith::allocation {
namespace {

using Kind = Obstacle::Kind;

// A stable word for programs, and the same for people.
std::pair<std::string_view, std::string> name_of(Obstacle obstacle, const Demand& demand) {
  const size_t i = obstacle.position;
  switch (obstacle.kind) {
    case Kind::ClassSelector:
      return {"class_selector", concat("selectors[", i, "] of class ", demand.class_name, " (",
                                       quote(demand.device_class.spec().selectors()[i].cel().expression()), ')')};
    case Kind::Selector:
      return {"selector", concat("selectors[", i, "] (", quote(demand.selectors[i].cel().expression()), ')')};
    case Kind::OtherNode: return {"node", "being for other nodes"};
    case Kind::Held: return {"in_use", "being held by allocated claims"};
    case Kind::Chosen: return {"earlier_request", "being needed for earlier requests"};
    case Kind::Capacity: return {"capacity", "too little capacity, or its request policy"};
    case Kind::Counters: return {"counters", "shared counters that other devices have taken"};
    case Kind::Taint: return {"taint", "taints that are not tolerated"};
    default: return {"constraint", demand.attribute_constraints[i]->describe()};
  }
}

// Takes each device that can be taken, and counts what is in the way of the others.
class Attempt {
 public:
  Attempt(const Inventory& inventory, Demands& demands, Selection& selection, Demand& demand)
      : demands_(demands), selection_(selection), demand_(demand) {
    for (size_t device = 0; device < inventory.devices.size(); ++device) {
      if (const Obstacle obstacle = obstacle_of(device)) {
        ++ruled_out[obstacle];
      } else if (++found <= demand.count) {
        selection.choose(demand, device);
      }
    }
    for (size_t i = 0; i < found && i < demand.count; ++i) selection.undo();
  }

  std::map<Obstacle, size_t> ruled_out;
  size_t found = 0;

 private:
  // That a device is not of the wanted sort says more than that it is in use.
  Obstacle obstacle_of(size_t device) {
    const Obstacle occupant = selection_.occupant(demand_, device);
    try {
      const Fit& fit = demands_.fit(demand_, device);
      return occupant && !fit.obstacle ? occupant : selection_.obstacle(demand_, device, fit);
    } catch (const Abort&) {
      // The search evaluated nothing on a device in use, so a failure there is no error.
      if (!occupant) throw;
      return occupant;
    }
  }

  Demands& demands_;
  Selection& selection_;
  Demand& demand_;
};

Value cause(const Answer& answer, std::string_view reason, std::string_view by, std::string_view unit, uint64_t count) {
  return answer.object(
      {{"reason", answer.text(reason)}, {"by", answer.text(by)}, {unit, answer.number(static_cast<int64_t>(count))}});
}

}  // namespace

Explanation explain(const Answer& answer, Context& context, const Inventory& inventory, Demands& demands,
                    Selection& selection, const DeadEnd& dead_end) {
  context.lift_budget();
  for (const Choice& choice : dead_end.choices) selection.choose(*choice.demand, choice.device);
  Request& request = demands.requests[dead_end.request];
  std::vector<Value> alternatives;
  for (Demand& demand : request.alternatives) {
    std::vector<Value> causes;
    size_t found = 0;
    if (selection.count_of_claim(demand.claim) + demand.count > resource::kMostDevicesInClaim) {
      causes.push_back(cause(answer, "claim_limit",
                             concat("the limit of ", resource::kMostDevicesInClaim, " devices in a claim"), "devices",
                             inventory.devices.size()));
    } else {
      const Attempt attempt(inventory, demands, selection, demand);
      found = attempt.found;
      for (const auto& [obstacle, count] : attempt.ruled_out) {
        const auto [reason, by] = name_of(obstacle, demand);
        causes.push_back(cause(answer, reason, by, "devices", count));
      }
    }
    // All needs at least one.
    const uint64_t wanted = std::max<uint64_t>(demand.count, 1);
    alternatives.push_back(answer.object({{"request", answer.text(demand.name)},
                                          {"wanted", answer.number(static_cast<int64_t>(wanted))},
                                          {"found", answer.number(static_cast<int64_t>(found))},
                                          {"ruledOut", answer.list(causes)}}));
  }
  std::vector<Value> rejected_sets;
  for (const Request& each : std::span(demands.requests).first(dead_end.request + 1)) {
    for (const Constraint* constraint : each.due) {
      if (constraint->rejected_sets == 0) continue;
      const std::string by = concat(constraint->describe(), " of ", demands.claims[each.claim].name);
      rejected_sets.push_back(cause(answer, "constraint", by, "sets", constraint->rejected_sets));
    }
  }
  const std::string& claim = demands.claims[request.claim].name;
  return {concat("request ", request.name, " of ", claim, " cannot be met",
                 inventory.devices.empty() ? ": the node has no usable devices" : ""),
          answer.object({{"claim", answer.text(claim)},
                         {"request", answer.text(request.name)},
                         {"devices", answer.number(static_cast<int64_t>(inventory.devices.size()))},
                         {"alternatives", answer.list(alternatives)},
                         {"rejectedSets", answer.list(rejected_sets)}})};
}

}  // namespace kubelith::allocation
