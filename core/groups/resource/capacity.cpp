// The request policy of a device's capacity.
// Answers to pkg/apis/resource/validation.
#include <algorithm>
#include <string>

#include "core/base/quantity.h"
#include "core/gen/gates.h"
#include "core/groups/resource/common.h"
#include "core/groups/resource/kinds.h"
#include "core/schema/changes.h"

namespace kubelith::resource {
namespace {

constexpr size_t kMostValidValues = 10;

Quantity amount(QuantityText text) { return Quantity::parse(text.text()).value_or(Quantity()); }

bool has_fraction(QuantityText text) {
  const Quantity quantity = amount(text);
  return quantity != Quantity::from_int(quantity.value()) && quantity.value() != INT64_MAX;
}

void check_not_above(Checker& c, const Path& at, std::string_view name, const Quantity& quantity,
                     std::string_view bound_name, const Quantity& bound) {
  if (quantity <= bound) return;
  c.invalid(
      at, "device-policy-bound"_rule,
      concat(name, " (", quantity.to_string(), ") must not be more than ", bound_name, " (", bound.to_string(), ')'));
}

void check_valid_values(Checker& c, v1::CapacityRequestPolicy policy, const Quantity& capacity) {
  const List<QuantityText> values = policy.valid_values();
  for (size_t i = 1; i < values.size(); ++i) {
    if (amount(values[i - 1]) > amount(values[i])) {
      c.invalid(values[i], "device-policy-order"_rule, "list the values from the least to the greatest");
    }
  }
  bool has_default = false;
  if (check_size(c, values, kMostValidValues)) {
    StringSet seen(c.arena());
    for (const QuantityText text : values) {
      const Quantity value = amount(text);
      check_not_above(c, text, "a valid value", value, "the capacity", capacity);
      has_default = has_default || value == amount(policy.default_());
      // Without the gate, the server compares amounts rounded up to whole numbers.
      const bool is_exact = c.enabled(Gate::DRAFractionalCapacityRange) && has_fraction(text);
      if (!seen.insert(c.arena().copy(is_exact ? value.to_string() : concat(value.value())))) {
        c.duplicate(text, "device-policy-repeat"_rule, concat(text.text(), " is in the list already"));
      }
    }
  }
  if (!has_default) {
    c.invalid(values, "device-policy-default"_rule,
              concat("the default (", policy.default_().text(), ") must be one of the valid values"));
  }
}

void check_on_step(Checker& c, v1::CapacityRequestPolicyRange range, QuantityText value, bool in_thousandths) {
  const auto number = [&](QuantityText text) {
    return in_thousandths ? amount(text).milli_value() : amount(text).value();
  };
  const int64_t step = number(range.step());
  const auto distance = static_cast<int64_t>(static_cast<uint64_t>(number(value)) - number(range.min()));
  if (step == -1 || distance % step == 0) return;
  c.invalid(range.step(), "device-policy-step"_rule,
            concat(value.text(), " is not a whole number of steps from min (", range.min().text(), ')'));
}

void check_valid_range(Checker& c, v1::CapacityRequestPolicy policy, const Quantity& capacity) {
  const v1::CapacityRequestPolicyRange range = policy.valid_range();
  if (!c.required(range.min())) return;
  const Quantity least = amount(range.min());
  const Quantity preset = amount(policy.default_());
  check_not_above(c, range.min(), "min", least, "the capacity", capacity);
  const Path at_default = Path(policy.default_()).up().child("validRange.default");
  const bool blames_default = c.since(Change::CapacityDefaultAtOwnField);
  check_not_above(c, blames_default ? at_default : range.min(), "min", least, "the default", preset);
  if (range.max().is_set()) {
    const Quantity most = amount(range.max());
    check_not_above(c, range.max(), "min", least, "max", most);
    check_not_above(c, range.max(), "max", most, "the capacity", capacity);
    check_not_above(c, blames_default ? at_default : range.max(), "the default", preset, "max", most);
  }

  const QuantityText bounds[] = {range.min(), range.max(), range.step(), policy.default_()};
  const bool in_thousandths =
      c.enabled(Gate::DRAFractionalCapacityRange) && std::any_of(std::begin(bounds), std::end(bounds), has_fraction);
  if (in_thousandths) {
    const size_t errors = c.error_count();
    for (const QuantityText bound : bounds) {
      if (amount(bound) == Quantity::from_milli(amount(bound).milli_value())) continue;
      c.invalid(bound.slot() == policy.default_().slot() ? at_default : Path(bound), "device-policy-precision"_rule,
                "in a range with fractions, use whole thousandths that fit in 64 bits");
    }
    if (c.error_count() != errors) return;
  }

  if (!range.step().is_set()) return;
  const Quantity step = amount(range.step());
  // Before 1.36 a step of zero makes the server fail, and a negative one passes.
  if (step.is_zero() || (step.sign() < 0 && c.since(Change::PositiveCapacityStep))) {
    return c.invalid(range.step(), "device-policy-step"_rule, "use a step of more than zero");
  }
  check_not_above(c, range.step(), "min plus one step", least + step, "the capacity", capacity);
  check_on_step(c, range, policy.default_(), in_thousandths);
  if (range.max().is_set()) check_on_step(c, range, range.max(), in_thousandths);
}

}  // namespace

void check_request_policy(Checker& c, v1::DeviceCapacity capacity) {
  const v1::CapacityRequestPolicy policy = capacity.request_policy();
  const bool has_values = !policy.valid_values().empty();
  if (has_values && policy.valid_range().is_set()) {
    c.forbidden(policy, "device-policy-form"_rule, "set validValues or validRange, not both");
  } else if (has_values && c.required(policy.default_())) {
    check_valid_values(c, policy, amount(capacity.value()));
  } else if (policy.valid_range().is_set() && c.required(policy.default_())) {
    check_valid_range(c, policy, amount(capacity.value()));
  }
}

}  // namespace kubelith::resource
