// What the schema and the groups say of each type, for one release and set of gates, laid out for quick walks.
#pragma once

#include <cstdint>
#include <vector>

#include "core/rules/group.h"
#include "core/schema/feature_gates.h"

namespace kubelith {

struct TypePlan {
  // Sets of fields, a bit for each position.
  uint64_t unknown = 0;     // not in this release
  uint64_t strings = 0;     // of this release
  uint64_t structs = 0;     // records held by value
  uint64_t containers = 0;  // what may hold something to default or to drop
  uint64_t gated = 0;       // dropped, since their gate is off
  uint64_t defaulted = 0;   // with a +default marker
  void (*apply_defaults)(Editor&, View) = nullptr;
  const KindRules* rules = nullptr;
  const Conversion* conversion = nullptr;
};

class Catalog {
 public:
  Catalog(Release release, const FeatureGates& gates);

  Release release() const { return release_; }
  const FeatureGates& gates() const { return gates_; }
  const TypePlan& plan(schema::TypeId type) const { return plans_[type]; }
  // The type that all versions of a kind convert through.
  schema::TypeId hub_of(schema::TypeId type) const {
    const Conversion* conversion = plans_[type].conversion;
    return conversion != nullptr ? conversion->hub : type;
  }
  // The gate without which a field is dropped, or kNoGate.
  static Gate gate_of(schema::TypeId type, size_t field);

 private:
  Release release_;
  FeatureGates gates_;
  std::vector<TypePlan> plans_;
};

// Calls `visit(position)` for each field of a set.
template <class Visit>
void for_each_field(uint64_t fields, Visit&& visit) {
  for (; fields != 0; fields &= fields - 1) visit(static_cast<size_t>(__builtin_ctzll(fields)));
}

}  // namespace kubelith
