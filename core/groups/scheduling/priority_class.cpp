// Answers to pkg/apis/scheduling/validation and pkg/registry/scheduling.
#include "core/groups/scheduling/priority_class.h"

#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith::scheduling {

void default_priority_class(Editor& e, v1::PriorityClass priority) {
  e.default_text(priority.preemption_policy(), "PreemptLowerPriority");
}

void prepare_priority_class(Editor& e, v1::PriorityClass priority, v1::PriorityClass previous) {
  if (!previous.is_set()) e.set_number(priority.metadata().generation(), 1);
}

void check_priority_class(Checker& c, v1::PriorityClass priority, v1::PriorityClass previous) {
  constexpr int64_t kHighestUserPriority = 1'000'000'000;
  if (previous.is_set()) {
    c.immutable(priority.value(), previous.value(),
                c.since(Change::PriorityChangeIsInvalid) ? Reason::Invalid : Reason::Forbidden);
    c.immutable(priority.preemption_policy(), previous.preemption_policy());
    for (const String finalizer : priority.metadata().finalizers()) check_finalizer_name(c, finalizer);
    return;
  }
  check_metadata_and_finalizers(c, priority.metadata(), Scope::Cluster);
  const String name = priority.metadata().name();
  const int64_t value = priority.value().value();
  if (name.value().starts_with("system-")) {
    const bool is_the_servers = (name == "system-cluster-critical" && value == 2'000'000'000) ||
                                (name == "system-node-critical" && value == 2'000'001'000);
    if (!is_the_servers || priority.global_default().value()) {
      c.forbidden(name, "priority-system-name"_rule,
                  "names that start with system- are kept for the server's own two classes; choose another");
    }
  } else if (value > kHighestUserPriority) {
    c.forbidden(priority.value(), "priority-too-high"_rule,
                concat("higher priorities are kept for the system; use at most ", kHighestUserPriority));
  }
  if (c.required(priority.preemption_policy()))
    c.one_of(priority.preemption_policy(), {"PreemptLowerPriority", "Never"});
}

}  // namespace kubelith::scheduling
