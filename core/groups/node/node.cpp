// RuntimeClass.
// Answers to pkg/apis/node/validation and pkg/registry/node.
#include "core/gen/node_v1.h"
#include "core/groups/common/scheduling.h"
#include "core/groups/pod/pod.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using node::v1::RuntimeClass;

void check_class_scheduling(Checker& c, node::v1::Scheduling scheduling) {
  check_labels(c, scheduling.node_selector());
  const auto tolerations = scheduling.tolerations();
  if (c.since(Change::RuntimeTolerationsAtOwnField)) {
    check_tolerations(c, tolerations);
  } else {
    const Rename doubled(c, tolerations, Path(tolerations).child("tolerations"));
    check_tolerations(c, tolerations);
  }
  StringSet seen(c.arena());
  for (const auto toleration : tolerations) {
    if (seen.insert(c.arena().copy(concat(toleration.key(), '\0', toleration.operator_(), '\0', toleration.value(),
                                          '\0', toleration.effect()))))
      continue;
    c.duplicate(toleration, "toleration-repeated"_rule, "this repeats an earlier toleration; remove it");
  }
}

void check_runtime_class(Checker& c, RuntimeClass runtime, RuntimeClass previous) {
  for (const auto [key, value] : runtime.scheduling().node_selector()) warn_of_node_label(c, key, key);
  if (previous.is_set()) c.immutable(runtime.handler(), previous.handler());
  check_metadata(c, runtime.metadata(), Scope::Cluster);
  if (c.before(Change::RuntimeHandlerRequired) || c.required(runtime.handler()))
    c.format(runtime.handler(), kDnsLabel, Unset::IsChecked);
  check_class_scheduling(c, runtime.scheduling());
  if (!runtime.overhead().is_set()) return;
  const Rename unnested(c, runtime.overhead().pod_fixed(), runtime.overhead());
  check_overhead(c, runtime.overhead().pod_fixed());
}

constexpr KindRules kKinds[] = {
    kKindRules<RuntimeClass, check_runtime_class>,
};

}  // namespace

extern constexpr Group kNodeGroup{.kinds = kKinds};

}  // namespace kubelith
