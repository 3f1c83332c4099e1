// Answers to the package cel of k8s.io/dynamic-resource-allocation.
#include "core/groups/resource/expressions.h"

#include "core/gen/gates.h"
#include "core/groups/resource/limits.h"
#include "core/schema/changes.h"

namespace kubelith::resource {
namespace {

using cel::Kind;
using cel::Type;

constexpr size_t kLongestExpression = 10'240;

constexpr Type kDomain{.kind = Kind::String, .max_size = kLongestDomain};
constexpr Type kIdentifier{.kind = Kind::String, .max_size = kLongestIdentifier};
constexpr Type kFlag{.kind = Kind::Bool, .max_size = 1};
constexpr Type kCapacitiesOfDomain = cel::map_of(kIdentifier, cel::kQuantity, kMostAttributesAndCapacities);
constexpr Type kCapacities = cel::map_of(kDomain, kCapacitiesOfDomain, kMostAttributesAndCapacities);

// The gates that decide what an expression sees of a device.
struct Features {
  bool sharing;  // allowMultipleAllocations
  bool lists;    // an attribute may be a list, so it has the type dyn in place of any
};

template <bool kSharing, bool kLists>
struct DeviceTypes {
  static constexpr Type kAttribute{.kind = Kind::Dyn, .is_any = !kLists, .max_size = kLongestAttributeValue};
  static constexpr Type kAttributesOfDomain = cel::map_of(kIdentifier, kAttribute, kMostAttributesAndCapacities);
  static constexpr Type kAttributes = cel::map_of(kDomain, kAttributesOfDomain, kMostAttributesAndCapacities);
  static constexpr cel::Field kFields[] = {{"driver", &kDomain},
                                           {"attributes", &kAttributes},
                                           {"capacity", &kCapacities},
                                           {"allowMultipleAllocations", &kFlag}};
  static constexpr Type kDevice = cel::object_of("kubernetes.DRADevice", std::span(kFields).first(kSharing ? 4 : 3));
  static constexpr Type kDevices = cel::list_of(kDevice, kMostDevicesInClaim);
};

// By whether there is sharing, and then whether there are lists.
constexpr const Type* kDeviceLists[2][2] = {
    {&DeviceTypes<false, false>::kDevices, &DeviceTypes<false, true>::kDevices},
    {&DeviceTypes<true, false>::kDevices, &DeviceTypes<true, true>::kDevices},
};

cel::Program compile(std::string_view expression, ExpressionUse use, cel::Environment environment, Features features) {
  const Type* devices = kDeviceLists[features.sharing][features.lists];
  const cel::Variable variable = use == ExpressionUse::SetConstraint ? cel::Variable{"devices", devices}
                                                                     : cel::Variable{"device", devices->element};
  environment.variables = {&variable, 1};
  environment.has_bind = true;
  environment.has_includes = features.lists;
  return cel::Program::compile(expression, environment);
}

Features features_of_stored(Release release) {
  return {.sharing = true, .lists = has_change(release, Change::AttributeLists)};
}

bool is_attribute_value(const Type& type, Features features) {
  const Kind kind = type.kind == Kind::List && features.lists ? type.element->kind : type.kind;
  return kind == Kind::Dyn || kind == Kind::Bool || kind == Kind::Int || kind == Kind::String || kind == Kind::Semver;
}

// An attribute may turn out to be a boolean. Any other value of unknown type is refused.
bool may_be_bool(const Type& type, Features features) {
  return type.kind == Kind::Bool || (type.kind == Kind::Dyn && (type.is_any || features.lists));
}

}  // namespace

cel::Program compile_stored_expression(std::string_view expression, ExpressionUse use, Release release) {
  return compile(expression, use, {.release = release, .is_stored = true}, features_of_stored(release));
}

uint64_t check_expression(Checker& c, String expression, ExpressionUse use, bool is_stored) {
  if (!c.max_bytes(expression, kLongestExpression)) return 0;
  const Features features = is_stored ? features_of_stored(c.release())
                                      : Features{.sharing = c.enabled(Gate::DRAConsumableCapacity),
                                                 .lists = c.enabled(Gate::DRAListTypeAttributes)};
  const cel::Program program = compile(expression, use, {.release = c.release(), .is_stored = is_stored}, features);
  if (const cel::CompileError* error = program.error()) {
    c.invalid(expression, "device-expression"_rule, concat("the expression does not compile: ", error->to_string()));
    return 0;
  }
  const Type& result = program.result_type();
  const bool is_derived = use == ExpressionUse::DerivedAttribute;
  if (is_derived ? !is_attribute_value(result, features) : !may_be_bool(result, features)) {
    c.invalid(expression, "device-expression-type"_rule,
              concat("the expression gives ", describe(result), "; make it give ",
                     is_derived ? "an attribute's value: a bool, int, string or semver" : "a bool"));
    return 0;
  }
  const uint64_t cost = program.max_cost();
  if (cost > kMostExpressionCost) {
    c.forbidden(expression, "device-expression-cost"_rule,
                concat("the expression may cost ", cost == UINT64_MAX ? "any amount" : concat(cost),
                       ", and the limit is ", kMostExpressionCost, "; use fewer nested loops"));
  }
  return cost;
}

}  // namespace kubelith::resource
