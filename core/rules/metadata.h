// Rules for the types of meta/v1, which every group uses.
#pragma once

#include "core/gen/meta_v1.h"
#include "core/rules/checker.h"
#include "core/rules/formats.h"

namespace kubelith {

enum class Scope : uint8_t { Cluster, Namespaced };

// The metadata of a whole object, whose name has the form `name`. Most kinds' rules call this on create, and many on
// update too. The pipeline also calls it, with kPathSegment: on a create that is otherwise valid, and on every update.
// A finding that is made twice is reported once.
void check_metadata(Checker& c, meta::v1::ObjectMeta metadata, Scope scope, const Format& name = kDnsSubdomain);
// What may not change. The pipeline calls this on every update.
void check_metadata_update(Checker& c, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous);
// check_metadata, and that each finalizer is a standard one or has a domain: what the server's core rules call for.
void check_metadata_and_finalizers(Checker& c, meta::v1::ObjectMeta metadata, Scope scope,
                                   const Format& name = kDnsSubdomain);
// The same, for a kind that looks at the name which generateName gives, and not at generateName itself.
void check_generated_metadata(Checker& c, meta::v1::ObjectMeta metadata, Scope scope);
// One finalizer as the latter wants it.
void check_finalizer_name(Checker& c, String finalizer);

// Only of an embedded object: the server makes those of a whole one itself.
void check_managed_fields(Checker& c, List<meta::v1::ManagedFieldsEntry> entries);

// These two report at the map, not at its entries.
void check_labels(Checker& c, Map<String> labels);
void check_annotations(Checker& c, Map<String> annotations);

// What the server lets pass in a selector, mostly because the previous object had it.
struct SelectorLeniency {
  bool invalid_values = false;
  bool unknown_operators = false;
};
void check_selector(Checker& c, meta::v1::LabelSelector selector, SelectorLeniency leniency = {});
void check_requirement(Checker& c, meta::v1::LabelSelectorRequirement requirement, SelectorLeniency leniency = {});
bool has_invalid_values(meta::v1::LabelSelector selector);
// Whether the server can turn it into something to match with.
bool is_usable(meta::v1::LabelSelector selector);
inline bool is_empty(meta::v1::LabelSelector selector) {
  return selector.match_labels().empty() && selector.match_expressions().empty();
}
// An unset selector matches nothing, and an empty one everything.
bool matches(meta::v1::LabelSelector selector, Map<String> labels);

}  // namespace kubelith
