// Priority: a pod's priority comes from its class, and only one class is the default.
#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/gen/scheduling_v1.h"

namespace kubelith::admission {
namespace {

using scheduling::v1::PriorityClass;

constexpr store::KindName kPriorityClassKind{"scheduling.k8s.io", "PriorityClass"};

struct Priority {
  std::string_view name;
  int64_t value = 0;
  std::string_view preemption_policy = "PreemptLowerPriority";
};

// Every server makes these itself.
constexpr Priority kSystemPriorities[] = {{"system-cluster-critical", 2'000'000'000},
                                          {"system-node-critical", 2'000'001'000}};

Priority priority_of(PriorityClass of) { return {of.metadata().name(), of.value().value(), of.preemption_policy()}; }

// Of several defaults, which only a race can make, the lowest counts.
Priority default_priority(const store::Store& store) {
  return *store.cached<Priority>({kPriorityClassKind}, [&] {
    Priority lowest;
    for (const store::Item* item : store.list(kPriorityClassKind)) {
      const auto candidate = item->as<PriorityClass>();
      if (!candidate.global_default().value()) continue;
      if (lowest.name.empty() || candidate.value().value() < lowest.value) lowest = priority_of(candidate);
    }
    return lowest;
  });
}

std::optional<Priority> named_priority(Request& request, String name) {
  if (const auto found = stored<PriorityClass>(request, kPriorityClassKind, {}, name); found.is_set()) {
    return priority_of(found);
  }
  for (const Priority& system : kSystemPriorities) {
    if (name == system.name) return system;
  }
  if (is_known_absent(request, kPriorityClassKind, {}, name)) {
    request.refuse(name, "priority-class-missing"_rule,
                   concat("the cluster has no PriorityClass ", quote(name), ", so create it first",
                          similar_name(request, kPriorityClassKind, {}, name)));
  }
  return std::nullopt;
}

void give_priority(Request& request, core::v1::PodSpec spec, const Priority& priority) {
  const auto refuse = [&](View field, const std::string& given) {
    request.refuse(
        field, "priority-not-of-class"_rule,
        concat(priority.name.empty() ? "a pod with no class" : concat("the PriorityClass ", quote(priority.name)),
               " has ", given, "; remove this, and choose with priorityClassName"));
  };
  Editor& e = request.editor;
  if (!priority.name.empty()) e.set_text(spec.priority_class_name(), e.arena().copy(priority.name));
  if (spec.priority().is_set() && spec.priority().value() != priority.value) {
    refuse(spec.priority(), concat("the priority ", priority.value));
  }
  e.set_number(spec.priority(), priority.value);
  if (priority.preemption_policy.empty()) return;
  if (spec.preemption_policy().is_set() && spec.preemption_policy() != priority.preemption_policy) {
    refuse(spec.preemption_policy(), concat("the policy ", priority.preemption_policy));
  }
  e.set_text(spec.preemption_policy(), e.arena().copy(priority.preemption_policy));
}

}  // namespace

void apply_priority(Request& request) {
  const core::v1::PodSpec spec = written<core::v1::Pod>(request).spec();
  if (!spec.is_set()) return;
  if (request.operation == Operation::Update) {
    const core::v1::PodSpec before = request.previous_as<core::v1::Pod>().spec();
    if (!spec.priority().is_set()) request.editor.copy(spec.priority(), before.priority());
    if (!spec.preemption_policy().is_set()) request.editor.copy(spec.preemption_policy(), before.preemption_policy());
    return;
  }
  const String name = spec.priority_class_name();
  const std::optional<Priority> priority =
      name.empty() ? default_priority(request.store) : named_priority(request, name);
  if (priority) give_priority(request, spec, *priority);
}

void check_default_priority(Request& request) {
  const Bool is_default = written<PriorityClass>(request).global_default();
  if (!is_default.value()) return;
  constexpr std::string_view kProblem =
      "only one PriorityClass can be the default; unset globalDefault on the other first";
  for (const store::Item* item : request.store.list(kPriorityClassKind)) {
    const store::Item* live = item->in_cluster();
    const bool stays_default = live != nullptr && live->as<PriorityClass>().global_default().value() &&
                               item->as<PriorityClass>().global_default().value();
    if (!stays_default || (request.operation == Operation::Update && item->name() == request.name)) continue;
    return request.refuse(is_default, "priority-default-taken"_rule, concat(kProblem, " (", quote(item->name()), ')'));
  }
  request.outcome.claims.reservations.push_back(
      {"default priority", quote(request.name), request.draft(is_default, "priority-default-taken"_rule, kProblem)});
}

}  // namespace kubelith::admission
