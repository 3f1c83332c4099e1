// A rule that is newer than a stored object, or whose gate was turned off since, must not lock that object.
// Answers to the options of validation in pkg/api/pod.
#include "core/groups/common/scheduling.h"
#include "core/groups/pod/spec.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith::pod {
namespace {

template <class Visit>
void for_each_env_name(PodSpec spec, Visit&& visit) {
  for_each_container(spec, [&](Container container) {
    for (const EnvVar variable : container.env()) visit(variable.name());
    for (const EnvFromSource source : container.env_from()) visit(source.prefix());
  });
}

bool keeps_relaxed_env_name(Checker& c, PodSpec spec, PodSpec previous) {
  StringSet relaxed(c.arena());
  for_each_env_name(previous, [&](String name) {
    if (!is_env_var_name(name) && is_relaxed_env_var_name(name)) relaxed.insert(name);
  });
  bool keeps = false;
  for_each_env_name(spec, [&](String name) { keeps = keeps || relaxed.contains(name); });
  return keeps;
}

bool sleeps_zero(LifecycleHandler hook) { return hook.sleep().is_set() && hook.sleep().seconds().value() == 0; }

void forgive_container(Container container, Leniency& leniency) {
  const ResourceRequirements resources = container.resources();
  leniency.indivisible_huge_pages |=
      has_indivisible_huge_pages(resources.limits()) || has_indivisible_huge_pages(resources.requests());
  leniency.zero_sleep |=
      sleeps_zero(container.lifecycle().post_start()) || sleeps_zero(container.lifecycle().pre_stop());
  leniency.restart_all_containers |= any_item(container.restart_policy_rules(), [](ContainerRestartRule rule) {
    return rule.action() == "RestartAllContainers";
  });
}

void forgive_containers(Checker& c, PodSpec previous, Leniency& leniency) {
  for_each_container(previous, [&](Container container) {
    forgive_container(container, leniency);
    const SecurityContext context = container.security_context();
    leniency.sys_admin_without_escalation |= c.since(Change::StoredSysAdminForgiven) &&
                                             !context.allow_privilege_escalation().value() && adds_sys_admin(context);
    leniency.user_namespace_with_devices |= has_user_namespace(previous) && !container.volume_devices().empty();
  });
  for (const Container container : previous.init_containers()) {
    if (is_sidecar(container)) {
      leniency.init_resize_policy |= c.since(Change::SidecarResizePolicy) && !container.resize_policy().empty();
      leniency.restart_all_containers |=
          c.since(Change::RestartRulesOfInitContainers) && !container.restart_policy_rules().empty();
    } else {
      leniency.init_restart_on_resize |= any_item(container.resize_policy(), [](ContainerResizePolicy policy) {
        return policy.restart_policy() == "RestartContainer";
      });
    }
  }
  leniency.restart_rules |= c.since(Change::ContainerRestartRules) && uses_restart_rules(previous);
}

void forgive_scheduling(Checker& c, PodSpec previous, Leniency& leniency) {
  const Affinity affinity = previous.affinity();
  leniency.toleration_comparisons |=
      c.since(Change::TolerationComparisons) && has_comparison_operators(previous.tolerations());
  leniency.node_affinity_values =
      has_invalid_values(affinity.node_affinity().required_during_scheduling_ignored_during_execution());
  for_each_affinity_term(affinity, [&](PodAffinityTerm term) {
    leniency.pod_affinity_values |=
        has_invalid_values(term.label_selector()) || has_invalid_values(term.namespace_selector());
  });

  Checker selectors = c.silent();
  Checker keys = c.silent();
  for (const TopologySpreadConstraint constraint : previous.topology_spread_constraints()) {
    check_selector(selectors, constraint.label_selector());
    check_spread_keys(keys, constraint, leniency.spread_keys_as_merged);
  }
  leniency.spread_selectors = selectors.error_count() > 0;
  // Keys that break the rule in force were stored under the other one.
  if (keys.error_count() > 0 && c.since(Change::SpreadKeysMerged) &&
      c.enabled(Gate::MatchLabelKeysInPodTopologySpread)) {
    leniency.spread_keys_as_merged = !leniency.spread_keys_as_merged;
  }
}

}  // namespace

bool uses_restart_rules(PodSpec spec) {
  return any_container(spec, [](Container container) { return !container.restart_policy_rules().empty(); }) ||
         any_item(spec.containers(), [](Container container) { return container.restart_policy().is_set(); }) ||
         any_item(spec.init_containers(),
                  [](Container container) { return container.restart_policy().is_set() && !is_sidecar(container); });
}

Leniency leniency_for(Checker& c, PodSpec spec, PodSpec previous) {
  Leniency leniency{
      .any_env_names = c.enabled(Gate::RelaxedEnvironmentVariableValidation),
      .any_dns_searches = c.enabled(Gate::RelaxedDNSSearchValidation),
      .zero_sleep = c.enabled(Gate::PodLifecycleSleepActionAllowZero),
      .restart_rules = c.enabled(Gate::ContainerRestartRules),
      .restart_all_containers = c.enabled(Gate::RestartAllContainersOnContainerExits),
      .init_resize_policy = c.since(Change::SidecarResizePolicy) && c.enabled(Gate::InPlacePodVerticalScaling),
      .init_restart_on_resize = c.before(Change::InitContainersResized),
      .se_linux_mount_option = c.enabled(Gate::SELinuxMount),
      .user_namespace_on_host_network = c.enabled(Gate::UserNamespacesHostNetworkSupport),
      .user_namespace_with_devices = c.before(Change::UserNamespacesWithoutDevices),
      .toleration_comparisons = c.enabled(Gate::TaintTolerationComparisonOperators),
      .spread_keys_as_merged = c.enabled(Gate::MatchLabelKeysInPodTopologySpread) &&
                               c.enabled(Gate::MatchLabelKeysInPodTopologySpreadSelectorMerge),
  };
  if (!previous.is_set()) return leniency;

  leniency.any_env_names = leniency.any_env_names || keeps_relaxed_env_name(c, spec, previous);
  leniency.any_dns_searches |= any_item(previous.dns_config().searches(), [](String domain) {
    return domain == "." || domain.value().find('_') != std::string_view::npos;
  });
  leniency.indivisible_huge_pages = has_indivisible_huge_pages(previous.overhead());
  leniency.host_sysctls = has_host_sysctls(previous);
  leniency.se_linux_mount_option |= previous.security_context().se_linux_change_policy().is_set();
  leniency.user_namespace_on_host_network |=
      c.since(Change::UserNamespacesOnHostNetwork) && has_user_namespace(previous) && previous.host_network().value();
  forgive_containers(c, previous, leniency);
  forgive_scheduling(c, previous, leniency);
  return leniency;
}

}  // namespace kubelith::pod
