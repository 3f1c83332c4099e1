// The little that may change in the spec of a pod that exists.
// Answers to the rules of pods in pkg/apis/core/validation.
#include <algorithm>
#include <optional>
#include <vector>

#include "core/groups/pod/spec.h"

namespace kubelith::pod {
namespace {

// The first field of the record `now` that is not as in `before`, passing over `free` ones.
std::optional<View> changed_field(View now, View before, const std::vector<View>& free) {
  const auto fields = schema::type(now.raw().type()).fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const Value* slot = now.raw().first_field() + i;
    const bool is_free = std::any_of(free.begin(), free.end(), [&](View field) { return field.slot() == slot; });
    if (is_free) continue;
    const Value old = before.raw().first_field()[i];
    const bool comes_or_goes = fields[i].is(schema::Field::kPointer) && slot->is_absent() != old.is_absent();
    if (comes_or_goes || !same(*slot, old, fields[i].type)) return View(slot);
  }
  return std::nullopt;
}

std::optional<View> changed_beside_images(List<Container> containers, List<Container> previous) {
  for (size_t i = 0; i < containers.size(); ++i) {
    if (const auto field = changed_field(containers[i], previous[i], {containers[i].image()})) return field;
  }
  return std::nullopt;
}

bool check_same_count(Checker& c, List<Container> containers, List<Container> previous) {
  if (containers.size() == previous.size()) return true;
  c.forbidden(containers, "pod-containers-fixed"_rule, "a pod cannot gain or lose containers: replace the pod");
  return false;
}

// Returns whether the server goes on to look for other changes.
bool check_deadline(Checker& c, Int deadline, Int previous) {
  if (deadline.value() < 0 || deadline.value() > INT32_MAX) return false;
  if (previous.is_set() && (!deadline.is_set() || deadline.value() > previous.value())) {
    c.invalid(deadline, "pod-deadline-shrinks"_rule,
              concat("a deadline can only be shortened: use ", previous.value(), " or less"));
    return !deadline.is_set();
  }
  return true;
}

std::string identity_of(Toleration toleration) {
  std::string text;
  for (const String part : {toleration.key(), toleration.operator_(), toleration.value(), toleration.effect()}) {
    text += concat(part.size(), ':', part);
  }
  return text;
}

void check_tolerations_kept(Checker& c, List<Toleration> tolerations, List<Toleration> previous) {
  StringSet kept(c.arena());
  for (const Toleration toleration : tolerations) kept.insert(c.arena().copy(identity_of(toleration)));
  if (any_item(previous, [&](Toleration toleration) { return !kept.contains(identity_of(toleration)); })) {
    c.forbidden(tolerations, "pod-tolerations-grow"_rule,
                "a pod keeps its tolerations: you can only add more, or change tolerationSeconds");
  }
}

void check_no_new_gates(Checker& c, List<PodSchedulingGate> gates, List<PodSchedulingGate> previous) {
  StringSet known(c.arena());
  for (const PodSchedulingGate gate : previous) known.insert(gate.name());
  for (size_t i = gates.size(); i-- > 0;) {
    if (!known.insert(gates[i].name())) continue;
    c.forbidden(gates[i].name(), "pod-gates-shrink"_rule,
                "a gate can be set only when the pod is created: remove this one");
  }
}

bool starts_with(List<NodeSelectorRequirement> requirements, List<NodeSelectorRequirement> previous) {
  for (size_t i = 0; i < previous.size(); ++i) {
    if (i == requirements.size() || !same(requirements[i], previous[i])) return false;
  }
  return true;
}

bool is_empty(NodeSelectorTerm term) { return term.match_expressions().empty() && term.match_fields().empty(); }

// A gated pod's choice of nodes may get narrower.
void check_nodes_narrow(Checker& c, PodSpec spec, PodSpec previous) {
  for (const auto entry : previous.node_selector()) {
    if (spec.node_selector().contains(entry.key) && spec.node_selector()[entry.key] == entry.value) continue;
    c.invalid(spec.node_selector(), "gated-pod-narrows"_rule,
              concat("you can only add labels: keep ", quote(entry.key), " as it was"));
    break;
  }
  const auto terms_of = [](PodSpec of) {
    return of.affinity().node_affinity().required_during_scheduling_ignored_during_execution().node_selector_terms();
  };
  const List<NodeSelectorTerm> terms = terms_of(spec);
  const List<NodeSelectorTerm> before = terms_of(previous);
  if (!before.empty() && terms.size() != before.size()) {
    const Path at = terms.is_set()
                        ? Path(terms)
                        : Path(spec.affinity())
                              .child("nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
    c.invalid(at, "gated-pod-narrows"_rule, "terms cannot be added or removed: add requirements to those there are");
    return;
  }
  for (size_t i = 0; i < before.size(); ++i) {
    // An empty term matches no node, so adding to it would widen the choice.
    if (is_empty(before[i]) ? is_empty(terms[i])
                            : starts_with(terms[i].match_expressions(), before[i].match_expressions()) &&
                                  starts_with(terms[i].match_fields(), before[i].match_fields())) {
      continue;
    }
    c.invalid(terms[i], "gated-pod-narrows"_rule, "you can only add requirements, at the end of a term that has some");
  }
}

bool only_node_affinity_differs(Affinity affinity, Affinity previous) {
  return !same(affinity.node_affinity(), previous.node_affinity()) &&
         same(affinity.pod_affinity(), previous.pod_affinity()) &&
         same(affinity.pod_anti_affinity(), previous.pod_anti_affinity());
}

}  // namespace

void check_spec_changes(Checker& c, PodSpec spec, PodSpec previous) {
  if (!check_same_count(c, spec.containers(), previous.containers()) ||
      !check_same_count(c, spec.init_containers(), previous.init_containers()) ||
      !check_deadline(c, spec.active_deadline_seconds(), previous.active_deadline_seconds())) {
    return;
  }
  check_tolerations_kept(c, spec.tolerations(), previous.tolerations());
  check_no_new_gates(c, spec.scheduling_gates(), previous.scheduling_gates());

  std::vector<View> free = {spec.containers(), spec.init_containers(), spec.active_deadline_seconds(),
                            spec.tolerations(), spec.scheduling_gates()};
  if (!previous.scheduling_gates().empty()) {
    check_nodes_narrow(c, spec, previous);
    free.push_back(spec.node_selector());
    if (only_node_affinity_differs(spec.affinity(), previous.affinity())) free.push_back(spec.affinity());
  }
  auto changed = changed_beside_images(spec.containers(), previous.containers());
  if (!changed) changed = changed_beside_images(spec.init_containers(), previous.init_containers());
  if (!changed) changed = changed_field(spec, previous, free);
  if (!changed) return;
  c.forbidden(Path(*changed).as("spec"), "pod-spec-immutable"_rule,
              concat(c.field(*changed),
                     " cannot change once the pod exists: replace the pod. Images, "
                     "activeDeadlineSeconds, tolerations and schedulingGates can"));
}

}  // namespace kubelith::pod
