#include "core/groups/pod/usage.h"

#include "core/groups/common/resources.h"
#include "core/groups/pod/spec.h"

namespace kubelith {
namespace pod {
namespace {

void raise_amount(ResourceAmounts& amounts, std::string_view name, const Quantity& least) {
  Quantity& amount = amounts[name];
  if (amount < least) amount = least;
}

// The requests of each container of a pod.
class ContainerRequests {
 public:
  ContainerRequests(const FeatureGates& gates, PodStatus status) {
    if (!gates.enabled(Gate::InPlacePodVerticalScaling)) return;
    for (const List<ContainerStatus> statuses : {status.init_container_statuses(), status.container_statuses()}) {
      for (const ContainerStatus container : statuses) {
        if (container.resources().is_set()) running_.emplace(container.name(), container);
      }
    }
    is_resize_refused_ = any_item(status.conditions(), [](PodCondition condition) {
      return condition.type() == "PodResizePending" && condition.reason() == "Infeasible";
    });
  }

  static ResourceAmounts written(Container container) {
    ResourceAmounts amounts;
    for (const auto [name, amount] : container.resources().requests()) amounts.emplace(name, quantity_of(amount));
    for (const auto [name, amount] : container.resources().limits()) amounts.emplace(name, quantity_of(amount));
    return amounts;
  }

  ResourceAmounts current(Container container) const {
    const auto found = running_.find(container.name());
    if (found == running_.end()) return written(container);
    ResourceAmounts amounts = is_resize_refused_ ? ResourceAmounts() : written(container);
    const ContainerStatus status = found->second;
    for (const Map<QuantityText> held : {status.resources().requests(), status.allocated_resources()}) {
      for (const auto [name, amount] : held) raise_amount(amounts, name, quantity_of(amount));
    }
    return amounts;
  }

 private:
  std::map<std::string_view, ContainerStatus> running_;
  bool is_resize_refused_ = false;
};

// Init containers run one at a time, each beside the sidecars that started before it.
ResourceAmounts peak_of_containers(PodSpec spec, const ContainerRequests& requests) {
  ResourceAmounts lasting;
  ResourceAmounts peak;
  for (const Container container : spec.init_containers()) {
    if (is_sidecar(container)) {
      for (const auto& [name, amount] : requests.current(container)) lasting[name] += amount;
    } else {
      for (const auto& [name, amount] : ContainerRequests::written(container))
        raise_amount(peak, name, amount + lasting[name]);
    }
  }
  for (const Container container : spec.containers()) {
    for (const auto& [name, amount] : requests.current(container)) lasting[name] += amount;
  }
  for (const auto& [name, amount] : lasting) raise_amount(peak, name, amount);
  return peak;
}

}  // namespace
}  // namespace pod

ResourceAmounts requests_of_pod(const FeatureGates& gates, core::v1::PodSpec spec, core::v1::PodStatus status) {
  ResourceAmounts amounts = pod::peak_of_containers(spec, pod::ContainerRequests(gates, status));
  if (gates.enabled(Gate::PodLevelResources)) {
    // The pod's limit stands for its request, unless its containers may request less and do.
    for (const auto [name, limit] : spec.resources().limits()) {
      if (is_huge_pages(name) || !amounts.contains(name)) amounts[name] = quantity_of(limit);
    }
    for (const auto [name, request] : spec.resources().requests()) amounts[name] = quantity_of(request);
  }
  for (const auto [name, overhead] : spec.overhead()) amounts[name] += quantity_of(overhead);
  return amounts;
}

}  // namespace kubelith
