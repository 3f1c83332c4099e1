// Pod and PodTemplate: their defaults, and the order in which the rest of this folder is applied.
// Answers to pkg/registry/core/pod and the defaults of pkg/apis/core/v1.
#include "core/groups/pod/pod.h"

#include "core/groups/common/resources.h"
#include "core/groups/pod/spec.h"
#include "core/rules/generation.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace pod {
namespace {

// These once held init containers.
void drop_old_annotations(Editor& e, Map<String> annotations) {
  if (annotations.empty()) return;
  for (const std::string_view key :
       {"pod.alpha.kubernetes.io/init-containers", "pod.alpha.kubernetes.io/init-container-statuses",
        "pod.beta.kubernetes.io/init-containers", "pod.beta.kubernetes.io/init-container-statuses"}) {
    if (annotations.contains(key)) e.erase_entry(annotations, key);
  }
}

void default_http_protocol(Editor& e, Container container) {
  const Lifecycle hooks = container.lifecycle();
  for (const HTTPGetAction action :
       {container.liveness_probe().http_get(), container.readiness_probe().http_get(),
        container.startup_probe().http_get(), hooks.post_start().http_get(), hooks.pre_stop().http_get()}) {
    if (action.is_set()) e.default_text(action.protocol(), "HTTP1");
  }
}

// These are a pod's alone: in a template they would change what controllers compare.
void default_pod(Editor& e, Pod pod) {
  const PodSpec spec = pod.spec();
  drop_old_annotations(e, pod.metadata().annotations());
  if (spec.termination_grace_period_seconds().value() < 0) e.set_number(spec.termination_grace_period_seconds(), 1);
  e.default_bool(spec.enable_service_links(), true);
  for (const List<Container> containers : {spec.init_containers(), spec.containers()}) {
    for (const Container container : containers) {
      default_requests_to_limits(e, container.resources());
      if (!spec.host_network().value()) continue;
      for (const ContainerPort port : container.ports()) {
        if (!port.host_port().is_set()) e.put(port.host_port(), port.container_port().raw());
      }
    }
  }
  if (!e.enabled(Gate::PodLevelResourcesFixDefaulting)) default_pod_resources(e, spec);
  if (e.enabled(Gate::H2CContainerProbe)) {
    for_each_container(spec, [&](Container container) { default_http_protocol(e, container); });
  }
}

void default_template(Editor& e, PodTemplateSpec pod_template) {
  drop_old_annotations(e, pod_template.metadata().annotations());
}

void default_spec(Editor& e, PodSpec spec) {
  // serviceAccount is the older name of serviceAccountName.
  if (!spec.service_account_name().is_set()) e.put(spec.service_account_name(), spec.service_account().raw());
  e.put(spec.service_account(), spec.service_account_name().raw());
  e.default_text(spec.dns_policy(), "ClusterFirst");
  e.default_text(spec.restart_policy(), "Always");
  e.default_text(spec.scheduler_name(), "default-scheduler");
  e.default_number(spec.termination_grace_period_seconds(), 30);
  e.ensure(spec.security_context());
  round_up_to_milli(e, spec.overhead());
}

void default_container(Editor& e, Container container) {
  if (!container.image_pull_policy().is_set())
    e.set_text(container.image_pull_policy(), default_pull_policy(container.image()));
  e.default_text(container.termination_message_path(), "/dev/termination-log");
  e.default_text(container.termination_message_policy(), "File");
}

void default_ephemeral_container(Editor& e, EphemeralContainer container) {
  default_container(e, Container(container.slot()));
}

void default_requirements(Editor& e, ResourceRequirements resources) {
  round_up_to_milli(e, resources.limits());
  round_up_to_milli(e, resources.requests());
}

void default_probe(Editor& e, Probe probe) {
  e.default_number(probe.timeout_seconds(), 1);
  e.default_number(probe.period_seconds(), 10);
  e.default_number(probe.success_threshold(), 1);
  e.default_number(probe.failure_threshold(), 3);
}

void default_http_get(Editor& e, HTTPGetAction action) {
  e.default_text(action.path(), "/");
  e.default_text(action.scheme(), "HTTP");
}

void default_field_selector(Editor& e, ObjectFieldSelector selector) { e.default_text(selector.api_version(), "v1"); }

// The class is all that a client's status carries into a create.
void keep_sent_class(Editor& e, View sent, View status) {
  e.copy(PodStatus(status.slot()).qos_class(), PodStatus(sent.slot()).qos_class());
}

void prepare_new_pod(Editor& e, Pod pod) {
  const PodSpec spec = pod.spec();
  merge_label_keys(e, spec, pod.metadata().labels());
  reconcile_app_armor(e, pod.metadata().annotations(), spec);
  if (e.enabled(Gate::PodLevelResourcesFixDefaulting)) default_pod_resources(e, spec);
  e.set_text(pod.status().phase(), "Pending");
  // Before 1.37 the server believes a client that names the class.
  if (!pod.status().qos_class().is_set() || e.since(Change::QosClassAlwaysComputed))
    e.set_text(pod.status().qos_class(), quality_of_service(e, spec));
  if (spec.scheduling_gates().empty()) return;
  const PodCondition gated = e.append_record(pod.status().conditions());
  e.set_text(gated.type(), "PodScheduled");
  e.set_text(gated.status(), "False");
  e.set_text(gated.reason(), "SchedulingGated");
}

void prepare_pod(Editor& e, Pod pod, Pod previous) {
  const PodSpec spec = pod.spec();
  drop_gated_fields(e, spec, previous.spec());
  if (!previous.is_set()) {
    prepare_new_pod(e, pod);
  } else if (!spec.resources().is_set() && e.enabled(Gate::PodLevelResourcesFixDefaulting)) {
    e.copy(spec.resources(), previous.spec().resources());
  }
  if (e.since(Change::PodGeneration))
    set_generation(e, pod.metadata(), previous.metadata(), previous.is_set() && !same(spec, previous.spec()));
}

void refuse_ephemeral_containers(Checker& c, PodSpec spec) {
  if (spec.ephemeral_containers().empty()) return;
  c.forbidden(spec.ephemeral_containers(), "ephemeral-containers"_rule,
              "these can only be added to a running pod, as kubectl debug does: remove them");
}

void check_tokens_have_account(Checker& c, PodSpec spec) {
  if (!spec.service_account_name().empty()) return;
  for (const Volume volume : spec.volumes()) {
    for (const VolumeProjection source : volume.projected().sources()) {
      if (!source.service_account_token().is_set()) continue;
      c.forbidden(source.service_account_token(), "token-needs-account"_rule,
                  "set the pod's serviceAccountName, to say whose token this is");
    }
  }
}

void check_new_pod(Checker& c, Pod pod) {
  const PodSpec spec = pod.spec();
  const ObjectMeta metadata = pod.metadata();
  refuse_ephemeral_containers(c, spec);
  if (!spec.node_name().empty() && !spec.scheduling_gates().empty()) {
    c.forbidden(spec.node_name(), "gated-pod-node"_rule,
                "a pod with schedulingGates has no node yet: remove one of the two");
  }
  check_annotations_match_fields(c, metadata.annotations(), spec);

  if (!is_dns1123_label(metadata.name()) && is_dns1123_subdomain(metadata.name())) {
    c.warn(metadata.name(), "name-not-hostname"_rule,
           "this becomes the pod's host name: use at most 63 characters and no dots");
  }
  warn_of_annotations(c, metadata.annotations(), spec, Holder::Pod);
  warn_of_spec(c, spec);
}

void check_pod(Checker& c, Pod pod, Pod previous) {
  const PodSpec spec = pod.spec();
  const ObjectMeta metadata = pod.metadata();
  const Leniency leniency = leniency_for(c, spec, previous.spec());
  check_metadata_and_finalizers(c, metadata, Scope::Namespaced);
  check_pod_annotations(c, metadata.annotations(), spec, previous.metadata().annotations(), leniency);
  check_spec(c, spec, metadata, previous.spec(), leniency);
  check_tokens_have_account(c, spec);
  if (!previous.is_set()) return check_new_pod(c, pod);
  check_annotation_changes(c, metadata.annotations(), previous.metadata().annotations());
  check_spec_changes(c, spec, previous.spec());
}

void check_template_metadata(Checker& c, PodTemplateSpec pod_template, PodTemplateSpec previous,
                             const Leniency& leniency) {
  const ObjectMeta metadata = pod_template.metadata();
  // The server's paths leave out "metadata".
  const Rename rename(c, metadata, Path(metadata).up());
  check_labels(c, metadata.labels());
  check_annotations(c, metadata.annotations());
  check_pod_annotations(c, metadata.annotations(), pod_template.spec(), previous.metadata().annotations(), leniency);
}

void warn_of_template(Checker& c, PodTemplateSpec pod_template) {
  warn_of_annotations(c, pod_template.metadata().annotations(), pod_template.spec(), Holder::Template);
  warn_of_spec(c, pod_template.spec());
}

bool is_changed(PodTemplate object, PodTemplate previous) {
  return !previous.is_set() || !same(object.template_(), previous.template_());
}

void prepare_template_object(Editor& e, PodTemplate object, PodTemplate previous) {
  prepare_pod_template(e, object.template_(), previous.template_());
  set_generation(e, object.metadata(), previous.metadata(), is_changed(object, previous));
}

void check_template_object(Checker& c, PodTemplate object, PodTemplate previous) {
  if (!previous.is_set()) check_metadata(c, object.metadata(), Scope::Namespaced);
  for (const String finalizer : object.metadata().finalizers()) check_finalizer_name(c, finalizer);
  check_pod_template(c, object.template_(), previous.template_(), is_changed(object, previous));
}

constexpr KindRules kKinds[] = {
    kKindRules<Pod, check_pod, kStatusSubresource, prepare_pod>.keeping(keep_sent_class),
    kKindRules<PodTemplate, check_template_object, kNoTraits, prepare_template_object>,
};

constexpr Defaulter kDefaulters[] = {
    kDefaulter<Pod, default_pod>,
    kDefaulter<PodTemplateSpec, default_template>,
    kDefaulter<PodSpec, default_spec>,
    kDefaulter<Container, default_container>,
    kDefaulter<EphemeralContainer, default_ephemeral_container>,
    kDefaulter<ResourceRequirements, default_requirements>,
    kDefaulter<Probe, default_probe>,
    kDefaulter<HTTPGetAction, default_http_get>,
    kDefaulter<ObjectFieldSelector, default_field_selector>,
};

constexpr GatedField kGatedFields[] = {
    {PodSpec::kType, "hostUsers", Gate::UserNamespacesSupport},
    {PodAffinityTerm::kType, "matchLabelKeys", Gate::MatchLabelKeysInPodAffinity},
    {PodAffinityTerm::kType, "mismatchLabelKeys", Gate::MatchLabelKeysInPodAffinity},
    {TopologySpreadConstraint::kType, "matchLabelKeys", Gate::MatchLabelKeysInPodTopologySpread},
    {TopologySpreadConstraint::kType, "nodeAffinityPolicy", Gate::NodeInclusionPolicyInPodTopologySpread},
    {TopologySpreadConstraint::kType, "nodeTaintsPolicy", Gate::NodeInclusionPolicyInPodTopologySpread},
    // drop_gated_fields sees to these.
    {Container::kType, "restartPolicy", kNoGate},
    {Container::kType, "restartPolicyRules", kNoGate},
    {EphemeralContainer::kType, "restartPolicy", kNoGate},
    {EphemeralContainer::kType, "restartPolicyRules", kNoGate},
    {LifecycleHandler::kType, "sleep", kNoGate},
    {Volume::kType, "image", kNoGate},
    {SecretVolumeSource::kType, "defaultUser", kNoGate},
    {ConfigMapVolumeSource::kType, "defaultUser", kNoGate},
    {DownwardAPIVolumeSource::kType, "defaultUser", kNoGate},
    {ProjectedVolumeSource::kType, "defaultUser", kNoGate},
    {KeyToPath::kType, "user", kNoGate},
    {DownwardAPIVolumeFile::kType, "user", kNoGate},
    {ServiceAccountTokenProjection::kType, "user", kNoGate},
    {ClusterTrustBundleProjection::kType, "user", kNoGate},
    {PodCertificateProjection::kType, "user", kNoGate},
};

}  // namespace
}  // namespace pod

void check_pod_template(Checker& c, core::v1::PodTemplateSpec pod_template, core::v1::PodTemplateSpec previous,
                        bool warn) {
  const core::v1::PodSpec spec = pod_template.spec();
  const pod::Leniency leniency = pod::leniency_for(c, spec, previous.spec());
  pod::check_template_metadata(c, pod_template, previous, leniency);
  pod::check_spec(c, spec, {}, previous.spec(), leniency);
  pod::check_annotations_match_fields(c, pod_template.metadata().annotations(), spec);
  pod::refuse_ephemeral_containers(c, spec);
  if (warn) pod::warn_of_template(c, pod_template);
}

void check_pod_template_metadata(Checker& c, core::v1::PodTemplateSpec pod_template, core::v1::PodTemplateSpec previous,
                                 bool warn) {
  pod::check_template_metadata(c, pod_template, previous, pod::leniency_for(c, pod_template.spec(), previous.spec()));
  if (warn) pod::warn_of_template(c, pod_template);
}

void prepare_pod_template(Editor& e, core::v1::PodTemplateSpec pod_template, core::v1::PodTemplateSpec previous) {
  pod::drop_gated_fields(e, pod_template.spec(), previous.spec());
}

extern constexpr Group kPodGroup{
    .kinds = pod::kKinds, .defaulters = pod::kDefaulters, .gated_fields = pod::kGatedFields};

}  // namespace kubelith
