#include "core/admission/rollout.h"

#include <algorithm>

#include "core/admission/workloads.h"
#include "core/gen/apps_v1.h"
#include "core/gen/batch_v1.h"
#include "core/groups/pod/spec.h"

namespace kubelith::admission {
namespace {

Quantity times(Quantity each, int64_t count) {
  Quantity total;
  for (; count > 0; count /= 2, each += each) {
    if (count % 2 != 0) total += each;
  }
  return total;
}

int64_t share_of(IntOrString amount, int64_t whole, bool rounds_up) {
  if (!amount.is_string()) return amount.number();
  const int64_t percent =
      std::min<int64_t>(parse_int64(amount.text().substr(0, amount.text().size() - 1)).value_or(0), INT32_MAX);
  return (percent * whole + (rounds_up ? 99 : 0)) / 100;
}

struct Revision {
  View now;
  View before;
  bool is_live;

  bool changes_template() const { return !same(pod_template_of(now), pod_template_of(before)); }
  // A count from the previous status if a controller has written that, and else `assumed`.
  int64_t running(std::string_view field, int64_t assumed) const {
    const Value status = before.raw().get("status");
    if (!before.is_set()) return 0;
    const bool is_counted = is_live && status.get("observedGeneration").as_int() != 0;
    // The previous object has not been checked.
    return std::max<int64_t>(is_counted ? status.get(field).as_int() : assumed, 0);
  }
  int64_t running_replicas() const { return running("replicas", before.raw().get("spec").get("replicas").as_int()); }

  Rollout toward(int64_t wanted, int64_t running, bool replaces) const {
    // Nothing shows that a previous manifest ever got its pods, so they are made again on paper, and take no more.
    const bool is_same = !changes_template();
    if ((replaces && !is_same) || (is_same && !is_live)) return {wanted, running};
    return {std::max<int64_t>(wanted - running, 0), std::max<int64_t>(running - wanted, 0)};
  }
};

Rollout of_deployment(const Revision& revision) {
  const auto spec = apps::v1::Deployment(revision.now.slot()).spec();
  if (spec.paused().value()) return {};
  const int64_t wanted = spec.replicas().value();
  Rollout rollout = revision.toward(wanted, revision.running_replicas(), true);
  if (spec.strategy().type() != "RollingUpdate" || !revision.changes_template()) return rollout;
  const auto limits = spec.strategy().rolling_update();
  int64_t unavailable = share_of(limits.max_unavailable(), wanted, false);
  if (unavailable == 0 && share_of(limits.max_surge(), wanted, true) == 0) unavailable = 1;
  rollout.removed_ahead = rollout.removed - (wanted - unavailable);
  return rollout;
}

bool tolerates_taint(core::v1::PodSpec pod, core::v1::Taint taint) {
  return taint.effect() == "PreferNoSchedule" || pod::any_item(pod.tolerations(), [&](core::v1::Toleration toleration) {
           return (toleration.key().empty() || toleration.key() == taint.key()) &&
                  (toleration.effect().empty() || toleration.effect() == taint.effect()) &&
                  (toleration.operator_() == "Exists" || toleration.value() == taint.value());
         });
}

bool takes_daemon(core::v1::Node node, core::v1::PodSpec pod) {
  for (const auto [label, value] : pod.node_selector()) {
    if (!node.metadata().labels().contains(label) || node.metadata().labels()[label] != value) return false;
  }
  if (!pod.node_name().empty() && pod.node_name() != node.metadata().name()) return false;
  return !pod::any_item(node.spec().taints(), [&](core::v1::Taint taint) { return !tolerates_taint(pod, taint); });
}

Rollout of_daemon_set(const store::Store& store, const Revision& revision, core::v1::PodSpec pod) {
  const auto spec = apps::v1::DaemonSet(revision.now.slot()).spec();
  // Where the nodes cannot be counted, or none fits today, there will be one some day.
  int64_t nodes = 0;
  if (spec.template_()
          .spec()
          .affinity()
          .node_affinity()
          .required_during_scheduling_ignored_during_execution()
          .is_set()) {
    nodes = revision.running("desiredNumberScheduled", 0);
  } else {
    for (const store::Item* node : store.list({"", "Node"}))
      nodes += takes_daemon(node->as<core::v1::Node>(), pod) ? 1 : 0;
  }
  if (nodes == 0) nodes = std::max<int64_t>(revision.running("desiredNumberScheduled", 1), 1);
  const bool is_rolling = spec.update_strategy().type() == "RollingUpdate";
  Rollout rollout = revision.toward(nodes, revision.running("currentNumberScheduled", nodes), is_rolling);
  if (revision.changes_template() && share_of(spec.update_strategy().rolling_update().max_surge(), nodes, true) > 0) {
    rollout.removed_ahead = rollout.removed - nodes;
  }
  return rollout;
}

Rollout of_stateful_set(const Revision& revision) {
  const auto spec = apps::v1::StatefulSet(revision.now.slot()).spec();
  const int64_t running = revision.running_replicas();
  Rollout rollout = revision.toward(spec.replicas().value(), running, spec.update_strategy().type() != "OnDelete");
  // The pods below the partition stay as they are.
  const int64_t kept =
      std::min({spec.update_strategy().rolling_update().partition().value(), rollout.made, rollout.removed});
  if (!revision.changes_template()) return rollout;
  return {rollout.made - kept, rollout.removed - kept};
}

int64_t pods_at_once(batch::v1::JobSpec spec, int64_t succeeded) {
  if (spec.suspend().value() || (spec.managed_by().is_set() && spec.managed_by() != "kubernetes.io/job-controller"))
    return 0;
  const int64_t most = spec.parallelism().is_set() ? std::max<int64_t>(spec.parallelism().value(), 0) : 1;
  if (!spec.completions().is_set()) return succeeded > 0 ? 0 : most;
  return std::clamp<int64_t>(spec.completions().value() - succeeded, 0, most);
}

Rollout of_job(const Revision& revision) {
  const batch::v1::Job before(revision.before.slot());
  const auto has_ended = [](batch::v1::JobCondition condition) {
    return condition.status() == "True" && (condition.type() == "Complete" || condition.type() == "Failed");
  };
  if (pod::any_item(before.status().conditions(), has_ended)) return {};
  int64_t running = before.is_set() ? pods_at_once(before.spec(), 0) : 0;
  if (before.status().start_time().is_set()) running = std::max<int64_t>(before.status().active().value(), 0);
  return revision.toward(pods_at_once(batch::v1::Job(revision.now.slot()).spec(), before.status().succeeded().value()),
                         running, false);
}

Rollout of_cron_job(const Revision& revision) {
  const auto spec = batch::v1::CronJob(revision.now.slot()).spec();
  if (spec.suspend().value()) return {};
  // The pods of a run that is going on are in the quota's count, and will have left it.
  const batch::v1::CronJob before(revision.before.slot());
  const int64_t running = before.status().active().empty() ? 0 : pods_at_once(before.spec().job_template().spec(), 0);
  return {.made = pods_at_once(spec.job_template().spec(), 0), .removed = running, .is_passing = true};
}

}  // namespace

Quantity Rollout::lasting(const Quantity& each_new, const Quantity& each_old) const {
  return is_passing ? Quantity() : times(each_new, made) - times(each_old, removed);
}

Quantity Rollout::peak(const Quantity& each_new, const Quantity& each_old) const {
  const auto with = [&](int64_t new_pods) {
    return times(each_new, new_pods) - times(each_old, std::clamp<int64_t>(removed_ahead + new_pods - 1, 0, removed));
  };
  if (made == 0) return lasting(each_new, each_old);
  // The use changes evenly, but for where old pods start to go and where the last has gone.
  Quantity most = std::max(with(1), with(made));
  for (const int64_t turn : {1 - removed_ahead, removed + 1 - removed_ahead}) {
    most = std::max(most, with(std::clamp<int64_t>(turn, 1, made)));
  }
  return most;
}

Rollout rollout_of(const store::Store& store, View workload, View previous, bool is_live, core::v1::PodSpec pod) {
  const Revision revision{workload, previous, is_live};
  switch (workload.raw().type()) {
    case apps::v1::Deployment::kType: return of_deployment(revision);
    case apps::v1::DaemonSet::kType: return of_daemon_set(store, revision, pod);
    case apps::v1::StatefulSet::kType: return of_stateful_set(revision);
    case batch::v1::Job::kType: return of_job(revision);
    case batch::v1::CronJob::kType: return of_cron_job(revision);
    default:
      return revision.toward(workload.raw().get("spec").get("replicas").as_int(), revision.running_replicas(), false);
  }
}

int64_t missing_claims(const store::Store& store, View stateful_set, View previous, std::string_view last_name) {
  const apps::v1::StatefulSet set(stateful_set.slot());
  const int64_t first = set.spec().ordinals().start().value();
  const int64_t wanted = set.spec().replicas().value();
  const std::string_view prefix = last_name.substr(0, last_name.rfind('-') + 1);
  // Claims outlive their pods, and even their StatefulSet. They were made in order.
  int64_t present = apps::v1::StatefulSet(previous.slot()).spec().replicas().value();
  while (present < wanted && store.find({"", "PersistentVolumeClaim"}, set.metadata().namespace_(),
                                        concat(prefix, first + present)) != nullptr) {
    ++present;
  }
  return std::max<int64_t>(wanted - present, 0);
}

}  // namespace kubelith::admission
