// The three lists of containers, and what is particular to each.
// Answers to the rules of pods in pkg/apis/core/validation.
#include "core/groups/pod/spec.h"
#include "core/rules/formats.h"
#include "core/schema/changes.h"

namespace kubelith::pod {
namespace {

constexpr size_t kMostRestartRules = 20;
constexpr size_t kMostExitCodes = 255;

void check_ports(Checker& c, List<ContainerPort> ports) {
  StringSet names(c.arena());
  for (const ContainerPort port : ports) {
    if (!port.name().empty() && c.format(port.name(), kPortName) && !names.insert(port.name())) {
      c.duplicate(port.name(), "port-name-repeated"_rule,
                  concat("another port of this container is named ", quote(port.name()), ": rename one"));
    }
    if (c.required(port.container_port())) c.port_number(port.container_port());
    c.port_number(port.host_port());
    c.one_of(port.protocol(), {"TCP", "UDP", "SCTP"});
  }
}

void check_host_ports(Checker& c, Container container, StringSet& taken) {
  for (const ContainerPort port : container.ports()) {
    const int64_t number = port.host_port().value();
    if (number == 0 || taken.insert(c.arena().copy(concat(port.protocol(), '/', port.host_ip(), '/', number))))
      continue;
    c.duplicate(port.host_port(), "host-port-repeated"_rule,
                concat("the pod already takes port ", number, " of the host: choose another"));
  }
}

void check_resize_policy(Checker& c, List<ContainerResizePolicy> policies, PodSpec spec) {
  StringSet resources(c.arena());
  for (const ContainerResizePolicy policy : policies) {
    if (!resources.insert(policy.resource_name())) {
      c.duplicate(policy, "resize-policy-repeated"_rule,
                  concat("give ", quote(policy.resource_name()), " one policy only"));
    }
    // The server blames the whole list for the fields of an item.
    const String resource = policy.resource_name();
    const String restart = policy.restart_policy();
    const Rename resource_as_list(c, resource, Path(resource).up(2));
    const Rename restart_as_list(c, restart, Path(restart).up(2));
    if (resource.empty() || restart.empty()) {
      c.missing(Path(policy).up(), "resize-policy-incomplete"_rule,
                "set both resourceName and restartPolicy in each item");
    }
    c.one_of(resource, {"cpu", "memory"});
    c.one_of(restart, {"NotRequired", "RestartContainer"});
    if (spec.restart_policy() == "Never" && restart != "NotRequired") {
      c.invalid(restart, "resize-policy-restart"_rule,
                "this pod never restarts a container: set restartPolicy to NotRequired");
    }
  }
}

// The server first reported these lists as it does long strings.
void check_rule_count(Checker& c, View list, size_t most) {
  const size_t count = list.raw().items().size();
  if (count <= most) return;
  c.report(list, c.before(Change::RestartRulesTooMany) ? Reason::TooLong : Reason::TooMany, "too-many"_rule,
           concat("this has ", count, " items; keep at most ", most));
}

void check_restart_rules(Checker& c, Container container, const Leniency& leniency) {
  const List<ContainerRestartRule> rules = container.restart_policy_rules();
  if (container.restart_policy().is_set()) {
    c.one_of(container.restart_policy(), {"Always", "OnFailure", "Never"});
  } else if (!rules.empty()) {
    c.missing(container.restart_policy(), "restart-rules-need-policy"_rule,
              "set the container's own restartPolicy, for when none of its rules applies");
  }
  if (rules.empty()) return;
  check_rule_count(c, rules, kMostRestartRules);
  for (const ContainerRestartRule rule : rules) {
    if (leniency.restart_all_containers) {
      c.one_of(rule.action(), {"Restart", "RestartAllContainers"}, Unset::IsChecked);
    } else {
      c.one_of(rule.action(), {"Restart"}, Unset::IsChecked);
    }
    if (!c.required(rule.exit_codes())) continue;
    c.one_of(rule.exit_codes().operator_(), {"In", "NotIn"}, Unset::IsChecked);
    check_rule_count(c, rule.exit_codes().values(), kMostExitCodes);
  }
}

void check_image_is_trimmed(Checker& c, String image) {
  if (trim_space(image).size() != image.size()) {
    c.invalid(image, "image-white-space"_rule, concat("remove the white space around ", quote(image)));
  }
}

void check_common(Checker& c, Container container, const Surroundings& pod) {
  if (c.required(container.name())) c.format(container.name(), kDnsLabel);
  c.required(container.image());
  if (pod.holder == Holder::Pod) check_image_is_trimmed(c, container.image());
  c.one_of(container.termination_message_policy(), {"File", "FallbackToLogsOnError"});
  c.one_of(container.image_pull_policy(), {"IfNotPresent", "Always", "Never"});
  check_ports(c, container.ports());
  check_environment(c, container, pod);
  check_mounts_and_devices(c, container, pod.volumes);
  check_container_resources(c, container.resources(), pod);
  if (!container.resize_policy().empty()) check_resize_policy(c, container.resize_policy(), pod.spec);
  if (container.security_context().is_set()) check_container_security(c, container.security_context(), pod);
}

void report_repeated_name(Checker& c, String name) {
  c.duplicate(name, "container-name-repeated"_rule, concat("another container is named ", quote(name), ": rename one"));
}

void check_init_restart(Checker& c, Container container, const Leniency& leniency) {
  const String policy = container.restart_policy();
  const List<ContainerRestartRule> rules = container.restart_policy_rules();
  if (!policy.is_set()) {
    // 1.34 looks at an init container's rules only if it has a policy.
    if (!rules.empty() && c.since(Change::RestartRulesOfInitContainers)) c.required(policy);
  } else if (!leniency.restart_rules) {
    c.one_of(policy, {"Always"});
  } else if (!is_sidecar(container) || leniency.restart_all_containers) {
    check_restart_rules(c, container, leniency);
  } else if (!rules.empty()) {
    c.forbidden(rules, "sidecar-restart-rules"_rule, "a sidecar is always restarted: remove its rules");
  }
}

void check_init_resize(Checker& c, Container container, const Leniency& leniency) {
  if (!leniency.init_resize_policy && !container.resize_policy().empty()) {
    c.invalid(container.resize_policy(), "init-resize-policy"_rule, "an init container cannot be resized: remove this");
  }
  if (leniency.init_restart_on_resize || is_sidecar(container)) return;
  for (const ContainerResizePolicy policy : container.resize_policy()) {
    if (policy.restart_policy() != "RestartContainer") continue;
    c.invalid(policy.restart_policy(), "init-resize-policy"_rule,
              "only a sidecar can restart on a resize: use NotRequired");
  }
}

void check_init_container(Checker& c, Container container, const Surroundings& pod) {
  check_common(c, container, pod);
  check_init_restart(c, container, pod.leniency);
  check_init_resize(c, container, pod.leniency);
  if (container.ports().size() > 1) {
    // Init containers run in turn, so each has the host's ports to itself. The server calls each of them the first.
    StringSet host_ports(c.arena());
    const Rename as_first(c, container, Path(container).up().index(0));
    check_host_ports(c, container, host_ports);
  }
  if (is_sidecar(container)) return check_probes_and_hooks(c, container, pod);
  for (const View field : std::initializer_list<View>{container.lifecycle(), container.liveness_probe(),
                                                      container.readiness_probe(), container.startup_probe()}) {
    if (!field.is_set()) continue;
    c.forbidden(field, "init-container-field"_rule,
                "remove this from the init container, or make it a sidecar with restartPolicy: Always");
  }
}

void check_ephemeral_container(Checker& c, Container container, const Surroundings& pod) {
  check_common(c, container, pod);
  if (pod.holder != Holder::Pod) check_image_is_trimmed(c, container.image());
  const auto refuse = [&](View field) {
    c.forbidden(field, "ephemeral-container-field"_rule, "an ephemeral container cannot have this: remove it");
  };
  for (const View field : std::initializer_list<View>{
           container.ports(), container.resize_policy(), container.restart_policy(), container.restart_policy_rules(),
           container.liveness_probe(), container.readiness_probe(), container.startup_probe(), container.lifecycle()}) {
    if (field.is_set()) refuse(field);
  }
  const ResourceRequirements resources = container.resources();
  if (resources.limits().is_set() || resources.requests().is_set() || resources.claims().is_set()) refuse(resources);
  for (const VolumeMount mount : container.volume_mounts()) {
    if (!mount.sub_path().empty()) refuse(mount.sub_path());
    if (!mount.sub_path_expr().empty()) refuse(mount.sub_path_expr());
  }
}

void check_ephemeral_containers(Checker& c, const Surroundings& pod, StringSet& names) {
  const size_t lasting = names.size();
  for (const EphemeralContainer container : pod.spec.ephemeral_containers()) {
    check_ephemeral_container(c, Container(container.slot()), pod);
    if (!names.insert(container.name())) report_repeated_name(c, container.name());
    const String target = container.target_container_name();
    if (!target.empty() && names.position(target) >= lasting) {
      c.not_found(target, "target-container-unknown"_rule,
                  concat(quote(target), " is not one of the pod's containers or initContainers"));
    }
  }
}

}  // namespace

void check_containers(Checker& c, const Surroundings& pod) {
  StringSet names(c.arena());
  StringSet host_ports(c.arena());
  c.required(pod.spec.containers());
  for (const Container container : pod.spec.containers()) {
    check_common(c, container, pod);
    if (!names.insert(container.name())) report_repeated_name(c, container.name());
    check_probes_and_hooks(c, container, pod);
    check_host_ports(c, container, host_ports);
    if (pod.leniency.restart_rules) {
      check_restart_rules(c, container, pod.leniency);
    } else if (container.restart_policy().is_set()) {
      c.forbidden(container.restart_policy(), "container-restart-policy"_rule,
                  "only an init container has its own restartPolicy: set the pod's");
    }
  }
  // Init containers without a name are not each other's repeats.
  bool has_nameless = false;
  for (const Container container : pod.spec.init_containers()) {
    check_init_container(c, container, pod);
    const String name = container.name();
    if (name.empty() ? names.contains(name) : !names.insert(name)) report_repeated_name(c, name);
    has_nameless = has_nameless || name.empty();
  }
  if (has_nameless) names.insert("");
  check_ephemeral_containers(c, pod, names);
}

}  // namespace kubelith::pod
