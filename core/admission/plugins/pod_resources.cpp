#include "core/admission/plugins/pod_resources.h"

#include "core/groups/common/resources.h"
#include "core/groups/pod/spec.h"

namespace kubelith::admission {
namespace {

using ResourceSide = Map<QuantityText> (core::v1::ResourceRequirements::*)() const;

bool counts_at_pod_level(std::string_view name) { return name == "cpu" || name == "memory" || is_huge_pages(name); }

void raise_to(Amounts& peak, const Amounts& other) {
  for (const auto& [name, amount] : other) {
    const auto [entry, is_new] = peak.emplace(name, amount);
    if (!is_new && entry->second < amount) entry->second = amount;
  }
}

Amounts total_of_side(core::v1::Pod pod, ResourceSide side) {
  std::map<std::string_view, core::v1::ResourceRequirements> running;
  for (const auto statuses : {pod.status().container_statuses(), pod.status().init_container_statuses()}) {
    for (const auto status : statuses) running.emplace(status.name().value(), status.resources());
  }
  const auto needs = [&](core::v1::Container container) {
    Amounts amounts = amounts_of((container.resources().*side)());
    if (const auto status = running.find(container.name().value()); status != running.end()) {
      raise_to(amounts, amounts_of((status->second.*side)()));
    }
    return amounts;
  };

  // An init container runs beside the sidecars before it, and the containers beside all of them.
  Amounts lasting;
  Amounts peak;
  for (const auto container : pod.spec().init_containers()) {
    Amounts own = needs(container);
    if (pod::is_sidecar(container)) {
      add_to(lasting, own);
      continue;
    }
    for (auto& [name, amount] : own) {
      if (const auto beside = lasting.find(name); beside != lasting.end()) amount += beside->second;
    }
    raise_to(peak, own);
  }
  for (const auto container : pod.spec().containers()) add_to(lasting, needs(container));
  raise_to(lasting, peak);

  for (const auto [name, amount] : (pod.spec().resources().*side)()) {
    if (counts_at_pod_level(name)) lasting[std::string(name.value())] = quantity_of(amount);
  }
  return lasting;
}

}  // namespace

Amounts amounts_of(Map<QuantityText> resources) {
  Amounts amounts;
  for (const auto [name, amount] : resources) amounts.emplace(name.value(), quantity_of(amount));
  return amounts;
}

void add_to(Amounts& total, const Amounts& more) {
  for (const auto& [name, amount] : more) total[name] += amount;
}

PodTotals totals_of(core::v1::Pod pod) {
  return {total_of_side(pod, &core::v1::ResourceRequirements::requests),
          total_of_side(pod, &core::v1::ResourceRequirements::limits)};
}

bool has_pod_level_resources(core::v1::PodSpec spec) {
  for (const auto resources : {spec.resources().requests(), spec.resources().limits()}) {
    for (const auto entry : resources) {
      if (counts_at_pod_level(entry.key)) return true;
    }
  }
  return false;
}

}  // namespace kubelith::admission
