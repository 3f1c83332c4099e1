// The requests and limits of containers and of whole pods: their defaults, their rules, and the QoS class they give.
// Answers to the rules of pods in pkg/apis/core/validation.
#include <algorithm>
#include <map>
#include <vector>

#include "core/groups/common/resources.h"
#include "core/groups/pod/pod.h"
#include "core/groups/pod/spec.h"
#include "core/rules/formats.h"
#include "core/schema/changes.h"

namespace kubelith::pod {
namespace {

using Resources = Map<QuantityText>;
using Totals = std::map<std::string_view, Quantity>;
using Side = Resources (ResourceRequirements::*)() const;

enum class Level : uint8_t { Container, Pod };

bool is_cpu_or_memory(std::string_view name) { return name == "cpu" || name == "memory"; }

bool is_pod_level_resource(Release release, std::string_view name) {
  return is_cpu_or_memory(name) || (has_change(release, Change::PodLevelHugePages) && is_huge_pages(name));
}

std::strong_ordering compare(QuantityText a, QuantityText b) {
  return a.text() == b.text() ? std::strong_ordering::equal : quantity_of(a) <=> quantity_of(b);
}

bool is_positive(QuantityText amount) {
  const std::string_view text = amount.text();
  return !text.empty() && ((text[0] >= '1' && text[0] <= '9') || quantity_of(amount).sign() > 0);
}

bool is_whole_pages(std::string_view name, QuantityText amount) {
  const auto page = Quantity::parse(name.substr(name.find('-') + 1));
  return page && page->sign() > 0 && *page == Quantity::from_int(page->value()) &&
         quantity_of(amount).value() % page->value() == 0;
}

// What the containers need at their peak: sidecars run beside every container that starts after them.
Totals totals_of(PodSpec spec, Side side) {
  Totals running;
  Totals peak;
  for (const Container container : spec.init_containers()) {
    for (const auto entry : (container.resources().*side)()) {
      Quantity& sidecars = running[entry.key];
      const Quantity now = quantity_of(entry.value) + sidecars;
      if (is_sidecar(container)) sidecars = now;
      const auto [highest, is_first] = peak.emplace(entry.key, now);
      if (now > highest->second) highest->second = now;
    }
  }
  for (const Container container : spec.containers()) {
    for (const auto entry : (container.resources().*side)()) running[entry.key] += quantity_of(entry.value);
  }
  for (const auto& [name, amount] : peak) running[name] = std::max(running[name], amount);
  return running;
}

// Adds the entries whose keys `resources` lacks.
void add_missing(Editor& e, Resources resources, const Totals& additions) {
  const auto present = resources.raw().entries();
  std::vector<Entry> entries(present.begin(), present.end());
  for (const auto& [name, amount] : additions) {
    if (resources.contains(name)) continue;
    entries.push_back({Value::string(e.arena(), name), Value::string(e.arena(), e.arena().copy(amount.to_string()))});
  }
  if (entries.size() > present.size()) e.put(resources, Value::map(e.arena(), entries));
}

// What one pass over a list of resources has seen.
struct Seen {
  bool cpu_or_memory = false;
  bool huge_pages = false;
};

void check_process_limit(Checker& c, QuantityText limit) {
  constexpr int64_t kFewest = 128;
  constexpr int64_t kMost = 16384;
  const int64_t count = quantity_of(limit).value();
  if (count >= kFewest && count <= kMost && !is_fractional(limit)) return;
  c.invalid(limit, "range"_rule, concat("use a whole number of processes from ", kFewest, " to ", kMost));
}

void check_amounts(Checker& c, Resources resources, Level level, bool indivisible_huge_pages, Seen& seen) {
  for (const auto entry : resources) {
    const std::string_view name = entry.key;
    if (is_cpu_or_memory(name)) {
      seen.cpu_or_memory = true;
      c.non_negative(entry.value);
      continue;
    }
    if (level == Level::Pod && name == "pids" && c.enabled(Gate::PerPodPIDLimit)) {
      check_process_limit(c, entry.value);
      continue;
    }
    if (level == Level::Container) {
      check_container_resource_name(c, entry.key, name);
    } else if (check_resource_name(c, entry.key, name) && !is_pod_level_resource(c.release(), name)) {
      c.not_supported(entry.key, "pod-resource-name"_rule,
                      concat(quote(name), " cannot be set for a whole pod: move it to a container"));
    }
    check_resource_quantity(c, name, entry.value);
    if (!is_huge_pages(name)) continue;
    seen.huge_pages = true;
    if (!indivisible_huge_pages && !is_whole_pages(name, entry.value)) {
      c.invalid(entry.value, "huge-pages-multiple"_rule,
                concat(quote(entry.value.text()), " is not a whole number of ", quote(name),
                       ": use a multiple of the page size, such as 4Mi of hugepages-2Mi"));
    }
  }
}

void check_huge_pages_have_company(Checker& c, View holder, Seen seen) {
  if (seen.huge_pages && !seen.cpu_or_memory) {
    c.forbidden(holder, "huge-pages-alone"_rule, "huge pages cannot be the only resource: add cpu or memory");
  }
}

void check_requests_within_limits(Checker& c, ResourceRequirements resources) {
  for (const auto entry : resources.requests()) {
    const std::string_view name = entry.key;
    const QuantityText limit = resources.limits()[name];
    if (!limit.is_set()) {
      if (is_cpu_or_memory(name) || can_overcommit(name)) continue;
      c.missing(Path(entry.key).up(2).child("limits"), "resource-needs-limit"_rule,
                concat(quote(name), " cannot be overcommitted: add a limit equal to its request"));
      continue;
    }
    const auto order = compare(entry.value, limit);
    if (order == 0 || (order < 0 && can_overcommit(name))) continue;
    const std::string both = concat("the request for ", quote(name), " is ", quote(entry.value.text()),
                                    " and its limit ", quote(limit.text()));
    if (can_overcommit(name)) {
      c.invalid(Path(entry.value).up(), "request-over-limit"_rule,
                concat(both, ": lower the request or raise the limit"));
    } else {
      c.invalid(Path(entry.value).up(), "request-not-limit"_rule,
                concat(both, ": it cannot be overcommitted, so make them equal"));
    }
  }
}

void check_claim_uses(Checker& c, List<ResourceClaim> claims, const StringSet& claim_names) {
  StringSet used(c.arena());  // "claim" for a whole one, and "claim/request"
  StringSet used_in_part(c.arena());
  for (const ResourceClaim claim : claims) {
    const std::string_view name = claim.name();
    if (name.empty()) {
      c.missing(claim, "claim-use-name"_rule, "set name to that of one of the pod's resourceClaims");
      continue;
    }
    bool overlaps = used.contains(name);
    if (!overlaps) {
      c.format(claim.request(), kDnsLabel);
      const std::string_view key = claim.request().empty() ? name : c.arena().copy(concat(name, '/', claim.request()));
      overlaps = !used.insert(key) || (claim.request().empty() && used_in_part.contains(name));
      if (const size_t slash = key.find('/'); slash != std::string_view::npos)
        used_in_part.insert(key.substr(0, slash));
    }
    if (overlaps) {
      c.duplicate(claim, "claim-use-repeated"_rule,
                  concat("an earlier entry already uses this part of claim ", quote(name), ": remove one of them"));
    }
    if (!claim_names.contains(name)) {
      c.not_found(claim, "claim-use-unknown"_rule,
                  concat("the pod has no claim ", quote(name), ": add it to the pod's resourceClaims"));
    }
  }
}

void check_requirements(Checker& c, ResourceRequirements resources, Level level, const Surroundings& pod) {
  Seen seen;
  check_amounts(c, resources.limits(), level, pod.leniency.indivisible_huge_pages, seen);
  check_amounts(c, resources.requests(), level, pod.leniency.indivisible_huge_pages, seen);
  check_requests_within_limits(c, resources);
  check_huge_pages_have_company(c, resources, seen);
  if (!resources.claims().empty()) check_claim_uses(c, resources.claims(), pod.claim_names);
}

void check_covers(Checker& c, QuantityText pod_amount, const Quantity& total) {
  if (pod_amount.is_set() && total > quantity_of(pod_amount)) {
    c.invalid(pod_amount, "pod-resources-too-small"_rule,
              concat("the containers add up to ", total.to_string(), ": raise this to at least that"));
  }
}

void check_containers_fit(Checker& c, PodSpec spec) {
  const ResourceRequirements whole = spec.resources();
  for (const auto& [name, total] : totals_of(spec, &ResourceRequirements::requests)) {
    check_covers(c, whole.requests()[name], total);
  }
  if (c.since(Change::PodLevelHugePageLimits)) {
    for (const auto& [name, total] : totals_of(spec, &ResourceRequirements::limits)) {
      if (is_huge_pages(name)) check_covers(c, whole.limits()[name], total);
    }
  }
  size_t index = 0;
  for (const Container container : spec.containers()) {
    for (const auto entry : container.resources().limits()) {
      const QuantityText most = whole.limits()[entry.key];
      if (!most.is_set() || compare(entry.value, most) <= 0) continue;
      c.invalid(Path(entry.value).up(5).child("resources.containers").index(index).key(entry.key).child("limits"),
                "limit-over-pod-limit"_rule, concat("lower this to the whole pod's limit of ", quote(most.text())));
    }
    ++index;
  }
}

// For each resource that the pod requests and every container limits, the pod gets the sum of those limits.
void default_pod_limits(Editor& e, PodSpec spec, const Totals& container_limits) {
  Totals limits;
  for (const auto entry : spec.resources().requests()) {
    const auto total = container_limits.find(entry.key);
    if (total == container_limits.end() || !is_pod_level_resource(e.release(), entry.key)) continue;
    limits.emplace(entry.key, std::max(total->second, quantity_of(entry.value)));
  }
  for_each_container(spec, [&](Container container) {
    std::erase_if(limits, [&](const auto& limit) { return !container.resources().limits().contains(limit.first); });
  });
  add_missing(e, spec.resources().limits(), limits);
}

}  // namespace

void check_container_resources(Checker& c, ResourceRequirements resources, const Surroundings& pod) {
  check_requirements(c, resources, Level::Container, pod);
}

void check_pod_resources(Checker& c, const Surroundings& pod) {
  const ResourceRequirements resources = pod.spec.resources();
  if (!resources.is_set() || !c.enabled(Gate::PodLevelResources)) return;
  if (const QuantityText processes = resources.requests()["pids"];
      processes.is_set() && c.enabled(Gate::PerPodPIDLimit)) {
    c.forbidden(processes, "pod-resource-name"_rule,
                "processes can be limited, but not requested: move this to limits");
  }
  if (is_windows(pod.spec) && c.since(Change::NoPodLevelResourcesOnWindows)) {
    c.forbidden(resources, "not-on-windows"_rule, "a Windows pod has no resources of its own: set them on containers");
    return;
  }
  if (resources.claims().is_set()) {
    c.forbidden(resources.claims(), "pod-resources-claims"_rule, "only containers use claims: move these to one");
  }
  check_requirements(c, resources, Level::Pod, pod);
  check_containers_fit(c, pod.spec);
}

void check_pod_overhead(Checker& c, Resources overhead, bool indivisible_huge_pages) {
  if (overhead.empty()) return;
  Seen seen;
  {
    const Rename as_limits(c, overhead, Path(overhead).child("limits"));
    check_amounts(c, overhead, Level::Container, indivisible_huge_pages, seen);
  }
  check_huge_pages_have_company(c, overhead, seen);
}

bool has_indivisible_huge_pages(Resources resources) {
  for (const auto entry : resources) {
    if (is_huge_pages(entry.key) && !is_whole_pages(entry.key, entry.value)) return true;
  }
  return false;
}

void default_requests_to_limits(Editor& e, ResourceRequirements resources) {
  const Resources requests = resources.requests();
  size_t missing = 0;
  for (const auto limit : resources.limits()) missing += requests.contains(limit.key) ? 0 : 1;
  if (missing == 0) return;
  const auto present = requests.raw().entries();
  auto* const entries = e.arena().allocate<Entry>(present.size() + missing);
  Entry* next = std::copy(present.begin(), present.end(), entries);
  for (const Entry& limit : resources.limits().raw().entries()) {
    if (!requests.contains(limit.key.as_string())) *next++ = limit;
  }
  e.put(requests, Value::map(e.arena(), {entries, next}));
}

void default_pod_resources(Editor& e, PodSpec spec) {
  const ResourceRequirements whole = spec.resources();
  if (!e.enabled(Gate::PodLevelResources) || (whole.limits().empty() && whole.requests().empty())) return;
  const bool is_complete = e.enabled(Gate::PodLevelResourcesFixDefaulting);
  const Totals container_limits = totals_of(spec, &ResourceRequirements::limits);

  Totals huge_pages = container_limits;
  std::erase_if(huge_pages, [&](const auto& total) {
    return e.before(Change::PodLevelHugePages) || !is_huge_pages(total.first) || whole.requests().contains(total.first);
  });
  add_missing(e, whole.limits(), huge_pages);
  if (whole.limits().empty() && !is_complete) return;

  Totals requests = totals_of(spec, &ResourceRequirements::requests);
  std::erase_if(requests, [](const auto& total) { return !is_cpu_or_memory(total.first); });
  for (const auto limit : whole.limits()) {
    if (is_pod_level_resource(e.release(), limit.key)) requests.emplace(limit.key, quantity_of(limit.value));
  }
  add_missing(e, whole.requests(), requests);
  if (is_complete) default_pod_limits(e, spec, container_limits);
}

std::string_view quality_of_service(Editor& e, PodSpec spec) {
  bool asks = false;
  bool is_guaranteed = true;
  const auto weigh = [&](ResourceRequirements resources) {
    for (const std::string_view name : {"cpu", "memory"}) {
      const QuantityText limit = resources.limits()[name];
      const QuantityText request = resources.requests()[name];
      asks = asks || is_positive(limit) || is_positive(request);
      is_guaranteed = is_guaranteed && is_positive(limit) && compare(request, limit) == 0;
    }
  };
  const ResourceRequirements whole = spec.resources();
  const bool is_ignored =
      whole.limits().empty() && whole.requests().empty() && e.enabled(Gate::PodLevelResourcesFixKubeletQOSClass);
  if (whole.is_set() && !is_ignored) {
    weigh(whole);
  } else {
    for (const Container container : spec.init_containers()) weigh(container.resources());
    for (const Container container : spec.containers()) weigh(container.resources());
  }
  if (!asks) return "BestEffort";
  return is_guaranteed ? "Guaranteed" : "Burstable";
}

}  // namespace kubelith::pod

void kubelith::check_overhead(Checker& c, Map<QuantityText> overhead) { pod::check_pod_overhead(c, overhead, false); }
