// The scheduler's search: depth first over requests, alternatives and devices, up to the first solution.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/decide/allocation_demands.h"

namespace kubelith::allocation {

struct Choice {
  Demand* demand;
  size_t device;
};

// The devices that are chosen so far, and what they leave for the next.
class Selection {
 public:
  Selection(Context& context, Inventory& inventory, Demands& demands);

  // Held or Chosen, or none. The scheduler evaluates no selector on such a device.
  Obstacle occupant(const Demand& demand, size_t device) const;
  // Whatever else is in the way, given the device's fit.
  Obstacle obstacle(const Demand& demand, size_t device, const Fit& fit) const;

  // The device's fit must be known.
  void choose(Demand& demand, size_t device);
  void undo();
  std::span<const Choice> choices() const { return choices_; }
  size_t count_of_claim(size_t claim) const { return counts_of_claims_[claim]; }

 private:
  Context& context_;
  std::vector<Device>& devices_;
  std::vector<Choice> choices_;
  std::vector<size_t> counts_of_claims_;
  std::vector<std::vector<size_t>> claims_of_devices_;  // that have chosen the whole device, in order
};

// The furthest request that a failed search came to, and what was chosen when it first did.
struct DeadEnd {
  size_t request = 0;
  std::vector<Choice> choices;
};

// On success `selection` holds the solution; else it is empty again. Throws Abort.
bool search(Context& context, Inventory& inventory, Demands& demands, Selection& selection, DeadEnd& dead_end);

}  // namespace kubelith::allocation
