#include "core/decide/node_affinity.h"

#include <optional>

#include "core/base/names.h"
#include "core/base/text.h"

namespace kubelith {
namespace {

using namespace core::v1;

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

std::optional<MapEntry<String>> unmet_selector_entry(PodSpec spec, Node node) {
  for (const auto entry : spec.node_selector()) {
    const String label = node.metadata().labels()[entry.key];
    if (!label.is_set() || label != entry.value) return entry;
  }
  return std::nullopt;
}

}  // namespace

bool matches_node(NodeSelector selector, Node node) {
  for (const NodeSelectorTerm term : selector.node_selector_terms()) {
    if (matches_term(term, node)) return true;
  }
  return false;
}

bool names_other_nodes(NodeSelector selector, Node node) {
  for (const NodeSelectorTerm term : selector.node_selector_terms()) {
    bool excludes = false;
    for (const auto field : term.match_fields())
      excludes |= field.operator_() == "In" && !contains(field.values(), node.metadata().name());
    if (!excludes) return false;
  }
  return selector.is_set();
}

bool has_wanted_labels(PodSpec spec, Node node) {
  const NodeSelector required = required_affinity(spec);
  return !unmet_selector_entry(spec, node) && (!required.is_set() || matches_node(required, node));
}

std::string describe_unwanted(PodSpec spec, Node node) {
  if (const auto entry = unmet_selector_entry(spec, node))
    return concat("nodeSelector wants ", entry->key, '=', entry->value, label_on(node, entry->key));
  const auto terms = required_affinity(spec).node_selector_terms();
  return concat(
      terms.size() > 1 ? "no term of the required node affinity matches; the first " : "the required node affinity ",
      first_miss(terms[0], node));
}

}  // namespace kubelith
