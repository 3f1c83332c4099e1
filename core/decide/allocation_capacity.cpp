#include "core/decide/allocation_capacity.h"

namespace kubelith::allocation {
namespace {

Quantity raise_to_step(const Quantity& wanted, v1::CapacityRequestPolicyRange range, bool allows_fractions) {
  Quantity least = amount_of(range.min());
  if (wanted < least) return least;
  const Quantity step = amount_of(range.step());
  if (step.sign() <= 0) return wanted;
  const auto is_whole = [](const Quantity& each) { return each == Quantity::from_int(each.value()); };
  if (allows_fractions && !(is_whole(least) && is_whole(step))) {
    const int64_t past = (wanted - least).milli_value() % step.milli_value();
    return Quantity::from_milli(wanted.milli_value()) + Quantity::from_milli(past == 0 ? 0 : step.milli_value() - past);
  }
  // The scheduler works in whole numbers here, and writes the result with a binary suffix.
  const Quantity whole = Quantity::from_int(wanted.value(), Quantity::Format::kBinary);
  const int64_t past = (whole - Quantity::from_int(least.value())).value() % step.value();
  return whole + Quantity::from_int(past == 0 ? 0 : step.value() - past, Quantity::Format::kBinary);
}

std::optional<Quantity> amount_taken(v1::DeviceCapacity capacity, QuantityText requested, bool allows_fractions) {
  const v1::CapacityRequestPolicy policy = capacity.request_policy();
  if (!requested.is_set()) return amount_of(policy.default_().is_set() ? policy.default_() : capacity.value());
  const Quantity wanted = amount_of(requested);
  if (const v1::CapacityRequestPolicyRange range = policy.valid_range(); range.is_set()) {
    Quantity raised = raise_to_step(wanted, range, allows_fractions);
    if (raised < wanted || (range.max().is_set() && raised > amount_of(range.max()))) return std::nullopt;
    return raised;
  }
  for (const QuantityText valid : policy.valid_values()) {
    if (wanted <= amount_of(valid)) return amount_of(valid);
  }
  return policy.valid_values().empty() ? std::optional(wanted) : std::nullopt;
}

}  // namespace

std::optional<std::vector<Quantity>> amounts_taken(const Context& context, v1::Device device,
                                                   Map<QuantityText> requested) {
  for (const auto [name, amount] : requested) {
    if (!device.capacity().contains(name)) return std::nullopt;
  }
  const bool allows_fractions = context.cluster().gates().enabled(Gate::DRAFractionalCapacityRange);
  std::vector<Quantity> amounts;
  for (const auto [name, capacity] : device.capacity()) {
    std::optional<Quantity> amount = amount_taken(capacity, requested[name], allows_fractions);
    if (!amount) return std::nullopt;
    amounts.push_back(std::move(*amount));
  }
  return amounts;
}

}  // namespace kubelith::allocation
