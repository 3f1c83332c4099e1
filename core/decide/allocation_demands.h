// The claims to allocate, laid out for the search, and how each device fits each of their requests.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/decide/allocation_inventory.h"

namespace kubelith::allocation {

struct Claim {
  std::string name;  // NAMESPACE/NAME
  v1::DeviceClaim spec;
};

// The values of an attribute, each as a number that only equal values share. Empty if the device lacks it.
using Values = std::vector<uint32_t>;

struct Constraint {
  enum class Kind : uint8_t { Match, Distinct, Set };
  Kind kind;
  size_t position;  // in its claim
  v1::DeviceConstraint record;
  std::string_view attribute;             // of a Match or Distinct
  const cel::Program* program = nullptr;  // of a Set

  // Of the devices that are chosen for it now.
  std::vector<const Values*> values;
  std::vector<cel::Datum> devices;
  uint64_t rejected_sets = 0;

  bool admits(const Values& more) const;
  // "constraints[1] (matchAttribute gpu.example.com/numa)".
  std::string describe() const;
};

// Why a device cannot be chosen.
struct Obstacle {
  enum class Kind : uint8_t {
    None,
    ClassSelector,
    Selector,
    OtherNode,
    Held,
    Chosen,
    Capacity,
    Counters,
    Taint,
    Constraint,
  };
  Kind kind = Kind::None;
  uint8_t position = 0;  // among the selectors, or in Demand::attribute_constraints

  explicit operator bool() const { return kind != Kind::None; }
  auto operator<=>(const Obstacle&) const = default;
};

// What does not change while the search runs.
struct Fit {
  bool is_known = false;
  bool is_tainted = false;
  Obstacle obstacle;              // a selector, OtherNode or Capacity
  std::vector<Quantity> amounts;  // of the device's capacities
  std::vector<Values> values;     // for each of Demand::attribute_constraints
};

// An exact request, or one alternative of a request.
struct Demand {
  size_t claim;
  std::string name;  // REQUEST or REQUEST/ALTERNATIVE
  std::string_view class_name;
  v1::DeviceClass device_class;
  List<v1::DeviceSelector> selectors;
  List<v1::DeviceToleration> tolerations;
  Map<QuantityText> capacity;
  List<v1::DeviceDerivedAttribute> derived_attributes;
  bool wants_all = false;
  bool is_admin = false;
  uint64_t count = 0;
  std::vector<Constraint*> attribute_constraints;
  std::vector<Constraint*> set_constraints;
  std::vector<size_t> all;  // the devices that wants_all means
  std::vector<Fit> fits;    // by device; empty until one is needed

  // Whether a constraint or configuration with this list of requests applies.
  bool is_among(List<String> references) const;
};

struct Request {
  size_t claim;
  std::string_view name;
  std::vector<Demand> alternatives;
  std::vector<Constraint*> due;  // set constraints whose sets are complete once this request is met
};

class Demands {
 public:
  Demands(Context& context, Inventory& inventory, std::vector<Claim> claims);

  // Finds what requests for all devices mean, and refuses claims that are too large. Every class must exist.
  void settle_counts();
  // Throws Abort if an expression fails on the device.
  const Fit& fit(Demand& demand, size_t device);
  // "request gpu of default/job".
  std::string describe(const Demand& demand) const;

  std::vector<Claim> claims;
  std::vector<Request> requests;  // of all claims, in order

 private:
  template <class Record>
  Demand make_demand(size_t claim, std::string&& name, Record record);
  void add_constraint(size_t first_request, size_t position, v1::DeviceConstraint record);
  void find_all(Demand& demand);
  Obstacle apply_selectors(const Demand& demand, Device& device, Obstacle::Kind kind);
  Values values_of(const Demand& demand, Device& device, std::string_view attribute);

  Context& context_;
  Inventory& inventory_;
  std::deque<Constraint> constraints_;
  std::unordered_map<std::string, uint32_t> numbers_of_values_;
};

bool has_capacity_left(const Device& device, const Fit& fit);

}  // namespace kubelith::allocation
