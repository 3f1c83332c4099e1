#include "core/decide/allocation_search.h"

#include "core/decide/allocation_attributes.h"
#include "core/decide/allocation_shortage.h"
#include "core/groups/resource/limits.h"
#include "core/schema/changes.h"

namespace kubelith::allocation {
namespace {

using Kind = Obstacle::Kind;

// Of all claims together. This bounds the depth of the recursion.
constexpr size_t kMostChoices = 512;

class Search {
 public:
  // With TooMany, other devices for the claim's earlier requests would not help; only other alternatives might.
  // With Hopeless, no earlier choice would.
  enum class Result : uint8_t { Found, Failed, TooMany, Hopeless };

  Search(Context& context, Inventory& inventory, Demands& demands, Selection& selection, DeadEnd& dead_end)
      : context_(context),
        inventory_(inventory),
        devices_(inventory.devices),
        demands_(demands),
        selection_(selection),
        dead_end_(dead_end),
        repeats_shareable_devices_(!has_change(context.release(), Change::SharedDeviceOncePerRequest)) {}

  Result meet(size_t request) {
    if (request == demands_.requests.size()) return Result::Found;
    const bool is_first_visit = request > dead_end_.request;
    if (is_first_visit) note_progress(request);
    Result result = Result::TooMany;
    for (Demand& demand : demands_.requests[request].alternatives) {
      context_.spend(1);
      if (selection_.count_of_claim(demand.claim) + demand.count > resource::kMostDevicesInClaim) continue;
      if (selection_.choices().size() + demand.count > kMostChoices) refuse_size();
      const Result tried = demand.wants_all ? choose_all(request, demand) : choose(request, demand, demand.count, 0);
      if (tried == Result::Found || tried == Result::Hopeless) return tried;
      if (tried == Result::Failed) result = tried;
    }
    const bool is_new_dead_end = is_first_visit && request == dead_end_.request && result == Result::Failed;
    return is_new_dead_end &&
                   is_short_of_devices(context_, inventory_, demands_, std::span(demands_.requests).first(request + 1))
               ? Result::Hopeless
               : result;
  }

 private:
  // Chooses `needed` more devices from `first` on. Trying only ascending orders finds the same first solution.
  Result choose(size_t request, Demand& demand, uint64_t needed, size_t first) {
    if (needed == 0) return go_on(request);
    if (needed > 1 && !may_have_enough(demand, needed, first)) return Result::Failed;
    for (size_t device = first; device < devices_.size(); ++device) {
      context_.spend(1);
      if (selection_.occupant(demand, device)) continue;
      if (selection_.obstacle(demand, device, demands_.fit(demand, device))) continue;
      selection_.choose(demand, device);
      const Result result = choose(request, demand, needed - 1, may_repeat(device) ? device : device + 1);
      if (result == Result::Found) return result;
      selection_.undo();
      if (result != Result::Failed) return result;
    }
    return Result::Failed;
  }

  bool may_repeat(size_t device) const { return repeats_shareable_devices_ && devices_[device].is_shareable; }

  // Cuts off a branch that has too few devices left. The scheduler would go through it in vain, and on its way
  // evaluate selectors that may fail, so those are evaluated here too.
  [[gnu::noinline]] bool may_have_enough(Demand& demand, uint64_t needed, size_t first) {
    uint64_t possible = 0;
    for (size_t device = first; device < devices_.size(); ++device) {
      context_.spend(1);
      if (selection_.occupant(demand, device)) continue;
      const bool is_known = !demand.fits.empty() && demand.fits[device].is_known;
      if (is_known && selection_.obstacle(demand, device, demand.fits[device])) continue;
      if (may_repeat(device) || ++possible == needed) return true;
    }
    for (size_t device = first; device < devices_.size(); ++device) {
      if (!selection_.occupant(demand, device)) demands_.fit(demand, device);
    }
    return false;
  }

  Result choose_all(size_t request, Demand& demand) {
    size_t chosen = 0;
    while (chosen < demand.all.size() && choose_one_of_all(demand, demand.all[chosen])) ++chosen;
    const Result result = chosen > 0 && chosen == demand.all.size() ? go_on(request) : Result::Failed;
    if (result == Result::Found) return result;
    for (; chosen > 0; --chosen) selection_.undo();
    return result;
  }

  [[gnu::noinline]] bool choose_one_of_all(Demand& demand, size_t device) {
    context_.spend(1);
    if (selection_.occupant(demand, device)) return false;
    const Obstacle obstacle = selection_.obstacle(demand, device, demand.fits[device]);
    if (obstacle.kind == Kind::Constraint) {
      throw Abort(concat(demands_.describe(demand), " is for all devices, but ", devices_[device].id(), " breaks ",
                         demand.attribute_constraints[obstacle.position]->describe()));
    }
    if (!obstacle) selection_.choose(demand, device);
    return !obstacle;
  }

  // Once `request` has its devices.
  Result go_on(size_t request) {
    const Request& met = demands_.requests[request];
    for (Constraint* constraint : met.due) {
      if (!holds(*constraint, met.claim)) return Result::Failed;
    }
    const Result result = meet(request + 1);
    return result == Result::TooMany && demands_.requests[request + 1].claim != met.claim ? Result::Failed : result;
  }

  [[gnu::noinline]] bool holds(Constraint& constraint, size_t claim) {
    if (constraint.devices.empty()) return true;
    const cel::Datum result = context_.evaluate(*constraint.program, cel::Datum::list(constraint.devices));
    if (!result.is(cel::Kind::Bool)) {
      throw Abort(concat(constraint.describe(), " of ", demands_.claims[claim].name, " fails on a set that has ",
                         devices_[selection_.choices().back().device].id(), ": ", describe_failure(result)));
    }
    constraint.rejected_sets += result.as_bool() ? 0 : 1;
    return result.as_bool();
  }

  [[gnu::noinline]] void note_progress(size_t request) {
    dead_end_.request = request;
    dead_end_.choices.assign(selection_.choices().begin(), selection_.choices().end());
  }

  [[noreturn, gnu::noinline]] static void refuse_size() {
    throw Abort(concat("the claims need more than ", kMostChoices, " devices together; allocate fewer at a time"));
  }

  Context& context_;
  const Inventory& inventory_;
  std::vector<Device>& devices_;
  Demands& demands_;
  Selection& selection_;
  DeadEnd& dead_end_;
  bool repeats_shareable_devices_;  // within one request
};

}  // namespace

Selection::Selection(Context& context, Inventory& inventory, Demands& demands)
    : context_(context),
      devices_(inventory.devices),
      counts_of_claims_(demands.claims.size()),
      claims_of_devices_(inventory.devices.size()) {}

Obstacle Selection::occupant(const Demand& demand, size_t device) const {
  const std::vector<size_t>& claims = claims_of_devices_[device];
  if (!claims.empty() && (!demand.is_admin || claims.back() == demand.claim)) return {Kind::Chosen};
  return {devices_[device].is_held && !demand.is_admin ? Kind::Held : Kind::None};
}

Obstacle Selection::obstacle(const Demand& demand, size_t position, const Fit& fit) const {
  if (fit.obstacle) return fit.obstacle;
  const Device& device = devices_[position];
  if (!has_capacity_left(device, fit)) return {Kind::Capacity};
  // All the shares of a device take its counters once.
  if (device.shares == 0 && !device.has_counters_left()) return {Kind::Counters};
  if (fit.is_tainted) return {Kind::Taint};
  for (size_t i = 0; i < fit.values.size(); ++i) {
    if (!demand.attribute_constraints[i]->admits(fit.values[i])) return {Kind::Constraint, static_cast<uint8_t>(i)};
  }
  return {};
}

void Selection::choose(Demand& demand, size_t position) {
  Device& device = devices_[position];
  const Fit& fit = demand.fits[position];
  if (device.shares == 0) device.take_counters();
  if (device.is_shareable) {
    ++device.shares;
    for (size_t i = 0; i < fit.amounts.size(); ++i) device.capacity_left[i] -= fit.amounts[i];
  } else {
    claims_of_devices_[position].push_back(demand.claim);
  }
  for (size_t i = 0; i < fit.values.size(); ++i) demand.attribute_constraints[i]->values.push_back(&fit.values[i]);
  for (Constraint* constraint : demand.set_constraints) constraint->devices.push_back(variable_of(context_, device));
  ++counts_of_claims_[demand.claim];
  choices_.push_back({&demand, position});
}

void Selection::undo() {
  const auto [demand, position] = choices_.back();
  choices_.pop_back();
  --counts_of_claims_[demand->claim];
  for (Constraint* constraint : demand->set_constraints) constraint->devices.pop_back();
  for (Constraint* constraint : demand->attribute_constraints) constraint->values.pop_back();
  Device& device = devices_[position];
  if (device.is_shareable) {
    --device.shares;
    const std::vector<Quantity>& amounts = demand->fits[position].amounts;
    for (size_t i = 0; i < amounts.size(); ++i) device.capacity_left[i] += amounts[i];
  } else {
    claims_of_devices_[position].pop_back();
  }
  if (device.shares == 0) device.return_counters();
}

bool search(Context& context, Inventory& inventory, Demands& demands, Selection& selection, DeadEnd& dead_end) {
  const Search::Result result = Search(context, inventory, demands, selection, dead_end).meet(0);
  if (result == Search::Result::TooMany) {
    throw Abort(concat(demands.claims[demands.requests.front().claim].name, " needs more than the ",
                       resource::kMostDevicesInClaim, " devices that a claim can have"));
  }
  return result == Search::Result::Found;
}

}  // namespace kubelith::allocation
