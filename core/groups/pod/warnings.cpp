// What the server accepts in a pod spec, but warns of.
// Answers to pkg/api/pod/warnings.go.
#include <algorithm>
#include <span>
#include <tuple>

#include "core/groups/common/resources.h"
#include "core/groups/common/scheduling.h"
#include "core/groups/pod/addresses.h"
#include "core/groups/pod/spec.h"
#include "core/groups/storage/volumes.h"

namespace kubelith::pod {
namespace {

void warn_of_no_selector(Checker& c, meta::v1::LabelSelector selector) {
  if (!selector.is_set())
    c.warn(selector, "selector-matches-nothing"_rule, "without a labelSelector no pod matches: add one");
}

void warn_of_scheduling(Checker& c, PodSpec spec) {
  for (const auto entry : spec.node_selector()) warn_of_node_label(c, entry.key, entry.key);
  const NodeAffinity nodes = spec.affinity().node_affinity();
  for (const NodeSelectorTerm term :
       nodes.required_during_scheduling_ignored_during_execution().node_selector_terms()) {
    warn_of_node_selector_term(c, term);
  }
  for (const PreferredSchedulingTerm term : nodes.preferred_during_scheduling_ignored_during_execution()) {
    warn_of_node_selector_term(c, term.preference(), true);
  }
  for_each_affinity_term(spec.affinity(), [&](PodAffinityTerm term) { warn_of_no_selector(c, term.label_selector()); });
  for (const TopologySpreadConstraint constraint : spec.topology_spread_constraints()) {
    warn_of_node_label(c, constraint.topology_key(), constraint.topology_key());
    warn_of_no_selector(c, constraint.label_selector());
  }
}

void warn_of_partial_bytes(Checker& c, Map<QuantityText> resources) {
  for (const auto entry : resources) {
    if ((entry.key != "memory" && entry.key != "ephemeral-storage") || !is_fractional(entry.value)) continue;
    c.warn(entry.value, "fractional-bytes"_rule,
           concat(quote(entry.value.text()),
                  " is not a whole number of bytes: 'm' means thousandths, so use M or Mi for megabytes"));
  }
}

void warn_of_hidden_variables(Checker& c, List<EnvVar> variables) {
  if (variables.size() < 2) return;
  StringSet names(c.arena());
  for (const EnvVar variable : variables) {
    if (names.insert(variable.name())) continue;
    // A value may build on the earlier one, as in PATH=$(PATH):/opt.
    const std::string reference = concat("$(", variable.name(), ')');
    const std::string_view value = variable.value();
    if (!variable.value_from().is_set() && value != reference && value.find(reference) != std::string_view::npos)
      continue;
    c.warn(variable, "env-repeated"_rule,
           concat("this hides an earlier ", quote(variable.name()), ": remove one of them"));
  }
}

// Sorted, the ports that might clash stand together, the least specific of them first.
void warn_of_overlaps(Checker& c, std::span<ContainerPort> ports) {
  const auto inside = [](ContainerPort port) {
    return std::make_tuple(port.container_port().value(), port.protocol().value());
  };
  const auto whole = [&](ContainerPort port) {
    return std::make_tuple(inside(port), port.host_port().value(), port.host_ip().value());
  };
  std::sort(ports.begin(), ports.end(), [&](ContainerPort a, ContainerPort b) {
    return std::make_tuple(whole(a), a.slot()) < std::make_tuple(whole(b), b.slot());
  });
  ContainerPort first;          // of those with this containerPort and protocol
  ContainerPort first_on_host;  // of those with this hostPort too
  ContainerPort last;
  for (const ContainerPort port : ports) {
    if (!last.is_set() || inside(port) != inside(last)) {
      first = first_on_host = last = port;
      continue;
    }
    const bool shares_host_port = port.host_port().value() == last.host_port().value();
    if (!shares_host_port) first_on_host = port;
    if (!first.host_port().is_set() ||
        (shares_host_port && (first_on_host.host_ip().empty() || whole(port) == whole(last)))) {
      c.warn(
          port, "port-overlap"_rule,
          concat("the pod lists port ", port.container_port().value(), " twice, and the two overlap: keep only one"));
    }
    last = port;
  }
}

void warn_of_ports(Checker& c, PodSpec spec) {
  size_t count = 0;
  for_each_container(spec, [&](Container container) { count += container.ports().size(); });
  if (count == 0) return;
  auto* const ports = c.arena().allocate<ContainerPort>(count);
  ContainerPort* next = ports;
  StringSet names(c.arena());
  for_each_container(spec, [&](Container container) {
    for (const ContainerPort port : container.ports()) {
      *next++ = port;
      if (!port.host_ip().empty() && !port.host_port().is_set()) {
        c.warn(port, "host-ip-without-port"_rule, "hostIP does nothing alone: add hostPort, or remove it");
      }
      if (!port.name().empty() && !names.insert(port.name())) {
        c.warn(
            port, "port-name-repeated"_rule,
            concat("an earlier port is named ", quote(port.name()), ", and services will use that one: rename this"));
      }
    }
  });
  if (count > 1) warn_of_overlaps(c, {ports, count});
}

void warn_of_hosts(Checker& c, PodSpec spec) {
  StringSet addresses(c.arena());
  for (const HostAlias alias : spec.host_aliases()) {
    if (!addresses.insert(alias.ip())) {
      c.warn(alias.ip(), "host-alias-repeated"_rule,
             concat("list all the hostnames of ", quote(alias.ip()), " in one item"));
    }
    warn_of_ip(c, alias.ip());
  }
  for (const String address : spec.dns_config().nameservers()) warn_of_ip(c, address);
}

void warn_of_pull_secrets(Checker& c, List<LocalObjectReference> secrets) {
  StringSet names(c.arena());
  for (const LocalObjectReference secret : secrets) {
    const String name = secret.name();
    if (!names.insert(name)) c.warn(name, "pull-secret-repeated"_rule, concat("list ", quote(name), " only once"));
    if (name.empty()) c.warn(name, "pull-secret-empty"_rule, "name a Secret, or remove this item");
  }
}

}  // namespace

void warn_of_spec(Checker& c, PodSpec spec) {
  warn_of_scheduling(c, spec);
  warn_of_volumes(c, spec.volumes());
  warn_of_hosts(c, spec);
  warn_of_pull_secrets(c, spec.image_pull_secrets());
  warn_of_partial_bytes(c, spec.overhead());
  for_each_container(spec, [&](Container container) {
    warn_of_partial_bytes(c, container.resources().limits());
    warn_of_partial_bytes(c, container.resources().requests());
    warn_of_hidden_variables(c, container.env());
  });
  warn_of_ports(c, spec);
  if (const Int seconds = spec.termination_grace_period_seconds(); seconds.value() < 0) {
    c.warn(seconds, "negative-grace-period"_rule, "a negative period is taken as 1 second: use 0 or more");
  }
}

}  // namespace kubelith::pod
