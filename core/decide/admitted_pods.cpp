#include "core/decide/admitted_pods.h"

#include "core/admission/workloads.h"
#include "core/decide/node_affinity.h"
#include "core/decide/pod_source.h"
#include "core/pipeline/built_in.h"

namespace kubelith {
namespace {

// A pod names its owner, so a workload needs what the server would have given it.
void give_identity(Editor& editor, meta::v1::ObjectMeta workload) {
  constexpr size_t kLongestPrefix = 58;
  editor.default_text(workload.uid(), "00000000-0000-0000-0000-000000000000");
  const std::string_view prefix = workload.generate_name().value().substr(0, kLongestPrefix);
  editor.default_text(workload.name(), editor.arena().copy(concat(prefix, "xxxxx")));
}

}  // namespace

Cluster::Member with_admitted_pod(Arena& arena, const Validator& validator, const Admission& admission,
                                  const Cluster::Member& member) {
  using core::v1::Pod;
  const PodSource written = pod_source(member);
  const bool is_pod = member.value->type() == Pod::kType;
  if (!written.spec.is_set() || (is_pod && written.owner.uid().is_set())) return member;

  const Document no_text;
  Object pod{*member.value, "v1", "Pod"};
  Checker silent(validator.catalog().release(), validator.catalog().gates(), arena, no_text, pod, nullptr);
  Editor editor(silent);
  Admission sender{
      .store = admission.store, .settings = admission.settings, .user = admission.user, .is_authorized = true};
  while (pod.value.type() != Pod::kType) {
    const auto workload = editor.scratch<View>(clone(arena, pod.value));
    give_identity(editor, pod_source({workload.slot()}).owner);
    const admission::Offspring child = admission::child_of(editor, workload);
    if (child.object.is_absent()) return member;
    pod.value = child.object;
    sender.user = {concat("system:serviceaccount:kube-system:", child.controller),
                   {"system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"}};
  }

  const Outcome outcome = validator.judge(
      arena, {.subject = {&no_text, &pod}, .method = Method::Create, .admission = &sender, .wants_stored = true});
  Cluster::Member admitted = member;
  if (!outcome.report.errors.empty()) {
    const Finding& error = outcome.report.errors.front();
    admitted.refusal = arena.copy(concat(error.stage, " refuses the pod: ", error.message));
    return admitted;
  }
  pod.value = outcome.stored;
  const Pod stored(&load_built_in(validator.catalog(), arena, {&no_text, &pod}));
  // A DaemonSet's pod is tied to one node, which its controller chooses by the template's terms.
  if (member.kind == "DaemonSet") editor.copy(required_affinity(stored.spec()), required_affinity(written.spec));
  admitted.value = editor.scratch<View>(clone(arena, *member.value)).slot();
  const PodSource copy = pod_source(admitted);
  editor.put(copy.spec, stored.spec().raw());
  editor.put(copy.labels, stored.metadata().labels().raw());
  return admitted;
}

}  // namespace kubelith
