#include "core/admission/workloads.h"

#include <algorithm>
#include <map>

#include "core/admission/plugins/common.h"
#include "core/gen/apps_v1.h"
#include "core/gen/batch_v1.h"

namespace kubelith::admission {
namespace {

using apps::v1::DaemonSet;
using apps::v1::Deployment;
using apps::v1::ReplicaSet;
using apps::v1::StatefulSet;
using batch::v1::CronJob;
using batch::v1::Job;
using core::v1::PersistentVolumeClaim;
using core::v1::Pod;
using core::v1::PodTemplateSpec;
using core::v1::ReplicationController;
using meta::v1::ObjectMeta;

// Three of four hashes of a template have ten characters, and every change of the template draws another.
constexpr std::string_view kHash = "xxxxxxxxxx";
constexpr std::string_view kScheduledMinute = "30000000";
constexpr std::string_view kRevisionLabel = "controller-revision-hash";
constexpr size_t kLongestName = 253;
constexpr size_t kLongestPrefix = 58;  // of a generated name

ObjectMeta metadata_in(View object) { return ObjectMeta(member_of(object, "metadata").slot()); }

std::vector<Step> spec_field(std::string_view name) { return {{Step::Field, "spec"}, {Step::Field, name}}; }

// An empty T in the parent's namespace, with the labels and annotations of `pattern`.
template <class T>
T new_object(Editor& e, std::string_view api_version, std::string_view kind, View parent, ObjectMeta pattern) {
  const T object = e.scratch<T>(e.zero_record(T::kType));
  e.set_text(object.api_version(), api_version);
  e.set_text(object.kind(), kind);
  e.copy(object.metadata().namespace_(), metadata_in(parent).namespace_());
  e.copy(object.metadata().labels(), pattern.labels());
  e.copy(object.metadata().annotations(), pattern.annotations());
  return object;
}

void set_owner(Editor& e, ObjectMeta metadata, std::string_view api_version, std::string_view kind, View parent) {
  const auto owner = e.append_record(metadata.owner_references());
  e.set_text(owner.api_version(), api_version);
  e.set_text(owner.kind(), kind);
  e.copy(owner.name(), metadata_in(parent).name());
  e.copy(owner.uid(), metadata_in(parent).uid());
  e.set_bool(owner.controller(), true);
  e.set_bool(owner.block_owner_deletion(), true);
}

template <class... Parts>
std::string_view joined(Editor& e, const Parts&... parts) {
  return e.arena().copy(concat(parts...));
}

Pod new_pod(Editor& e, std::string_view api_version, std::string_view kind, View workload) {
  const PodTemplateSpec pattern = pod_template_of(workload);
  const auto pod = new_object<Pod>(e, "v1", "Pod", workload, pattern.metadata());
  const std::string_view name = metadata_in(workload).name();
  e.set_text(pod.metadata().generate_name(), name.size() < kLongestName ? joined(e, name, '-') : name);
  e.copy(pod.metadata().finalizers(), pattern.metadata().finalizers());
  set_owner(e, pod.metadata(), api_version, kind, workload);
  e.copy(pod.spec(), pattern.spec());
  return pod;
}

Value replica_set_of(Editor& e, Deployment deployment) {
  const auto spec = deployment.spec();
  const auto set = new_object<ReplicaSet>(e, "apps/v1", "ReplicaSet", deployment, spec.template_().metadata());
  const std::string_view name = deployment.metadata().name().value().substr(0, kLongestName - kHash.size() - 1);
  e.set_text(set.metadata().name(), joined(e, name, '-', kHash));
  const Map<String> annotations = set.metadata().annotations();
  e.copy(annotations, deployment.metadata().annotations());
  e.erase_entry(annotations, "kubectl.kubernetes.io/last-applied-configuration");
  e.set_entry(annotations, "deployment.kubernetes.io/revision", "1");
  e.set_entry(annotations, "deployment.kubernetes.io/desired-replicas", joined(e, spec.replicas().value()));
  set_owner(e, set.metadata(), "apps/v1", "Deployment", deployment);
  e.copy(set.spec().replicas(), spec.replicas());
  e.copy(set.spec().min_ready_seconds(), spec.min_ready_seconds());
  e.copy(set.spec().selector(), spec.selector());
  e.copy(set.spec().template_(), spec.template_());
  for (const Map<String> labels :
       {set.metadata().labels(), set.spec().selector().match_labels(), set.spec().template_().metadata().labels()}) {
    e.set_entry(labels, "pod-template-hash", kHash);
  }
  return set.raw();
}

Value job_of(Editor& e, CronJob cron_job) {
  const auto pattern = cron_job.spec().job_template();
  const auto job = new_object<Job>(e, "batch/v1", "Job", cron_job, pattern.metadata());
  e.set_text(job.metadata().name(), joined(e, cron_job.metadata().name().value(), '-', kScheduledMinute));
  e.set_entry(job.metadata().annotations(), "batch.kubernetes.io/cronjob-scheduled-timestamp", "2027-01-15T08:00:00Z");
  set_owner(e, job.metadata(), "batch/v1", "CronJob", cron_job);
  e.copy(job.spec(), pattern.spec());
  return job.raw();
}

void add_index_variable(Editor& e, core::v1::Container container, std::string_view label) {
  constexpr std::string_view kName = "JOB_COMPLETION_INDEX";
  for (const auto variable : container.env()) {
    if (variable.name() == kName) return;
  }
  const auto variable = e.append_record(container.env());
  e.set_text(variable.name(), kName);
  e.set_text(e.ensure(e.ensure(variable.value_from()).field_ref()).field_path(),
             joined(e, "metadata.labels['", label, "']"));
}

Value pod_of_job(Editor& e, Job job) {
  const Pod pod = new_pod(e, "batch/v1", "Job", job);
  e.append(pod.metadata().finalizers(), Value::string(e.arena(), "batch.kubernetes.io/job-tracking"));
  if (job.spec().completion_mode() != "Indexed") return pod.raw();
  constexpr std::string_view kIndexKey = "batch.kubernetes.io/job-completion-index";
  const std::string_view name = job.metadata().name();
  const std::string_view index = joined(e, std::max<int64_t>(job.spec().completions().value() - 1, 0));
  e.set_entry(pod.metadata().labels(), kIndexKey, index);
  e.set_entry(pod.metadata().annotations(), kIndexKey, index);
  e.set_text(pod.metadata().generate_name(),
             joined(e, name.substr(0, kLongestPrefix - index.size() - 2), '-', index, '-'));
  e.set_text(pod.spec().hostname(), joined(e, name, '-', index));
  for (const auto container : pod.spec().init_containers()) add_index_variable(e, container, kIndexKey);
  for (const auto container : pod.spec().containers()) add_index_variable(e, container, kIndexKey);
  return pod.raw();
}

// The last pod has the longest name.
int64_t last_ordinal(StatefulSet set) {
  return set.spec().ordinals().start().value() + std::max<int64_t>(set.spec().replicas().value() - 1, 0);
}

std::string_view last_claim_name(Editor& e, StatefulSet set, PersistentVolumeClaim pattern) {
  return joined(e, pattern.metadata().name().value(), '-', set.metadata().name().value(), '-', last_ordinal(set));
}

// A claim takes the place of the template's volume of its name. The others stay where they are written.
void mount_claims(Editor& e, StatefulSet set, core::v1::PodSpec spec) {
  const std::span<const Value> written = spec.volumes().raw().items();
  std::vector<Value> volumes(written.begin(), written.end());
  std::map<std::string_view, size_t> places;
  for (size_t i = 0; i < volumes.size(); ++i) places.emplace(spec.volumes()[i].name().value(), i);
  for (const PersistentVolumeClaim pattern : set.spec().volume_claim_templates()) {
    const auto volume = e.scratch<core::v1::Volume>(e.zero_record(core::v1::Volume::kType));
    e.copy(volume.name(), pattern.metadata().name());
    e.set_text(e.ensure(volume.persistent_volume_claim()).claim_name(), last_claim_name(e, set, pattern));
    const auto [place, is_new] = places.emplace(volume.name().value(), volumes.size());
    (is_new ? volumes.emplace_back() : volumes[place->second]) = volume.raw();
  }
  if (!volumes.empty()) e.put(spec.volumes(), Value::list(e.arena(), volumes));
}

Value pod_of_stateful_set(Editor& e, StatefulSet set) {
  const Pod pod = new_pod(e, "apps/v1", "StatefulSet", set);
  const std::string_view name = joined(e, set.metadata().name().value(), '-', last_ordinal(set));
  const Map<String> labels = pod.metadata().labels();
  e.set_text(pod.metadata().name(), name);
  e.set_entry(labels, "statefulset.kubernetes.io/pod-name", name);
  e.set_entry(labels, "apps.kubernetes.io/pod-index", joined(e, last_ordinal(set)));
  e.set_entry(labels, kRevisionLabel, joined(e, set.metadata().name().value(), '-', kHash));
  e.set_text(pod.spec().hostname(), name);
  e.copy(pod.spec().subdomain(), set.spec().service_name());
  mount_claims(e, set, pod.spec());
  return pod.raw();
}

void tolerate(Editor& e, core::v1::PodSpec spec, std::string_view key, std::string_view effect) {
  for (const auto written : spec.tolerations()) {
    if (written.key() == key && written.effect() == effect && written.operator_() == "Exists" &&
        written.value().empty()) {
      return e.clear(written.toleration_seconds());
    }
  }
  const auto toleration = e.append_record(spec.tolerations());
  e.set_text(toleration.key(), key);
  e.set_text(toleration.operator_(), "Exists");
  e.set_text(toleration.effect(), effect);
}

Value pod_of_daemon_set(Editor& e, DaemonSet set) {
  const Pod pod = new_pod(e, "apps/v1", "DaemonSet", set);
  const core::v1::PodSpec spec = pod.spec();
  e.set_entry(pod.metadata().labels(), kRevisionLabel, kHash);
  e.set_entry(pod.metadata().labels(), "pod-template-generation", "1");
  for (const std::string_view key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    tolerate(e, spec, key, "NoExecute");
  }
  for (const std::string_view key : {"node.kubernetes.io/disk-pressure", "node.kubernetes.io/memory-pressure",
                                     "node.kubernetes.io/pid-pressure", "node.kubernetes.io/unschedulable"}) {
    tolerate(e, spec, key, "NoSchedule");
  }
  if (spec.host_network().value()) tolerate(e, spec, "node.kubernetes.io/network-unavailable", "NoSchedule");

  // The controller has chosen the node, and the pod's own terms give way to that node's name.
  const auto required =
      e.ensure(e.ensure(spec.affinity()).node_affinity()).required_during_scheduling_ignored_during_execution();
  e.reset(required);
  const auto by_name = e.append_record(e.append_record(required.node_selector_terms()).match_fields());
  e.set_text(by_name.key(), "metadata.name");
  e.set_text(by_name.operator_(), "In");
  e.append(by_name.values(), Value::string(e.arena(), "node"));
  return pod.raw();
}

Offspring claim_of_stateful_set(Editor& e, StatefulSet set, size_t index) {
  const PersistentVolumeClaim pattern = set.spec().volume_claim_templates()[index];
  const auto claim = new_object<PersistentVolumeClaim>(e, "v1", "PersistentVolumeClaim", set, pattern.metadata());
  e.set_text(claim.metadata().name(), last_claim_name(e, set, pattern));
  merge_entries(e, claim.metadata().labels(), set.spec().selector().match_labels().raw(), true);
  e.copy(claim.metadata().finalizers(), pattern.metadata().finalizers());
  e.copy(claim.spec(), pattern.spec());
  std::vector<Step> source = spec_field("volumeClaimTemplates");
  source.push_back({Step::Index, {}, index});
  return {claim.raw(), "statefulset-controller", std::move(source)};
}

Offspring claim_of_pod(Editor& e, Pod pod, size_t index) {
  const core::v1::Volume volume = pod.spec().volumes()[index];
  const auto pattern = volume.ephemeral().volume_claim_template();
  const auto claim = new_object<PersistentVolumeClaim>(e, "v1", "PersistentVolumeClaim", pod, pattern.metadata());
  e.set_text(claim.metadata().name(), joined(e, pod.metadata().name().value(), '-', volume.name().value()));
  set_owner(e, claim.metadata(), "v1", "Pod", pod);
  e.copy(claim.spec(), pattern.spec());
  std::vector<Step> source = spec_field("volumes");
  source.insert(source.end(),
                {{Step::Index, {}, index}, {Step::Field, "ephemeral"}, {Step::Field, "volumeClaimTemplate"}});
  return {claim.raw(), "ephemeral-volume-controller", std::move(source)};
}

}  // namespace

PodTemplateSpec pod_template_of(View object) {
  const Value* slot = object.slot();
  switch (object.raw().type()) {
    case core::v1::PodTemplate::kType: return core::v1::PodTemplate(slot).template_();
    case ReplicationController::kType: return ReplicationController(slot).spec().template_();
    case ReplicaSet::kType: return ReplicaSet(slot).spec().template_();
    case Deployment::kType: return Deployment(slot).spec().template_();
    case StatefulSet::kType: return StatefulSet(slot).spec().template_();
    case DaemonSet::kType: return DaemonSet(slot).spec().template_();
    case Job::kType: return Job(slot).spec().template_();
    case CronJob::kType: return CronJob(slot).spec().job_template().spec().template_();
    default: return {};
  }
}

Offspring child_of(Editor& e, View workload) {
  const Value* slot = workload.slot();
  switch (workload.raw().type()) {
    // A ReplicaSet has its template where its Deployment has.
    case Deployment::kType: return {replica_set_of(e, Deployment(slot)), "deployment-controller", {}};
    case CronJob::kType: return {job_of(e, CronJob(slot)), "cronjob-controller", spec_field("jobTemplate")};
    case ReplicationController::kType:
      return {new_pod(e, "v1", "ReplicationController", workload).raw(), "replication-controller",
              spec_field("template")};
    case ReplicaSet::kType:
      return {new_pod(e, "apps/v1", "ReplicaSet", workload).raw(), "replicaset-controller", spec_field("template")};
    case StatefulSet::kType:
      return {pod_of_stateful_set(e, StatefulSet(slot)), "statefulset-controller", spec_field("template")};
    case DaemonSet::kType:
      return {pod_of_daemon_set(e, DaemonSet(slot)), "daemon-set-controller", spec_field("template")};
    case Job::kType: return {pod_of_job(e, Job(slot)), "job-controller", spec_field("template")};
    default: return {};
  }
}

Offspring revision_of(Editor& e, View workload) {
  const bool is_stateful = workload.raw().type() == StatefulSet::kType;
  if (!is_stateful && workload.raw().type() != DaemonSet::kType) return {};
  constexpr size_t kLongestRevisionPrefix = 223;
  const auto revision = new_object<apps::v1::ControllerRevision>(e, "apps/v1", "ControllerRevision", workload,
                                                                 pod_template_of(workload).metadata());
  const std::string_view name = metadata_in(workload).name();
  e.set_text(revision.metadata().name(),
             is_stateful ? joined(e, name.substr(0, kLongestRevisionPrefix), '-', kHash) : joined(e, name, '-', kHash));
  e.copy(revision.metadata().annotations(), metadata_in(workload).annotations());
  e.set_entry(revision.metadata().labels(), is_stateful ? "controller.kubernetes.io/hash" : kRevisionLabel, kHash);
  set_owner(e, revision.metadata(), "apps/v1", is_stateful ? "StatefulSet" : "DaemonSet", workload);
  e.set_entry(revision.data(), "spec", Value::map(e.arena(), {}));
  e.set_number(revision.revision(), 1);
  return {revision.raw(), is_stateful ? "statefulset-controller" : "daemon-set-controller", spec_field("template")};
}

std::vector<Offspring> claims_of(Editor& e, View parent) {
  std::vector<Offspring> claims;
  if (parent.raw().type() == StatefulSet::kType) {
    const StatefulSet set(parent.slot());
    for (size_t i = 0; i < std::min(set.spec().volume_claim_templates().size(), kMostClaims); ++i)
      claims.push_back(claim_of_stateful_set(e, set, i));
  } else if (parent.raw().type() == Pod::kType) {
    const Pod pod(parent.slot());
    for (size_t i = 0; i < pod.spec().volumes().size() && claims.size() < kMostClaims; ++i) {
      if (pod.spec().volumes()[i].ephemeral().is_set()) claims.push_back(claim_of_pod(e, pod, i));
    }
  }
  return claims;
}

}  // namespace kubelith::admission
