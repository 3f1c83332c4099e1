#include "core/decide/tolerations.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith {
namespace {

constexpr TaintText kToleratedByDaemons[] = {
    {"node.kubernetes.io/not-ready", "", "NoExecute"},      {"node.kubernetes.io/unreachable", "", "NoExecute"},
    {"node.kubernetes.io/disk-pressure", "", "NoSchedule"}, {"node.kubernetes.io/memory-pressure", "", "NoSchedule"},
    {"node.kubernetes.io/pid-pressure", "", "NoSchedule"},  kCordon,
};
constexpr TaintText kToleratedByHostNetworkDaemons{"node.kubernetes.io/network-unavailable", "", "NoSchedule"};

std::optional<int64_t> canonical_integer(std::string_view text) {
  const std::optional<int64_t> number = parse_int64(text);
  return number && concat(*number) == text ? number : std::nullopt;
}

}  // namespace

std::string TaintText::spelt() const { return concat(key, value.empty() ? "" : "=", value, ':', effect); }

Tolerations::Tolerations(const FeatureGates& gates, core::v1::PodSpec spec, bool is_of_daemon_set)
    : can_compare_(gates.enabled(Gate::TaintTolerationComparisonOperators)) {
  const auto add_for = [&](const TaintText& taint) { tolerations_.push_back({taint.key, "Exists", "", taint.effect}); };
  if (is_of_daemon_set) {
    for (const TaintText& taint : kToleratedByDaemons) add_for(taint);
    if (spec.host_network().value()) add_for(kToleratedByHostNetworkDaemons);
  }
  for (const core::v1::Toleration toleration : spec.tolerations()) {
    const Int seconds = toleration.toleration_seconds();
    tolerations_.push_back({toleration.key(), toleration.operator_(), toleration.value(), toleration.effect(),
                            seconds.is_set() ? std::optional(seconds.value()) : std::nullopt});
  }
}

bool Tolerations::matches_value(const Text& toleration, std::string_view value) const {
  if (toleration.operation == "Exists") return true;
  if (toleration.operation != "Lt" && toleration.operation != "Gt") return toleration.value == value;
  const auto has = canonical_integer(value);
  const auto bound = canonical_integer(toleration.value);
  return can_compare_ && has && bound && (toleration.operation == "Gt" ? *has > *bound : *has < *bound);
}

const Tolerations::Text* Tolerations::first_for(const TaintText& taint) const {
  const auto found = std::find_if(tolerations_.begin(), tolerations_.end(), [&](const Text& toleration) {
    return (toleration.effect.empty() || toleration.effect == taint.effect) &&
           (toleration.key.empty() || toleration.key == taint.key) && matches_value(toleration, taint.value);
  });
  return found != tolerations_.end() ? &*found : nullptr;
}

std::string Tolerations::describe_miss(const TaintText& taint) const {
  std::string miss = concat("nothing tolerates the taint ", taint.spelt());
  for (const Text& toleration : tolerations_) {
    if (toleration.key != taint.key) continue;
    miss += "; the toleration of that key is for ";
    if (matches_value(toleration, taint.value)) return concat(miss, toleration.effect);
    const char* sort = toleration.operation == "Gt"   ? "integers above "
                       : toleration.operation == "Lt" ? "integers below "
                                                      : "the value ";
    return concat(miss, sort, quote(toleration.value));
  }
  return miss;
}

std::optional<Tolerations::Eviction> Tolerations::eviction_from(core::v1::Node node) const {
  std::optional<Eviction> soonest;
  for (const core::v1::Taint written : node.spec().taints()) {
    const TaintText taint = TaintText::of(written);
    if (taint.effect != "NoExecute") continue;
    const Text* toleration = first_for(taint);
    const std::optional<int64_t> seconds = toleration != nullptr ? toleration->seconds : 0;
    if (!seconds || (soonest && soonest->after_seconds <= *seconds)) continue;
    soonest = {taint, std::max<int64_t>(*seconds, 0)};
  }
  return soonest;
}

}  // namespace kubelith
