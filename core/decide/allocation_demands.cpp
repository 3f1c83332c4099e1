#include "core/decide/allocation_demands.h"

#include <algorithm>

#include "core/decide/allocation_attributes.h"
#include "core/decide/allocation_capacity.h"
#include "core/groups/resource/limits.h"

namespace kubelith::allocation {
namespace {

using resource::ExpressionUse;

// A demand's table of fits has a row for each device, which costs about as much as this many steps.
constexpr uint64_t kStepsOfFit = 8;

bool is_tolerated(const Taint& taint, List<v1::DeviceToleration> tolerations) {
  for (const v1::DeviceToleration toleration : tolerations) {
    if (toleration.effect().is_set() && toleration.effect() != taint.effect) continue;
    if (toleration.key().is_set() && toleration.key() != taint.key) continue;
    if (toleration.operator_() == "Exists" || toleration.value() == taint.value) return true;
  }
  return false;
}

}  // namespace

bool Constraint::admits(const Values& more) const {
  const auto holders = [&](uint32_t value) {
    return static_cast<size_t>(std::count_if(values.begin(), values.end(), [&](const Values* chosen) {
      return std::find(chosen->begin(), chosen->end(), value) != chosen->end();
    }));
  };
  if (kind == Kind::Match) {
    return std::any_of(more.begin(), more.end(), [&](uint32_t value) { return holders(value) == values.size(); });
  }
  return !more.empty() && std::all_of(more.begin(), more.end(), [&](uint32_t value) { return holders(value) == 0; });
}

std::string Constraint::describe() const {
  return concat("constraints[", position, "] (",
                kind == Kind::Set ? quote(record.cel().expression())
                                  : concat(kind == Kind::Match ? "matchAttribute " : "distinctAttribute ", attribute),
                ')');
}

bool Demand::is_among(List<String> references) const {
  const std::string_view request = std::string_view(name).substr(0, name.find('/'));
  for (const String reference : references) {
    if (reference == name || reference == request) return true;
  }
  return references.empty();
}

bool has_capacity_left(const Device& device, const Fit& fit) {
  for (size_t i = 0; i < fit.amounts.size(); ++i) {
    if (fit.amounts[i] > device.capacity_left[i]) return false;
  }
  return true;
}

Demands::Demands(Context& context, Inventory& inventory, std::vector<Claim> to_allocate)
    : claims(std::move(to_allocate)), context_(context), inventory_(inventory) {
  for (size_t claim = 0; claim < claims.size(); ++claim) {
    const size_t first_request = requests.size();
    for (const v1::DeviceRequest record : claims[claim].spec.requests()) {
      Request& request = requests.emplace_back(Request{.claim = claim, .name = record.name()});
      if (const v1::ExactDeviceRequest exactly = record.exactly(); exactly.is_set()) {
        request.alternatives.push_back(make_demand(claim, std::string(request.name), exactly));
        request.alternatives.back().is_admin = context.gated(exactly.admin_access(), Gate::DRAAdminAccess).value();
        continue;
      }
      for (const v1::DeviceSubRequest alternative : record.first_available()) {
        request.alternatives.push_back(make_demand(claim, concat(request.name, '/', alternative.name()), alternative));
      }
    }
    const List<v1::DeviceConstraint> constraints = claims[claim].spec.constraints();
    for (size_t i = 0; i < constraints.size(); ++i) add_constraint(first_request, i, constraints[i]);
  }
}

template <class Record>
Demand Demands::make_demand(size_t claim, std::string&& name, Record record) {
  return {.claim = claim,
          .name = std::move(name),
          .class_name = record.device_class_name(),
          .device_class = find_class(context_.cluster(), record.device_class_name()),
          .selectors = record.selectors(),
          .tolerations = context_.gated(record.tolerations(), Gate::DRADeviceTaints),
          .capacity = context_.gated(record.capacity(), Gate::DRAConsumableCapacity).requests(),
          .derived_attributes = context_.gated(record.derived_attributes(), Gate::DRADerivedAttributes),
          .wants_all = record.allocation_mode() == "All",
          .count = static_cast<uint64_t>(record.count().value())};
}

void Demands::add_constraint(size_t first_request, size_t position, v1::DeviceConstraint record) {
  Constraint& constraint = constraints_.emplace_back(Constraint{
      .kind = Constraint::Kind::Match, .position = position, .record = record, .attribute = record.match_attribute()});
  if (record.cel().is_set()) {
    constraint.kind = Constraint::Kind::Set;
    constraint.program = &context_.program(record.cel().expression(), ExpressionUse::SetConstraint);
  } else if (!record.match_attribute().is_set()) {
    constraint.kind = Constraint::Kind::Distinct;
    constraint.attribute = record.distinct_attribute();
  }
  const bool is_of_set = constraint.kind == Constraint::Kind::Set;
  Request* last = nullptr;
  for (Request& request : std::span(requests).subspan(first_request)) {
    for (Demand& demand : request.alternatives) {
      if (!demand.is_among(record.requests())) continue;
      (is_of_set ? demand.set_constraints : demand.attribute_constraints).push_back(&constraint);
      last = &request;
    }
  }
  if (is_of_set && last != nullptr) last->due.push_back(&constraint);
}

std::string Demands::describe(const Demand& demand) const {
  return concat("request ", demand.name, " of ", claims[demand.claim].name);
}

void Demands::find_all(Demand& demand) {
  for (const std::string* problem : {&inventory_.incomplete_pool, &inventory_.invalid_pool}) {
    if (!problem->empty()) throw Abort(concat(describe(demand), " is for all devices, but ", *problem));
  }
  for (size_t device = 0; device < inventory_.devices.size(); ++device) {
    const Fit& found = fit(demand, device);
    if (!found.obstacle && has_capacity_left(inventory_.devices[device], found)) demand.all.push_back(device);
  }
  demand.count = demand.all.size();
}

void Demands::settle_counts() {
  uint64_t least_of_claim = 0;
  for (size_t i = 0; i < requests.size(); ++i) {
    uint64_t least = UINT32_MAX;
    for (Demand& demand : requests[i].alternatives) {
      if (demand.wants_all) find_all(demand);
      least = std::min(least, demand.count);
    }
    least_of_claim += least;
    if (i + 1 < requests.size() && requests[i + 1].claim == requests[i].claim) continue;
    if (least_of_claim > resource::kMostDevicesInClaim) {
      throw Abort(concat(claims[requests[i].claim].name, " needs at least ", least_of_claim,
                         " devices, and a claim can have ", resource::kMostDevicesInClaim));
    }
    least_of_claim = 0;
  }
}

Obstacle Demands::apply_selectors(const Demand& demand, Device& device, Obstacle::Kind kind) {
  const bool is_of_class = kind == Obstacle::Kind::ClassSelector;
  const List<v1::DeviceSelector> selectors = is_of_class ? demand.device_class.spec().selectors() : demand.selectors;
  for (size_t i = 0; i < selectors.size(); ++i) {
    const cel::Program& program = context_.program(selectors[i].cel().expression(), ExpressionUse::Selector);
    const cel::Datum result = context_.evaluate(program, variable_of(context_, device));
    if (!result.is(cel::Kind::Bool)) {
      throw Abort(concat("selectors[", i, "] of ", is_of_class ? concat("class ", demand.class_name) : describe(demand),
                         " fails on the device ", device.id(), ": ", describe_failure(result)));
    }
    if (!result.as_bool()) return {kind, static_cast<uint8_t>(i)};
  }
  return {};
}

Values Demands::values_of(const Demand& demand, Device& device, std::string_view attribute) {
  std::vector<std::string> spellings = spell_values(context_.scratch(), attribute_of(context_, device, attribute));
  for (const v1::DeviceDerivedAttribute derived : demand.derived_attributes) {
    if (derived.name() != attribute) continue;
    const cel::Program& program = context_.program(derived.expression(), ExpressionUse::DerivedAttribute);
    const cel::Datum result = context_.evaluate(program, variable_of(context_, device));
    spellings = spell_values(context_.scratch(), result);
    if (spellings.empty() && !(result.is(cel::Kind::List) && result.count() == 0)) {
      throw Abort(concat("the derived attribute ", attribute, " of ", describe(demand), " fails on the device ",
                         device.id(), ": ", describe_failure(result)));
    }
  }
  Values values;
  for (std::string& spelling : spellings) {
    const auto next = static_cast<uint32_t>(numbers_of_values_.size());
    values.push_back(numbers_of_values_.try_emplace(std::move(spelling), next).first->second);
  }
  return values;
}

const Fit& Demands::fit(Demand& demand, size_t position) {
  if (demand.fits.empty()) {
    context_.spend(kStepsOfFit * inventory_.devices.size());
    demand.fits.resize(inventory_.devices.size());
  }
  if (demand.fits[position].is_known) return demand.fits[position];

  Device& device = inventory_.devices[position];
  Fit found{.is_known = true, .obstacle = apply_selectors(demand, device, Obstacle::Kind::ClassSelector)};
  if (!found.obstacle) found.obstacle = apply_selectors(demand, device, Obstacle::Kind::Selector);
  if (!found.obstacle && !device.is_reachable) found.obstacle = {Obstacle::Kind::OtherNode};
  if (!found.obstacle && (device.is_shareable || !demand.capacity.empty())) {
    if (auto amounts = amounts_taken(context_, device.record, demand.capacity)) {
      found.amounts = std::move(*amounts);
    } else {
      found.obstacle = {Obstacle::Kind::Capacity};
    }
  }
  if (!found.obstacle) {
    found.is_tainted = !std::all_of(device.taints.begin(), device.taints.end(),
                                    [&](const Taint& taint) { return is_tolerated(taint, demand.tolerations); });
    for (const Constraint* constraint : demand.attribute_constraints) {
      found.values.push_back(values_of(demand, device, constraint->attribute));
    }
  }
  return demand.fits[position] = std::move(found);
}

}  // namespace kubelith::allocation
