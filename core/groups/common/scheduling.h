// Tolerations and node selectors, which pods share with volumes, runtime classes and devices.
#pragma once

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"

namespace kubelith {

// What the server lets pass in a toleration, because of a gate or because the previous object had it.
struct TolerationLeniency {
  bool comparison_operators = false;  // Lt and Gt
};
void check_tolerations(Checker& c, List<core::v1::Toleration> tolerations, TolerationLeniency leniency = {});
// With `origin`, findings are named as fields under it.
void check_toleration(Checker& c, core::v1::Toleration toleration, bool comparisons, const Path* origin = nullptr);
bool has_comparison_operators(List<core::v1::Toleration> tolerations);

// What the server lets pass in a node selector, mostly because the previous object had it.
struct NodeSelectorLeniency {
  bool invalid_values = false;  // values of matchExpressions that no label could have
};
// Passes over an unset selector.
void check_node_selector(Checker& c, core::v1::NodeSelector selector, NodeSelectorLeniency leniency = {});
void check_node_selector_term(Checker& c, core::v1::NodeSelectorTerm term, NodeSelectorLeniency leniency = {});
// One of matchExpressions.
void check_node_selector_requirement(Checker& c, core::v1::NodeSelectorRequirement requirement,
                                     NodeSelectorLeniency leniency = {});
bool has_invalid_values(core::v1::NodeSelector selector);

// Warns if `key` is a node label that has a successor, such as beta.kubernetes.io/os.
void warn_of_node_label(Checker& c, const Path& at, std::string_view key);
// The same for each key of matchExpressions, and of values that no label could have if `check_values`.
void warn_of_node_selector_term(Checker& c, core::v1::NodeSelectorTerm term, bool check_values = false);

// The name of whoever asks for an eviction, or responds to one.
void check_eviction_party(Checker& c, String name);

}  // namespace kubelith
