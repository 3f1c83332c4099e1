// Answers to the rules of tolerations and node selectors in pkg/apis/core/validation.
#include "core/groups/common/scheduling.h"

#include "core/rules/formats.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using namespace core::v1;

bool is_comparison(std::string_view op) { return op == "Lt" || op == "Gt"; }

// No sign but a minus, no leading zero, and within 64 bits.
bool is_plain_integer(std::string_view text) {
  std::string_view digits = text;
  take_char(digits, '-');
  return text == "0" || (!digits.empty() && digits[0] >= '1' && digits[0] <= '9' && parse_int64(text));
}

void check_field_requirement(Checker& c, NodeSelectorRequirement requirement) {
  if (requirement.operator_() != "In" && requirement.operator_() != "NotIn") {
    c.invalid(requirement.operator_(), "node-selector-operator"_rule, "use In or NotIn in matchFields");
  } else if (requirement.values().size() != 1) {
    c.missing(requirement.values(), "node-selector-values"_rule, "give exactly one value in matchFields");
  }
  if (requirement.key() != "metadata.name") {
    c.invalid(requirement.key(), "node-selector-field"_rule,
              "metadata.name is the only field that selects a node: use matchExpressions for labels");
    return;
  }
  for (const String value : requirement.values()) c.format(value, kDnsSubdomain, Unset::IsChecked);
}

}  // namespace

void check_toleration(Checker& c, Toleration toleration, bool comparisons, const Path* origin) {
  const auto at = [&](View field, std::string_view name) {
    return origin != nullptr ? origin->child(name) : Path(field);
  };
  const String key = toleration.key();
  const String op = toleration.operator_();
  const String value = toleration.value();
  const String effect = toleration.effect();
  if (!key.empty() && !is_qualified_name(key)) {
    c.invalid(at(key, "key"), kQualifiedName.rule, concat(quote(key), " is not ", kQualifiedName.description));
  } else if (key.empty() && op != "Exists") {
    c.invalid(at(op, "operator"), "toleration-no-key"_rule,
              "set a key, or set operator to Exists to tolerate every taint");
  }

  // The server blames the operator for a value that does not suit it.
  if (op == "Exists") {
    if (!value.empty())
      c.invalid(at(op, "operator"), "toleration-value"_rule, "Exists takes no value: remove it, or use Equal");
  } else if (op.empty() || op == "Equal") {
    if (!is_label_value(value)) {
      c.invalid(at(op, "operator"), kLabelValue.rule,
                concat("the value ", quote(value), " is not ", kLabelValue.description));
    }
  } else if (!is_comparison(op)) {
    c.not_supported(at(op, "operator"), "toleration-operator"_rule,
                    concat(quote(op), " is no operator: use Equal or Exists"));
  } else if (!comparisons) {
    c.not_supported(
        at(op, "operator"), "toleration-operator"_rule,
        "only a pod can use Lt and Gt, with the feature gate TaintTolerationComparisonOperators: use Equal or Exists");
  } else if (!is_plain_integer(value)) {
    c.invalid(at(value, "value"), "toleration-value"_rule,
              concat(quote(value), " cannot be compared: use a 64-bit whole number with no '+' or leading zero"));
  }

  if (effect == "NoExecute") return;
  if (toleration.toleration_seconds().is_set()) {
    c.invalid(at(effect, "effect"), "toleration-seconds"_rule, "set effect to NoExecute, or remove tolerationSeconds");
  }
  if (!effect.empty() && effect != "NoSchedule" && effect != "PreferNoSchedule") {
    c.not_supported(at(effect, "effect"), "toleration-effect"_rule,
                    concat(quote(effect), " is no effect: use NoSchedule, PreferNoSchedule or NoExecute"));
  }
}

void check_tolerations(Checker& c, List<Toleration> tolerations, TolerationLeniency leniency) {
  for (const Toleration toleration : tolerations) check_toleration(c, toleration, leniency.comparison_operators);
}

bool has_comparison_operators(List<Toleration> tolerations) {
  for (const Toleration toleration : tolerations) {
    if (is_comparison(toleration.operator_())) return true;
  }
  return false;
}

void check_node_selector_requirement(Checker& c, NodeSelectorRequirement requirement, NodeSelectorLeniency leniency) {
  const String op = requirement.operator_();
  const List<String> values = requirement.values();
  if (op == "In" || op == "NotIn") {
    if (values.empty()) c.missing(values, "node-selector-values"_rule, concat(op, " needs at least one value"));
  } else if (op == "Exists" || op == "DoesNotExist") {
    if (!values.empty()) c.forbidden(values, "node-selector-values"_rule, concat(op, " takes no values: remove them"));
  } else if (is_comparison(op)) {
    if (values.size() != 1) c.missing(values, "node-selector-values"_rule, concat(op, " needs exactly one value"));
  } else {
    c.invalid(op, "node-selector-operator"_rule,
              concat(quote(op), " is no operator: use In, NotIn, Exists, DoesNotExist, Gt or Lt"));
  }
  c.format(requirement.key(), kQualifiedName, Unset::IsChecked);
  if (leniency.invalid_values || c.before(Change::NodeSelectorValuesChecked)) return;
  for (const String value : values) c.format(value, kLabelValue);
}

void check_node_selector_term(Checker& c, NodeSelectorTerm term, NodeSelectorLeniency leniency) {
  for (const auto requirement : term.match_expressions()) check_node_selector_requirement(c, requirement, leniency);
  for (const auto requirement : term.match_fields()) check_field_requirement(c, requirement);
}

void check_node_selector(Checker& c, NodeSelector selector, NodeSelectorLeniency leniency) {
  if (!selector.is_set() || !c.required(selector.node_selector_terms())) return;
  for (const NodeSelectorTerm term : selector.node_selector_terms()) check_node_selector_term(c, term, leniency);
}

bool has_invalid_values(NodeSelector selector) {
  for (const NodeSelectorTerm term : selector.node_selector_terms()) {
    for (const NodeSelectorRequirement requirement : term.match_expressions()) {
      for (const String value : requirement.values()) {
        if (!is_label_value(value)) return true;
      }
    }
  }
  return false;
}

void warn_of_node_label(Checker& c, const Path& at, std::string_view key) {
  constexpr struct {
    std::string_view old_key, new_key;
  } kSuccessors[] = {
      {"beta.kubernetes.io/arch", "kubernetes.io/arch"},
      {"beta.kubernetes.io/os", "kubernetes.io/os"},
      {"beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"},
      {"failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"},
      {"failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"},
      {"node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"},
  };
  for (const auto& label : kSuccessors) {
    if (label.old_key != key) continue;
    c.warn(at, "deprecated-node-label"_rule, concat("the node label ", key, " is deprecated: use ", label.new_key));
  }
}

void warn_of_node_selector_term(Checker& c, NodeSelectorTerm term, bool check_values) {
  for (const NodeSelectorRequirement requirement : term.match_expressions()) {
    warn_of_node_label(c, requirement.key(), requirement.key());
    if (!check_values || c.before(Change::NodeSelectorValuesChecked)) continue;
    for (const String value : requirement.values()) {
      if (is_label_value(value)) continue;
      c.warn(value, kLabelValue.rule, concat(quote(value), " is not ", kLabelValue.description));
    }
  }
}

void check_eviction_party(Checker& c, String name) {
  if (!c.required(name) || !c.format(name, kQualifiedName)) return;
  const size_t slash = name.value().find('/');
  const std::string_view domain = name.value().substr(0, slash);
  if (slash == std::string_view::npos || domain == "k8s.io" || domain == "kubernetes.io" ||
      domain.ends_with(".k8s.io") || domain.ends_with(".kubernetes.io")) {
    c.invalid(name, "eviction-party-name"_rule, "start the name with a domain of your own, as in example.com/drainer");
  }
}

}  // namespace kubelith
