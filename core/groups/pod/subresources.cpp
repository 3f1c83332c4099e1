// The two subresources that change the spec of a pod that exists: ephemeralcontainers and resize.
#include <vector>

#include "core/groups/pod/spec.h"
#include "core/groups/status.h"
#include "core/rules/generation.h"
#include "core/rules/metadata.h"

namespace kubelith::subresources {
namespace {

using core::v1::Container;
using core::v1::Pod;
using core::v1::PodSpec;

// Makes the pod its previous self, and returns the spec that was sent.
PodSpec take_sent_spec(Editor& e, Pod pod, Pod previous) {
  const auto sent = e.scratch<PodSpec>(pod.spec().raw());
  keep_spec_and_metadata(e, pod, previous);
  e.copy(pod.status(), previous.status());
  return sent;
}

void finish_spec_change(Editor& e, Pod pod, Pod previous) {
  pod::drop_gated_fields(e, pod.spec(), previous.spec());
  if (e.checker().since(Change::PodGeneration))
    set_generation(e, pod.metadata(), previous.metadata(), !same(pod.spec(), previous.spec()));
}

// The server blames no field for these.
void refuse_pod(Checker& c, View cause, Rule rule, std::string_view message) {
  c.forbidden(Path(cause).as("[]"), rule, message);
}

bool check_not_static(Checker& c, Pod pod) {
  const String mirror = pod.metadata().annotations()[pod::kMirrorAnnotation];
  if (mirror.is_set())
    refuse_pod(c, mirror, "static-pod-fixed"_rule, "this mirrors a static pod; change its file on the node");
  return !mirror.is_set();
}

void check_changed_spec(Checker& c, Pod pod, Pod previous) {
  check_metadata_and_finalizers(c, pod.metadata(), Scope::Namespaced);
  pod::check_spec(c, pod.spec(), pod.metadata(), previous.spec(), pod::leniency_for(c, pod.spec(), previous.spec()));
}

void prepare_ephemeral_containers(Editor& e, Pod pod, Pod previous) {
  const PodSpec sent = take_sent_spec(e, pod, previous);
  e.put(pod.spec().ephemeral_containers(), sent.ephemeral_containers().raw());
  finish_spec_change(e, pod, previous);
}

void check_ephemeral_containers(Checker& c, Pod pod, Pod previous) {
  if (!check_not_static(c, pod)) return;
  check_changed_spec(c, pod, previous);
  const auto containers = pod.spec().ephemeral_containers();
  // Of two with one name, the last counts.
  StringSet names(c.arena());
  std::vector<View> by_name;
  for (size_t i = containers.size(); i-- > 0;) {
    if (names.insert(containers[i].name())) by_name.push_back(containers[i]);
  }
  for (const auto before : previous.spec().ephemeral_containers()) {
    const size_t position = names.position(before.name());
    if (position != StringSet::kNotFound && same(by_name[position], before)) continue;
    c.forbidden(containers, "ephemeral-container-fixed"_rule,
                concat(quote(before.name()), " can be neither changed nor removed; add another"));
  }
}

bool have_same_names(List<Container> containers, List<Container> others) {
  for (size_t i = 0; i < containers.size(); ++i) {
    if (containers[i].name() != others[i].name()) return false;
  }
  return containers.size() == others.size();
}

void take_resources(Editor& e, List<Container> containers, List<Container> sent) {
  // Left as they were sent, such containers are refused.
  if (!have_same_names(containers, sent)) return e.put(containers, sent.raw());
  for (size_t i = 0; i < containers.size(); ++i) {
    e.put(containers[i].resources(), sent[i].resources().raw());
    e.put(containers[i].resize_policy(), sent[i].resize_policy().raw());
  }
}

void prepare_resize(Editor& e, Pod pod, Pod previous) {
  const PodSpec sent = take_sent_spec(e, pod, previous);
  take_resources(e, pod.spec().containers(), sent.containers());
  take_resources(e, pod.spec().init_containers(), sent.init_containers());
  if (e.enabled(Gate::InPlacePodLevelResourcesVerticalScaling)) e.put(pod.spec().resources(), sent.resources().raw());
  finish_spec_change(e, pod, previous);
}

bool is_resizable(std::string_view resource) { return resource == "cpu" || resource == "memory"; }

// Returns whether only cpu and memory changed.
bool check_resized_amounts(Checker& c, Map<QuantityText> amounts, Map<QuantityText> previous, bool can_resize) {
  // The server compares nothing with a list that was not there.
  if (!previous.is_set()) return true;
  bool keeps_the_rest = true;
  for (const auto [name, amount] : previous) {
    if (can_resize && !amounts.contains(name))
      c.forbidden(amounts, "resize-removes-resource"_rule, concat("a resize cannot remove ", quote(name), "; keep it"));
    keeps_the_rest &= is_resizable(name) || amounts.contains(name);
  }
  for (const auto [name, amount] : amounts) keeps_the_rest &= is_resizable(name) || same(amount, previous[name]);
  return keeps_the_rest;
}

void check_resized_containers(Checker& c, PodSpec spec, List<Container> containers, List<Container> previous) {
  if (containers.size() != previous.size())
    return c.forbidden(containers, "pod-containers-fixed"_rule, "a resize cannot add or remove containers");
  const bool are_init = containers.slot() == spec.init_containers().slot();
  for (size_t i = 0; i < containers.size(); ++i) {
    if (containers[i].name() != previous[i].name()) {
      c.forbidden(containers[i].name(), "pod-containers-fixed"_rule, "a resize cannot rename or reorder containers");
      continue;
    }
    const auto now = containers[i].resources();
    const auto before = previous[i].resources();
    const bool can_resize =
        !are_init || pod::is_sidecar(containers[i]) || c.enabled(Gate::InPlacePodVerticalScalingInitContainers);
    const bool keeps_requests = check_resized_amounts(c, now.requests(), before.requests(), can_resize);
    const bool keeps_limits = check_resized_amounts(c, now.limits(), before.limits(), can_resize);
    const bool keeps_policy = same(containers[i].resize_policy(), previous[i].resize_policy());
    if (!can_resize && !same(now, before)) {
      c.forbidden(Path(now).as("spec"), "resize-not-supported"_rule,
                  "of the init containers, only a sidecar can be resized");
    } else if (!keeps_requests || !keeps_limits || !keeps_policy || !before.claims().empty()) {
      c.forbidden(Path(now).as("spec"), "resize-not-supported"_rule,
                  "only the cpu and memory of a container with no claims can be resized");
    }
  }
}

// A node that can resize pods reports the resources of those that run.
bool is_on_resizing_node(Pod pod) {
  for (const auto status : pod.status().container_statuses()) {
    if (status.state().running().is_set()) return status.resources().is_set();
  }
  return true;
}

void check_resize(Checker& c, Pod pod, Pod previous) {
  const PodSpec spec = pod.spec();
  const Rule unsupported = "resize-not-supported"_rule;
  if (!check_not_static(c, pod)) return;
  if (pod::is_windows(spec)) return refuse_pod(c, spec.os(), unsupported, "a Windows pod cannot be resized");
  if (spec.resources().is_set() && !c.enabled(Gate::InPlacePodLevelResourcesVerticalScaling))
    return refuse_pod(c, spec.resources(), unsupported, "a pod with resources of its own cannot be resized");
  check_changed_spec(c, pod, previous);
  Editor editor(c);
  if (const std::string_view now = pod::quality_of_service(editor, spec); previous.status().qos_class() != now) {
    c.invalid(spec, "resize-changes-class"_rule,
              concat("this would make the pod ", now, "; keep it ", previous.status().qos_class()));
  }
  if (!is_on_resizing_node(previous)) c.forbidden(spec, unsupported, "the pod's node does not resize pods");
  check_resized_containers(c, spec, spec.containers(), previous.spec().containers());
  check_resized_containers(c, spec, spec.init_containers(), previous.spec().init_containers());
}

constexpr SubresourceRules kSpecRules[] = {
    rules_for<Pod, prepare_ephemeral_containers, check_ephemeral_containers>("ephemeralcontainers"),
    rules_for<Pod, prepare_resize, check_resize>("resize"),
};

}  // namespace

extern constexpr std::span<const SubresourceRules> kPodSpec = kSpecRules;

}  // namespace kubelith::subresources
