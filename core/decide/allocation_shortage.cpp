#include "core/decide/allocation_shortage.h"

#include <algorithm>

namespace kubelith::allocation {
namespace {

// The least that a request needs, and every device that some alternative of it could have.
struct Need {
  uint64_t count = UINT64_MAX;
  std::vector<size_t> devices;
  bool is_admin = false;
  bool may_share = false;
};

Need need_of(Context& context, const Inventory& inventory, Demands& demands, Request& request) {
  Need need;
  for (const Demand& demand : request.alternatives) {
    need.count = std::min(need.count, std::max<uint64_t>(demand.count, 1));
    need.is_admin = need.is_admin || demand.is_admin;
  }
  for (size_t device = 0; device < inventory.devices.size(); ++device) {
    context.spend(request.alternatives.size());
    if (inventory.devices[device].is_held && !need.is_admin) continue;
    bool fits = false;
    for (Demand& demand : request.alternatives) {
      const Fit& fit = demands.fit(demand, device);
      fits = fits || (!fit.obstacle && !fit.is_tainted);
    }
    if (!fits) continue;
    need.devices.push_back(device);
    need.may_share = need.may_share || inventory.devices[device].is_shareable;
  }
  return need;
}

// A bipartite matching of needs to devices, grown by augmenting paths.
class Matching {
 public:
  Matching(Context& context, size_t devices) : context_(context), takers_(devices) {}

  bool add(const Need& need) {
    for (uint64_t i = 0; i < need.count; ++i) {
      visited_.clear();
      if (!take_one_more(need)) return false;
    }
    return true;
  }

 private:
  bool take_one_more(const Need& need) {
    if (std::find(visited_.begin(), visited_.end(), &need) != visited_.end()) return false;
    visited_.push_back(&need);
    context_.spend(need.devices.size());
    const auto is_free = [&](size_t device) { return takers_[device] == nullptr; };
    auto found = std::find_if(need.devices.begin(), need.devices.end(), is_free);
    if (found == need.devices.end()) {
      found = std::find_if(need.devices.begin(), need.devices.end(),
                           [&](size_t device) { return take_one_more(*takers_[device]); });
    }
    if (found == need.devices.end()) return false;
    takers_[*found] = &need;
    return true;
  }

  Context& context_;
  std::vector<const Need*> takers_;  // by device
  std::vector<const Need*> visited_;
};

// A request for all devices that breaks a constraint is an error, and earlier choices decide whether it does.
bool may_break_a_constraint(const Request& request) {
  return std::any_of(request.alternatives.begin(), request.alternatives.end(),
                     [](const Demand& demand) { return demand.wants_all && !demand.attribute_constraints.empty(); });
}

}  // namespace

bool is_short_of_devices(Context& context, const Inventory& inventory, Demands& demands, std::span<Request> requests) {
  if (std::any_of(requests.begin(), requests.end(), may_break_a_constraint)) return false;
  std::vector<Need> needs;
  try {
    for (Request& request : requests) needs.push_back(need_of(context, inventory, demands, request));
  } catch (const Abort&) {
    // A failing selector counts only if the search reaches it. A spent budget throws again here.
    context.spend(0);
    return false;
  }
  Matching matching(context, inventory.devices.size());
  return std::any_of(needs.begin(), needs.end(), [&](const Need& need) {
    return !need.may_share && (need.is_admin ? need.devices.size() < need.count : !matching.add(need));
  });
}

}  // namespace kubelith::allocation
