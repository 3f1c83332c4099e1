// Affinity and topology spread: where a pod goes, given the nodes' labels and the other pods'.
// Answers to the rules of pods in pkg/apis/core/validation.
#include <vector>

#include "core/groups/common/scheduling.h"
#include "core/groups/pod/spec.h"
#include "core/rules/metadata.h"

namespace kubelith::pod {
namespace {

using meta::v1::LabelSelector;
using meta::v1::LabelSelectorRequirement;

void require_selector(Checker& c, List<String> keys, LabelSelector selector) {
  if (!keys.empty() && !selector.is_set()) {
    c.forbidden(keys, "label-keys-need-selector"_rule, "these keys add to labelSelector: set it too, if only to {}");
  }
}

void check_label_keys(Checker& c, List<String> keys, LabelSelector selector) {
  require_selector(c, keys, selector);
  if (!selector.is_set()) return;
  for (const String key : keys) c.format(key, kQualifiedName, Unset::IsChecked);
}

void report_key_in_selector(Checker& c, const Path& at, std::string_view key) {
  c.invalid(at, "label-key-in-selector"_rule,
            concat(quote(key), " is in both matchLabelKeys and labelSelector: remove it from one"));
}

// In a pod, each key is by now in the selector once, so only a second use of it is the user's.
void check_merged_keys(Checker& c, List<String> keys, LabelSelector selector) {
  if (keys.empty()) return;
  check_label_keys(c, keys, selector);
  StringSet used(c.arena());
  StringSet used_twice(c.arena());
  for (const LabelSelectorRequirement requirement : selector.match_expressions()) {
    const std::string_view key = requirement.key();
    if (!used.insert(key) || selector.match_labels().contains(key)) used_twice.insert(key);
  }
  // The server blames the last of equal keys, as if it were an item of the term itself.
  StringSet reported(c.arena());
  for (size_t i = keys.size(); i-- > 0;) {
    if (!used_twice.contains(keys[i]) || !reported.insert(keys[i])) continue;
    report_key_in_selector(c, Path(keys[i]).up(2).index(i), keys[i]);
  }
}

void check_term(Checker& c, PodAffinityTerm term, const Leniency& leniency) {
  check_selector(c, term.label_selector(), {.invalid_values = leniency.pod_affinity_values});
  check_selector(c, term.namespace_selector(), {.invalid_values = leniency.pod_affinity_values});
  for (const String name : term.namespaces()) {
    if (is_dns1123_label(name)) continue;
    Rename(c, name, Path(name).up(2).child("namespace"))->format(name, kDnsLabel, Unset::IsChecked);
  }
  check_merged_keys(c, term.match_label_keys(), term.label_selector());
  check_label_keys(c, term.mismatch_label_keys(), term.label_selector());
  StringSet mismatched(c.arena());
  for (const String key : term.mismatch_label_keys()) mismatched.insert(key);
  for (const String key : term.match_label_keys()) {
    if (!mismatched.contains(key)) continue;
    c.invalid(key, "label-key-both-ways"_rule, concat(quote(key), " is also in mismatchLabelKeys: remove it from one"));
  }
  c.required(term.topology_key());
  c.format(term.topology_key(), kQualifiedName, Unset::IsChecked);
}

template <class Term>
void check_weights(Checker& c, List<Term> terms) {
  for (const Term term : terms) c.in_range(term.weight(), 1, 100, Unset::IsChecked);
}

// The server blames every constraint but the last of those with one topologyKey and whenUnsatisfiable.
void check_spread_is_distinct(Checker& c, List<TopologySpreadConstraint> constraints) {
  StringSet later(c.arena());
  for (size_t i = constraints.size(); i-- > 0;) {
    const std::string_view key = constraints[i].topology_key();
    if (later.insert(c.arena().copy(concat(key.size(), ':', key, constraints[i].when_unsatisfiable())))) continue;
    c.duplicate(Path(constraints[i]).child("{topologyKey, whenUnsatisfiable}"), "spread-repeated"_rule,
                "a later constraint has the same topologyKey and whenUnsatisfiable: keep only one of them");
  }
}

// Adds `key OPERATOR (the pod's value)` to the selector for each key that is one of the pod's labels.
void merge_keys(Editor& e, LabelSelector selector, List<String> keys, std::string_view op, Map<String> labels) {
  if (keys.empty() || !selector.is_set()) return;
  const auto present = selector.match_expressions().raw().items();
  std::vector<Value> requirements(present.begin(), present.end());
  for (const String key : keys) {
    if (!labels.contains(key)) continue;
    const auto requirement = e.scratch<LabelSelectorRequirement>(e.zero_record(LabelSelectorRequirement::kType));
    e.set_text(requirement.key(), key);
    e.set_text(requirement.operator_(), op);
    e.append(requirement.values(), Value::string(e.arena(), labels[key]));
    requirements.push_back(requirement.raw());
  }
  if (requirements.size() > present.size()) e.put(selector.match_expressions(), Value::list(e.arena(), requirements));
}

}  // namespace

void check_affinity(Checker& c, Affinity affinity, const Leniency& leniency) {
  if (!affinity.is_set()) return;
  const NodeAffinity nodes = affinity.node_affinity();
  check_node_selector(c, nodes.required_during_scheduling_ignored_during_execution(),
                      {.invalid_values = leniency.node_affinity_values});
  for (const PreferredSchedulingTerm term : nodes.preferred_during_scheduling_ignored_during_execution()) {
    check_node_selector_term(c, term.preference(), {.invalid_values = true});
  }
  check_weights(c, nodes.preferred_during_scheduling_ignored_during_execution());
  check_weights(c, affinity.pod_affinity().preferred_during_scheduling_ignored_during_execution());
  check_weights(c, affinity.pod_anti_affinity().preferred_during_scheduling_ignored_during_execution());
  for_each_affinity_term(affinity, [&](PodAffinityTerm term) { check_term(c, term, leniency); });
}

void check_spread_keys(Checker& c, TopologySpreadConstraint constraint, bool as_merged) {
  const List<String> keys = constraint.match_label_keys();
  const LabelSelector selector = constraint.label_selector();
  if (as_merged || keys.empty()) return check_merged_keys(c, keys, selector);
  require_selector(c, keys, selector);
  StringSet used(c.arena());
  for (const LabelSelectorRequirement requirement : selector.match_expressions()) used.insert(requirement.key());
  for (const String key : keys) {
    c.format(key, kQualifiedName, Unset::IsChecked);
    if (used.contains(key) || selector.match_labels().contains(key)) report_key_in_selector(c, key, key);
  }
}

void check_spread_constraints(Checker& c, List<TopologySpreadConstraint> constraints, const Leniency& leniency) {
  for (const TopologySpreadConstraint constraint : constraints) {
    c.at_least(constraint.max_skew(), 1, Unset::IsChecked);
    c.required(constraint.topology_key());
    c.one_of(constraint.when_unsatisfiable(), {"DoNotSchedule", "ScheduleAnyway"}, Unset::IsChecked);
    if (c.at_least(constraint.min_domains(), 1) && constraint.min_domains().is_set() &&
        constraint.when_unsatisfiable() != "DoNotSchedule") {
      c.invalid(constraint.min_domains(), "spread-min-domains"_rule,
                "remove this, or set whenUnsatisfiable to DoNotSchedule");
    }
    c.one_of(constraint.node_affinity_policy(), {"Honor", "Ignore"});
    c.one_of(constraint.node_taints_policy(), {"Honor", "Ignore"});
    check_spread_keys(c, constraint, leniency.spread_keys_as_merged);
    if (!leniency.spread_selectors) check_selector(c, constraint.label_selector());
  }
  if (constraints.size() > 1) check_spread_is_distinct(c, constraints);
}

void merge_label_keys(Editor& e, PodSpec spec, Map<String> labels) {
  for_each_affinity_term(spec.affinity(), [&](PodAffinityTerm term) {
    merge_keys(e, term.label_selector(), term.match_label_keys(), "In", labels);
    merge_keys(e, term.label_selector(), term.mismatch_label_keys(), "NotIn", labels);
  });
  for (const TopologySpreadConstraint constraint : spec.topology_spread_constraints()) {
    if (!e.enabled(Gate::MatchLabelKeysInPodTopologySpreadSelectorMerge)) return;
    merge_keys(e, constraint.label_selector(), constraint.match_label_keys(), "In", labels);
  }
}

}  // namespace kubelith::pod
