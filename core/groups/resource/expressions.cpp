#include "core/groups/resource/expressions.h"

#include "core/gen/gates.h"
#include "core/groups/resource/limits.h"

namespace kubelith::resource {
namespace {

using cel::Kind;
using cel::Type;

constexpr size_t kLongestExpression = 10'240;

constexpr Type kDomain{.kind = Kind::String, .max_size = kLongestDomain};
constexpr Type kIdentifier{.kind = Kind::String, .max_size = kLongestIdentifier};
constexpr Type kAttribute{.kind = Kind::Dyn, .max_size = kLongestAttributeValue};
constexpr Type kFlag{.kind = Kind::Bool, .max_size = 1};
constexpr Type kAttributesOfDomain = cel::map_of(kIdentifier, kAttribute, kMostAttributesAndCapacities);
constexpr Type kAttributes = cel::map_of(kDomain, kAttributesOfDomain, kMostAttributesAndCapacities);
constexpr Type kCapacitiesOfDomain = cel::map_of(kIdentifier, cel::kQuantity, kMostAttributesAndCapacities);
constexpr Type kCapacities = cel::map_of(kDomain, kCapacitiesOfDomain, kMostAttributesAndCapacities);

constexpr cel::Field kFields[] = {{"driver", &kDomain},
                                  {"attributes", &kAttributes},
                                  {"capacity", &kCapacities},
                                  {"allowMultipleAllocations", &kFlag}};
constexpr Type kDevice = cel::object_of("kubernetes.DRADevice", std::span(kFields).first(3));
constexpr Type kShareableDevice = cel::object_of("kubernetes.DRADevice", kFields);
constexpr Type kDevices = cel::list_of(kDevice, kMostDevicesInClaim);
constexpr Type kShareableDevices = cel::list_of(kShareableDevice, kMostDevicesInClaim);

cel::Program compile(std::string_view expression, ExpressionUse use, cel::Environment environment, bool shareable) {
  const cel::Variable variable = use == ExpressionUse::SetConstraint
                                     ? cel::Variable{"devices", shareable ? &kShareableDevices : &kDevices}
                                     : cel::Variable{"device", shareable ? &kShareableDevice : &kDevice};
  environment.variables = {&variable, 1};
  environment.has_bind = true;
  return cel::Program::compile(expression, environment);
}

bool is_attribute_value(const Type& type) {
  const Kind kind = type.kind == Kind::List ? type.element->kind : type.kind;
  return kind == Kind::Dyn || kind == Kind::Bool || kind == Kind::Int || kind == Kind::String || kind == Kind::Semver;
}

}  // namespace

cel::Program compile_stored_expression(std::string_view expression, ExpressionUse use, Release release) {
  return compile(expression, use, {.release = release, .is_stored = true}, true);
}

uint64_t check_expression(Checker& c, String expression, ExpressionUse use, bool is_stored) {
  if (!c.max_bytes(expression, kLongestExpression)) return 0;
  const cel::Program program = compile(expression, use, {.release = c.release(), .is_stored = is_stored},
                                       is_stored || c.enabled(Gate::DRAConsumableCapacity));
  if (const cel::CompileError* error = program.error()) {
    c.invalid(expression, "device-expression"_rule, concat("the expression does not compile: ", error->to_string()));
    return 0;
  }
  const Type& result = program.result_type();
  const bool is_derived = use == ExpressionUse::DerivedAttribute;
  if (is_derived ? !is_attribute_value(result) : result.kind != Kind::Bool && result.kind != Kind::Dyn) {
    c.invalid(expression, "device-expression-type"_rule,
              concat("the expression gives ", describe(result), "; make it give ",
                     is_derived ? "a bool, int, string or semver, or a list of them" : "a bool"));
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
