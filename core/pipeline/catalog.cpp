#include "core/pipeline/catalog.h"

#include <stdexcept>

#include "core/gen/gates.h"
#include "core/groups/groups.h"

namespace kubelith {
namespace {

using schema::Shape;

// Finds the fields below which defaulting has something to do, so that its walk passes over the others.
class WorkFinder {
 public:
  explicit WorkFinder(std::span<TypePlan> plans) : plans_(plans), answers_(plans.size(), Answer::Unknown) {}

  bool has_work(schema::TypeId id) {
    if (answers_[id] != Answer::Unknown) return answers_[id] == Answer::Yes;
    // A type that holds itself is taken to have some.
    answers_[id] = Answer::Yes;
    const schema::Type& type = schema::type(id);
    TypePlan& plan = plans_[id];
    for (size_t i = 0; i < type.field_count; ++i) {
      if (has_work(type.fields()[i].type)) plan.containers |= uint64_t{1} << i;
    }
    const bool is_container = type.shape == Shape::List || type.shape == Shape::Map || type.shape == Shape::Either;
    const bool has_some = plan.apply_defaults != nullptr || (plan.containers | plan.gated | plan.defaulted) != 0 ||
                          (is_container && has_work(type.element)) ||
                          (type.shape == Shape::Either && has_work(type.alternative));
    answers_[id] = has_some ? Answer::Yes : Answer::No;
    return has_some;
  }

 private:
  enum class Answer : uint8_t { Unknown, No, Yes };

  std::span<TypePlan> plans_;
  std::vector<Answer> answers_;
};

}  // namespace

Catalog::Catalog(Release release, const FeatureGates& gates)
    : release_(release), gates_(gates), plans_(schema::kTypeCount) {
  const auto is_off = [&](Gate gate) { return gate != kNoGate && !gates.enabled(gate); };
  for (schema::TypeId type = 0; type < schema::kTypeCount; ++type) {
    TypePlan& plan = plans_[type];
    // A type of no release, such as an API that is long gone, is read with all its fields.
    const bool in_release = schema::type(type).releases.contains(release);
    uint64_t bit = 1;
    for (const schema::Field& field : schema::type(type).fields()) {
      if (bit == 0) throw std::logic_error("a type has more than 64 fields");
      // No release has this gate's field, so without the gate it is not dropped but unknown.
      const bool proposed = field.gate == Gate::DRACELDeviceConstraint;
      if (proposed ? is_off(field.gate) : in_release && !field.releases.contains(release)) {
        plan.unknown |= bit;
      } else if (field.default_json != nullptr) {
        plan.defaulted |= bit;
      }
      if (field.type == schema::scalar_type(Shape::String)) plan.strings |= bit & ~plan.unknown;
      if (is_off(field.gate)) plan.gated |= bit;
      if (schema::type(field.type).shape == Shape::Record && !field.is(schema::Field::kPointer)) plan.structs |= bit;
      bit <<= 1;
    }
  }
  for (const Group* group : all_groups()) {
    for (const KindRules& rules : group->kinds) plans_[rules.type].rules = &rules;
    for (const Conversion& conversion : group->conversions) plans_[conversion.type].conversion = &conversion;
    for (const Defaulter& defaulter : group->defaulters) {
      if (plans_[defaulter.type].apply_defaults != nullptr)
        throw std::logic_error(concat("two defaulters for ", schema::type(defaulter.type).name));
      plans_[defaulter.type].apply_defaults = defaulter.apply;
    }
    for (const GatedField& gated : group->gated_fields) {
      const int field = schema::type(gated.type).find_field(gated.name);
      if (field < 0) throw std::logic_error(concat("no field ", gated.name, " in ", schema::type(gated.type).name));
      const uint64_t bit = uint64_t{1} << field;
      plans_[gated.type].gated = (plans_[gated.type].gated & ~bit) | (is_off(gated.gate) ? bit : 0);
    }
  }
  WorkFinder finder(plans_);
  for (schema::TypeId type = 0; type < schema::kTypeCount; ++type) finder.has_work(type);
}

Gate Catalog::gate_of(schema::TypeId type, size_t position) {
  const schema::Field& field = schema::type(type).fields()[position];
  for (const Group* group : all_groups()) {
    for (const GatedField& gated : group->gated_fields) {
      if (gated.type == type && gated.name == field.name) return gated.gate;
    }
  }
  return field.gate;
}

}  // namespace kubelith
