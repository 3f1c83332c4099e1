// What the files of this folder share.
#pragma once

#include <string_view>

#include "core/gen/core_v1.h"
#include "core/gen/gates.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"
#include "core/rules/string_set.h"

namespace kubelith {

class UsableVolumes;

namespace pod {

using namespace core::v1;
using meta::v1::ObjectMeta;

inline constexpr std::string_view kMirrorAnnotation = "kubernetes.io/config.mirror";
inline constexpr size_t kLongestAppArmorProfile = 4095;

// Whether a spec is a Pod's own or a template's.
enum class Holder : uint8_t { Pod, Template };

// What the server lets pass in one spec: because of a gate, or because the previous spec had it.
struct Leniency {
  bool any_env_names = false;
  bool any_dns_searches = false;
  bool zero_sleep = false;
  bool restart_rules = false;
  bool restart_all_containers = false;
  bool init_resize_policy = false;
  bool init_restart_on_resize = false;
  bool indivisible_huge_pages = false;
  bool sys_admin_without_escalation = false;
  bool host_sysctls = false;
  bool se_linux_mount_option = false;
  bool user_namespace_on_host_network = false;
  bool user_namespace_with_devices = false;
  bool toleration_comparisons = false;
  bool node_affinity_values = false;
  bool pod_affinity_values = false;
  bool spread_selectors = false;
  bool spread_keys_as_merged = false;  // which of the two rules for a spread constraint's matchLabelKeys applies
};
Leniency leniency_for(Checker& c, PodSpec spec, PodSpec previous);

// What the checks of a container need to know of its pod.
struct Surroundings {
  PodSpec spec;
  Holder holder;
  const Leniency& leniency;
  const UsableVolumes& volumes;
  const StringSet& claim_names;
};

// An ephemeral container has a Container's fields in the same order, and then one more.
inline List<Container> ephemeral_containers_of(PodSpec spec) {
  return List<Container>(spec.ephemeral_containers().slot());
}

template <class Visit>
void for_each_container(PodSpec spec, Visit&& visit) {
  for (const Container container : spec.init_containers()) visit(container);
  for (const Container container : spec.containers()) visit(container);
  for (const Container container : ephemeral_containers_of(spec)) visit(container);
}

template <class Test>
bool any_container(PodSpec spec, Test&& test) {
  bool found = false;
  for_each_container(spec, [&](Container container) { found = found || test(container); });
  return found;
}

template <class Item, class Test>
bool any_item(List<Item> list, Test&& test) {
  for (const Item item : list) {
    if (test(item)) return true;
  }
  return false;
}

// The terms of both podAffinity and podAntiAffinity, required and preferred.
template <class Visit>
void for_each_affinity_term(Affinity affinity, Visit&& visit) {
  const auto visit_all = [&](auto terms) {
    for (const PodAffinityTerm term : terms.required_during_scheduling_ignored_during_execution()) visit(term);
    for (const auto weighted : terms.preferred_during_scheduling_ignored_during_execution()) {
      visit(weighted.pod_affinity_term());
    }
  };
  if (!affinity.is_set()) return;
  visit_all(affinity.pod_affinity());
  visit_all(affinity.pod_anti_affinity());
}

inline bool is_sidecar(Container init_container) { return init_container.restart_policy() == "Always"; }
inline bool is_windows(PodSpec spec) { return spec.os().name() == "windows"; }
inline bool has_user_namespace(PodSpec spec) { return spec.host_users().is_set() && !spec.host_users().value(); }
bool uses_restart_rules(PodSpec spec);

// spec.cpp. `metadata` is unset in a template.
void check_spec(Checker& c, PodSpec spec, ObjectMeta metadata, PodSpec previous, const Leniency& leniency);

// containers.cpp
void check_containers(Checker& c, const Surroundings& pod);

// environment.cpp
void check_environment(Checker& c, Container container, const Surroundings& pod);

// handlers.cpp
void check_probes_and_hooks(Checker& c, Container container, const Surroundings& pod);

// mounts.cpp
void check_mounts_and_devices(Checker& c, Container container, const UsableVolumes& volumes);

// requirements.cpp
void check_container_resources(Checker& c, ResourceRequirements resources, const Surroundings& pod);
void check_pod_resources(Checker& c, const Surroundings& pod);
void check_pod_overhead(Checker& c, Map<QuantityText> overhead, bool indivisible_huge_pages);
bool has_indivisible_huge_pages(Map<QuantityText> resources);
void default_requests_to_limits(Editor& e, ResourceRequirements resources);
void default_pod_resources(Editor& e, PodSpec spec);
std::string_view quality_of_service(Editor& e, PodSpec spec);

// security.cpp
void check_container_security(Checker& c, SecurityContext context, const Surroundings& pod);
void check_pod_security(Checker& c, PodSpec spec, const Leniency& leniency);
bool has_host_sysctls(PodSpec spec);
bool adds_sys_admin(SecurityContext context);

// affinity.cpp
void check_affinity(Checker& c, Affinity affinity, const Leniency& leniency);
void check_spread_constraints(Checker& c, List<TopologySpreadConstraint> constraints, const Leniency& leniency);
void check_spread_keys(Checker& c, TopologySpreadConstraint constraint, bool as_merged);
void merge_label_keys(Editor& e, PodSpec spec, Map<String> labels);

// annotations.cpp
void check_pod_annotations(Checker& c, Map<String> annotations, PodSpec spec, Map<String> previous,
                           const Leniency& leniency);
void check_annotations_match_fields(Checker& c, Map<String> annotations, PodSpec spec);
void check_annotation_changes(Checker& c, Map<String> annotations, Map<String> previous);
void reconcile_app_armor(Editor& e, Map<String> annotations, PodSpec spec);
void warn_of_annotations(Checker& c, Map<String> annotations, PodSpec spec, Holder holder);

// warnings.cpp
void warn_of_spec(Checker& c, PodSpec spec);

// update.cpp
void check_spec_changes(Checker& c, PodSpec spec, PodSpec previous);

// gated.cpp
void drop_gated_fields(Editor& e, PodSpec spec, PodSpec previous);

}  // namespace pod
}  // namespace kubelith
