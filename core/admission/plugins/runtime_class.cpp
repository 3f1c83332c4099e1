// RuntimeClass: a pod takes its overhead, and where it may run, from its class.
#include <algorithm>

#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/gen/node_v1.h"

namespace kubelith::admission {
namespace {

using core::v1::Toleration;
using node::v1::RuntimeClass;

constexpr store::KindName kRuntimeClassKind{"node.k8s.io", "RuntimeClass"};

// Of two tolerations. Those with effects that are not yet known to be invalid may all have to be compared.
constexpr uint64_t kComparisonCost = 4;

// Whether `wide` tolerates all that `narrow` does.
bool covers(Toleration wide, Toleration narrow) {
  const bool any_value = wide.operator_() == "Exists";
  if (wide.key() != narrow.key() && !(wide.key().empty() && any_value)) return false;
  if (!wide.effect().empty() && wide.effect() != narrow.effect()) return false;
  if (wide.effect() == "NoExecute" && wide.toleration_seconds().is_set()) {
    const Int seconds = narrow.toleration_seconds();
    if (!seconds.is_set() || seconds.value() > wide.toleration_seconds().value()) return false;
  }
  const bool one_value = wide.operator_().empty() || wide.operator_() == "Equal";
  return any_value || (one_value && narrow.operator_() == "Equal" && narrow.value() == wide.value());
}

// The server drops each toleration that another makes needless, be it the class's or the pod's own.
void merge_tolerations(Editor& e, Effort& effort, List<Toleration> own, List<Toleration> of_class) {
  // Only one with the same key and value, or with any value of that key or of all, can cover another.
  const auto group_of = [](Toleration toleration) {
    const std::string_view key = toleration.key();
    return toleration.operator_() == "Exists" ? std::string(key) : concat(key, '=', toleration.value().value());
  };
  std::vector<Toleration> all;
  std::map<std::string, std::vector<size_t>> groups;
  for (const auto tolerations : {own, of_class}) {
    for (const Toleration toleration : tolerations) {
      groups[group_of(toleration)].push_back(all.size());
      all.push_back(toleration);
    }
  }
  std::vector<bool> is_kept(all.size());
  std::vector<Value> kept;
  for (size_t i = 0; i < all.size(); ++i) {
    const auto makes_needless = [&](size_t other) {
      if (other == i || (other < i && !is_kept[other])) return false;
      effort.spend(kComparisonCost);
      return same(all[other], all[i]) ? other < i : covers(all[other], all[i]);
    };
    const auto is_covered_in = [&](const std::string& group) {
      return std::any_of(groups[group].begin(), groups[group].end(), makes_needless);
    };
    is_kept[i] =
        !is_covered_in(group_of(all[i])) && !is_covered_in(std::string(all[i].key().value())) && !is_covered_in("");
    if (is_kept[i]) kept.push_back(clone(e.arena(), all[i].raw()));
  }
  e.put(own, kept.empty() ? Value() : Value::list(e.arena(), kept));
}

void apply_scheduling(Request& request, core::v1::PodSpec spec, RuntimeClass runtime) {
  for (const auto [label, value] : runtime.scheduling().node_selector()) {
    const String own = spec.node_selector()[label];
    if (!own.is_set() || own == value) continue;
    request.refuse(own, "runtime-class-selector"_rule,
                   concat("the RuntimeClass ", quote(runtime.metadata().name()), " needs nodes where this label is ",
                          quote(value), "; remove it here"));
  }
  merge_entries(request.editor, spec.node_selector(), runtime.scheduling().node_selector().raw());
  merge_tolerations(request.editor, request.outcome.effort, spec.tolerations(), runtime.scheduling().tolerations());
}

void refuse_overhead(Request& request, core::v1::PodSpec spec) {
  request.refuse(spec.overhead(), "runtime-class-overhead"_rule,
                 "a pod's overhead can only be that of its RuntimeClass; remove this, and the server fills it in");
}

}  // namespace

void apply_runtime_class(Request& request) {
  const core::v1::PodSpec spec = created<core::v1::Pod>(request).spec();
  const String name = spec.runtime_class_name();
  if (!name.is_set()) return;
  const auto runtime = stored<RuntimeClass>(request, kRuntimeClassKind, {}, name);
  if (!runtime.is_set()) {
    if (!is_known_absent(request, kRuntimeClassKind, {}, name)) return;
    return request.refuse(name, "runtime-class-missing"_rule,
                          concat("the cluster has no RuntimeClass ", quote(name), ", so create it first",
                                 similar_name(request, kRuntimeClassKind, {}, name)));
  }
  if (runtime.overhead().is_set()) {
    const Map<QuantityText> overhead = runtime.overhead().pod_fixed();
    if (!spec.overhead().empty() && !same(spec.overhead(), overhead)) refuse_overhead(request, spec);
    request.editor.copy(spec.overhead(), overhead);
  }
  if (runtime.scheduling().is_set()) apply_scheduling(request, spec, runtime);
}

void check_runtime_overhead(Request& request) {
  const core::v1::PodSpec spec = created<core::v1::Pod>(request).spec();
  if (!spec.is_set()) return;
  const String name = spec.runtime_class_name();
  const auto runtime = stored<RuntimeClass>(request, kRuntimeClassKind, {}, name);
  if (name.is_set() && !runtime.is_set()) return;
  const bool agrees =
      runtime.overhead().is_set() ? same(spec.overhead(), runtime.overhead().pod_fixed()) : !spec.overhead().is_set();
  if (!agrees) refuse_overhead(request, spec);
}

}  // namespace kubelith::admission
