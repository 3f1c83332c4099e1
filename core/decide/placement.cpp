#include "core/decide/placement.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "core/base/names.h"
#include "core/decide/answer.h"

namespace kubelith {
namespace {

using namespace core::v1;

constexpr std::string_view kCordonKey = "node.kubernetes.io/unschedulable";
constexpr std::string_view kNotChecked[] = {"resources",       "host ports", "volumes",          "pod affinity",
                                            "topology spread", "devices",    "scheduling gates", "what admission adds"};

struct TaintText {
  std::string_view key;
  std::string_view value;
  std::string_view effect;
  std::string spelt() const { return concat(key, value.empty() ? "" : "=", value, ':', effect); }
};

struct TolerationText {
  std::string_view key;
  std::string_view operation;
  std::string_view value;
  std::string_view effect;
  std::optional<int64_t> seconds;
};

// What the DaemonSet controller adds to each of its pods.
constexpr TolerationText kDaemonTolerations[] = {
    {"node.kubernetes.io/not-ready", "Exists", "", "NoExecute"},
    {"node.kubernetes.io/unreachable", "Exists", "", "NoExecute"},
    {"node.kubernetes.io/disk-pressure", "Exists", "", "NoSchedule"},
    {"node.kubernetes.io/memory-pressure", "Exists", "", "NoSchedule"},
    {"node.kubernetes.io/pid-pressure", "Exists", "", "NoSchedule"},
    {kCordonKey, "Exists", "", "NoSchedule"},
};
constexpr TolerationText kHostNetworkDaemonToleration{"node.kubernetes.io/network-unavailable", "Exists", "",
                                                      "NoSchedule"};

std::optional<int64_t> canonical_integer(std::string_view text) {
  const std::optional<int64_t> number = parse_int64(text);
  return number && concat(*number) == text ? number : std::nullopt;
}

bool contains(List<String> values, std::string_view wanted) {
  for (const String value : values) {
    if (value == wanted) return true;
  }
  return false;
}

bool matches_label(NodeSelectorRequirement requirement, Map<String> labels) {
  for (const String value : requirement.values()) {
    if (!is_label_value(value)) return false;
  }
  const String operation = requirement.operator_();
  const String label = labels[requirement.key()];
  if (operation == "In" || operation == "NotIn")
    return (label.is_set() && contains(requirement.values(), label)) == (operation == "In");
  if (operation == "Exists" || operation == "DoesNotExist") return label.is_set() == (operation == "Exists");
  const auto has = parse_int64(label);
  const auto bound = parse_int64(requirement.values()[0]);
  return has && bound && (operation == "Gt" ? *has > *bound : *has < *bound);
}

// The one field that can be matched is the name.
bool matches_name(NodeSelectorRequirement requirement, Node node) {
  return contains(requirement.values(), node.metadata().name()) == (requirement.operator_() == "In");
}

bool matches_term(NodeSelectorTerm term, Node node) {
  for (const auto requirement : term.match_expressions()) {
    if (!matches_label(requirement, node.metadata().labels())) return false;
  }
  for (const auto requirement : term.match_fields()) {
    if (!matches_name(requirement, node)) return false;
  }
  return !term.match_expressions().empty() || !term.match_fields().empty();
}

std::string spelt(NodeSelectorRequirement requirement) {
  std::vector<std::string_view> values;
  for (const String value : requirement.values()) values.push_back(value);
  return concat(requirement.key(), ' ', requirement.operator_(),
                values.empty() ? "" : concat(" [", join(values, ", "), ']'));
}

std::string label_on(Node node, std::string_view key) {
  const String label = node.metadata().labels()[key];
  return concat(", and the node has ", label.is_set() ? quote(label) : "no such label");
}

// Of a term that does not match.
std::string first_miss(NodeSelectorTerm term, Node node) {
  for (const auto requirement : term.match_expressions()) {
    if (!matches_label(requirement, node.metadata().labels()))
      return concat("wants ", spelt(requirement), label_on(node, requirement.key()));
  }
  for (const auto requirement : term.match_fields()) {
    if (!matches_name(requirement, node)) return concat("wants ", spelt(requirement));
  }
  return "is empty, and so matches no node";
}

// When every term names its nodes, the scheduler looks at no others.
bool names_other_nodes(NodeSelector selector, Node node) {
  for (const NodeSelectorTerm term : selector.node_selector_terms()) {
    bool excludes = false;
    for (const auto field : term.match_fields())
      excludes |= field.operator_() == "In" && !contains(field.values(), node.metadata().name());
    if (!excludes) return false;
  }
  return selector.is_set();
}

struct Refusal {
  std::string_view reason;  // empty if the pod fits
  std::string message;
};

class Candidate {
 public:
  Candidate(const Cluster::Member& member, PodSpec spec, bool compares)
      : spec_(spec),
        compares_(compares),
        is_placed_(member.kind == "Pod" && !member.value->get("status").get("phase").is_absent()) {
    if (member.kind == "DaemonSet") {
      tolerations_.assign(std::begin(kDaemonTolerations), std::end(kDaemonTolerations));
      if (spec.host_network().value()) tolerations_.push_back(kHostNetworkDaemonToleration);
    }
    for (const Toleration toleration : spec.tolerations()) {
      const Int seconds = toleration.toleration_seconds();
      tolerations_.push_back({toleration.key(), toleration.operator_(), toleration.value(), toleration.effect(),
                              seconds.is_set() ? std::optional(seconds.value()) : std::nullopt});
    }
  }

  // In the scheduler's order.
  Refusal refusal(Node node) const {
    const NodeSelector required =
        spec_.affinity().node_affinity().required_during_scheduling_ignored_during_execution();
    if (names_other_nodes(required, node)) return {"affinity", "the required node affinity names other nodes"};
    if (node.spec().unschedulable().value() && toleration_of({kCordonKey, "", "NoSchedule"}) == nullptr)
      return {"unschedulable", "the node is cordoned"};
    if (!is_placed_ && spec_.node_name().is_set() && spec_.node_name() != node.metadata().name()) {
      return {"node_name", concat("nodeName is ", quote(spec_.node_name()))};
    }
    for (const Taint taint : node.spec().taints()) {
      const TaintText text{taint.key(), taint.value(), taint.effect()};
      if (text.effect != "PreferNoSchedule" && toleration_of(text) == nullptr)
        return {"taint", concat("nothing tolerates the taint ", text.spelt(), near_miss(text))};
    }
    for (const auto [key, wanted] : spec_.node_selector()) {
      const String label = node.metadata().labels()[key];
      if (label.is_set() && label == wanted) continue;
      return {"affinity", concat("nodeSelector wants ", key, '=', wanted, label_on(node, key))};
    }
    if (!required.is_set() || matches_node(required, node)) return {};
    const auto terms = required.node_selector_terms();
    return {"affinity", concat(terms.size() > 1 ? "no term of the required node affinity matches; the first "
                                                : "the required node affinity ",
                               first_miss(terms[0], node))};
  }

  // Null if the pod, were it running there, could stay.
  Value eviction(const Answer& answer, Node node) const {
    std::optional<int64_t> soonest;
    std::string cause;
    for (const Taint taint : node.spec().taints()) {
      if (taint.effect() != "NoExecute") continue;
      const TaintText text{taint.key(), taint.value(), taint.effect()};
      const TolerationText* toleration = toleration_of(text);
      const std::optional<int64_t> seconds = toleration != nullptr ? toleration->seconds : 0;
      if (!seconds || (soonest && *soonest <= *seconds)) continue;
      soonest = std::max<int64_t>(*seconds, 0);
      cause = text.spelt();
    }
    return soonest ? answer.object({{"taint", answer.text(cause)}, {"afterSeconds", answer.number(*soonest)}})
                   : Value::null();
  }

 private:
  bool tolerates_value(const TolerationText& toleration, std::string_view value) const {
    if (toleration.operation == "Exists") return true;
    if (toleration.operation != "Lt" && toleration.operation != "Gt") return toleration.value == value;
    const auto has = canonical_integer(value);
    const auto bound = canonical_integer(toleration.value);
    return compares_ && has && bound && (toleration.operation == "Gt" ? *has > *bound : *has < *bound);
  }

  // The first that matches, whose tolerationSeconds is the one that counts.
  const TolerationText* toleration_of(const TaintText& taint) const {
    const auto found = std::find_if(tolerations_.begin(), tolerations_.end(), [&](const TolerationText& toleration) {
      return (toleration.effect.empty() || toleration.effect == taint.effect) &&
             (toleration.key.empty() || toleration.key == taint.key) && tolerates_value(toleration, taint.value);
    });
    return found != tolerations_.end() ? &*found : nullptr;
  }

  std::string near_miss(const TaintText& taint) const {
    for (const TolerationText& toleration : tolerations_) {
      if (toleration.key != taint.key) continue;
      if (tolerates_value(toleration, taint.value))
        return concat("; the toleration of that key is for ", toleration.effect);
      const char* sort = toleration.operation == "Gt"   ? "integers above "
                         : toleration.operation == "Lt" ? "integers below "
                                                        : "the value ";
      return concat("; the toleration of that key is for ", sort, quote(toleration.value));
    }
    return {};
  }

  PodSpec spec_;
  bool compares_;
  bool is_placed_;  // then nodeName is the scheduler's earlier choice, and no wish of the pod's
  std::vector<TolerationText> tolerations_;
};

const Value* field_of(const Value* record, std::string_view name) {
  const int position = record != nullptr ? schema::type(record->type()).find_field(name) : -1;
  return position >= 0 ? record->first_field() + position : nullptr;
}

}  // namespace

PodSource pod_source(const Cluster::Member& member) {
  if (const Pod pod(member.value); member.value->type() == Pod::kType)
    return {pod.metadata(), pod.metadata().labels(), pod.spec()};
  const Value* spec = field_of(member.value, "spec");
  // A PodTemplate, a CronJob, and any other workload.
  for (const Value* holder : {member.value, field_of(field_of(spec, "jobTemplate"), "spec"), spec}) {
    const Value* slot = field_of(holder, "template");
    if (slot == nullptr || slot->type() != PodTemplateSpec::kType) continue;
    const PodTemplateSpec pod_template(slot);
    return {meta::v1::ObjectMeta(field_of(member.value, "metadata")), pod_template.metadata().labels(),
            pod_template.spec()};
  }
  return {};
}

bool matches_node(NodeSelector selector, Node node) {
  for (const NodeSelectorTerm term : selector.node_selector_terms()) {
    if (matches_term(term, node)) return true;
  }
  return false;
}

Value place(Arena& arena, const Cluster& cluster) {
  const std::vector<Node> nodes = cluster.all<Node>();
  if (nodes.empty())
    throw std::invalid_argument("there is no Node to place pods on; add the output of `kubectl get nodes -o yaml`");
  const Answer answer(arena);
  std::vector<Value> placements;
  for (const Cluster::Member& member : cluster.members()) {
    const PodSource source = pod_source(member);
    if (!source.spec.is_set()) continue;
    const Candidate candidate(member, source.spec, cluster.gates().enabled(Gate::TaintTolerationComparisonOperators));
    const Value name = answer.text(full_name(source.owner));
    for (const Node node : nodes) {
      const Refusal refusal = candidate.refusal(node);
      placements.push_back(answer.object({{"pod", name},
                                          {"kind", Value::string(arena, member.kind)},
                                          {"node", answer.text(full_name(node.metadata()))},
                                          {"schedulable", Value::boolean(refusal.reason.empty())},
                                          {"reason", answer.text_or_null(refusal.reason)},
                                          {"message", answer.text_or_null(refusal.message)},
                                          {"eviction", candidate.eviction(answer, node)}}));
    }
  }
  if (placements.empty()) throw std::invalid_argument("there is no Pod or workload to place");
  std::vector<Value> not_checked;
  for (const std::string_view check : kNotChecked) not_checked.push_back(answer.text(check));
  return answer.object({{"placements", answer.list(placements)}, {"notChecked", answer.list(not_checked)}});
}

}  // namespace kubelith
