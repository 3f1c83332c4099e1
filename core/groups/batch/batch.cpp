// Job and CronJob.
// Answers to pkg/apis/batch/validation and pkg/registry/batch.
#include <algorithm>
#include <string>

#include "core/base/time_zones.h"
#include "core/gen/gates.h"
#include "core/groups/apps/controllers.h"
#include "core/groups/batch/job_spec.h"
#include "core/groups/batch/schedule.h"
#include "core/groups/pod/pod.h"
#include "core/rules/generation.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using batch::v1::CronJob;
using batch::v1::Job;
using batch::v1::JobSpec;
using batch::v1::PodFailurePolicyOnPodConditionsPattern;

constexpr std::string_view kUidLabel = "batch.kubernetes.io/controller-uid";
constexpr std::string_view kNameLabel = "batch.kubernetes.io/job-name";

// The labels that the server gives a Job's pods. Jobs from before 1.27 have only the first two.
struct GeneratedLabel {
  std::string_view key;
  bool is_uid;
  String value(Job job) const { return is_uid ? job.metadata().uid() : job.metadata().name(); }
};
constexpr GeneratedLabel kGeneratedLabels[] = {
    {"controller-uid", true}, {"job-name", false}, {kUidLabel, true}, {kNameLabel, false}};

// The controller adds 11 characters to make the name of a Job.
constexpr size_t kLongestCronJobName = kLongestLabel - 11;

void default_condition_pattern(Editor& e, PodFailurePolicyOnPodConditionsPattern pattern) {
  // Earlier releases have this default in a Job, but not in a CronJob.
  if (e.since(Change::ConditionPatternDefault)) e.default_text(pattern.status(), "True");
}

void default_job(Editor& e, Job job) {
  const auto spec = job.spec();
  if (!spec.parallelism().is_set()) e.default_number(spec.completions(), 1);
  e.default_number(spec.parallelism(), 1);
  e.default_number(spec.backoff_limit(), spec.backoff_limit_per_index().is_set() ? INT32_MAX : 6);
  e.default_text(spec.completion_mode(), "NonIndexed");
  e.default_bool(spec.suspend(), false);
  e.default_bool(spec.manual_selector(), false);
  if (e.enabled(Gate::JobPodReplacementPolicy)) {
    e.default_text(spec.pod_replacement_policy(),
                   spec.pod_failure_policy().is_set() ? "Failed" : "TerminatingOrFailed");
  }
  for (const auto rule : spec.pod_failure_policy().rules()) {
    for (const auto pattern : rule.on_pod_conditions()) e.default_text(pattern.status(), "True");
  }
  const auto labels = spec.template_().metadata().labels();
  if (!labels.is_set() || !job.metadata().labels().empty()) return;
  // The server shares one map between the two, which prepare_job() looks for, unless it has a name to generate.
  e.put(job.metadata().labels(), job.metadata().name().is_set() ? labels.raw() : clone(e.arena(), labels.raw()));
}

void generate_selector(Editor& e, Job job) {
  const auto labels = job.spec().template_().metadata().labels();
  for (const GeneratedLabel& label : kGeneratedLabels) {
    if (!labels.contains(label.key)) e.set_entry(labels, label.key, label.value(job).value());
  }
  const auto selected = e.ensure(job.spec().selector()).match_labels();
  if (!selected.contains(kUidLabel)) e.set_entry(selected, kUidLabel, job.metadata().uid().value());
}

// A manifest never holds what the server generated, and `kubectl apply` leaves that in place. It is told from an edited
// copy of the stored Job by its uid, which the pipeline has lent it.
void keep_generated_selector(Editor& e, Job job, Job previous) {
  const bool is_manifest = job.metadata().uid().value().data() == previous.metadata().uid().value().data();
  if (!is_manifest || job.spec().selector().is_set() || previous.spec().manual_selector().value()) return;
  e.copy(job.spec().selector(), previous.spec().selector());
  const auto labels = job.spec().template_().metadata().labels();
  for (const GeneratedLabel& label : kGeneratedLabels) {
    const String before = previous.spec().template_().metadata().labels()[label.key];
    if (before.is_set() && !labels.contains(label.key)) e.set_entry(labels, label.key, before.value());
  }
}

void drop_limits_per_index(Editor& e, JobSpec spec) {
  e.drop(spec.backoff_limit_per_index(), Gate::JobBackoffLimitPerIndex);
  e.drop(spec.max_failed_indexes(), Gate::JobBackoffLimitPerIndex);
  const auto rules = spec.pod_failure_policy().rules();
  if (rules.empty()) return;
  const auto items = rules.raw().items();
  const auto end = std::remove_if(items.begin(), items.end(),
                                  [](Value rule) { return rule.get("action").as_string() == "FailIndex"; });
  e.put(rules, Value::list(e.arena(), {items.begin(), end}));
}

// The server drops these from a Job, but not from a CronJob's template.
void drop_gated_fields(Editor& e, JobSpec spec, JobSpec previous) {
  const auto is_off = [&](Gate gate, View before) { return !e.enabled(gate) && !before.is_set(); };
  if (is_off(Gate::JobManagedBy, previous)) e.drop(spec.managed_by(), Gate::JobManagedBy);
  if (is_off(Gate::JobSuccessPolicy, previous.success_policy())) e.drop(spec.success_policy(), Gate::JobSuccessPolicy);
  if (is_off(Gate::JobPodReplacementPolicy, previous.pod_replacement_policy())) {
    e.drop(spec.pod_replacement_policy(), Gate::JobPodReplacementPolicy);
  }
  if (is_off(Gate::JobBackoffLimitPerIndex, previous.backoff_limit_per_index())) drop_limits_per_index(e, spec);
}

void prepare_job(Editor& e, Job job, Job previous) {
  // A Job that took its template's labels takes the generated ones too.
  const auto labels = job.spec().template_().metadata().labels();
  const bool inherits =
      labels.is_set() && labels.raw().entries().data() == job.metadata().labels().raw().entries().data();
  if (!job.spec().manual_selector().value()) {
    if (previous.is_set()) {
      keep_generated_selector(e, job, previous);
    } else {
      generate_selector(e, job);
    }
  }
  if (inherits) e.copy(job.metadata().labels(), labels);
  drop_gated_fields(e, job.spec(), previous.spec());
  prepare_pod_template(e, job.spec().template_(), previous.spec().template_());
}

void check_generated_selector(Checker& c, Job job, Job previous) {
  const auto selector = job.spec().selector();
  if (job.spec().manual_selector().value() || !selector.is_set()) return;
  const auto had = previous.spec().template_().metadata().labels();
  const size_t count = !previous.is_set() || (had.contains(kUidLabel) && had.contains(kNameLabel)) ? 4 : 2;
  const auto labels = job.spec().template_().metadata().labels();
  Entry generated[std::size(kGeneratedLabels)];
  for (size_t i = 0; i < count; ++i) {
    const GeneratedLabel& label = kGeneratedLabels[i];
    const std::string_view wanted = label.value(job);
    generated[i] = {Value::string(c.arena(), label.key), Value::string(c.arena(), wanted)};
    if (const String found = labels[label.key]; !found.is_set()) {
      c.missing(Path(labels).key(label.key), "job-generated-label"_rule,
                concat("the server set this label to ", quote(wanted), "; keep it"));
    } else if (found != wanted) {
      c.invalid(found, "job-generated-label"_rule,
                concat("the server sets this label to the Job's ", label.is_uid ? "uid" : "name",
                       "; leave it to the server, or set manualSelector to true"));
    }
  }
  const Value expected = Value::map(c.arena(), {generated, count});
  if (is_usable(selector) && !matches(selector, Map<String>(&expected))) {
    c.invalid(selector, "job-generated-selector"_rule,
              "the server makes a Job's selector; leave it to the server, or set manualSelector to true");
  }
}

void check_indexed_host_names(Checker& c, Job job) {
  const int64_t completions = job.spec().completions().value();
  if (!is_indexed(job.spec()) || completions <= 0) return;
  const std::string last = concat(job.metadata().name().value(), '-', completions - 1);
  if (is_dns1123_label(last)) return;
  c.invalid(job.metadata().name(), "job-indexed-name"_rule,
            concat("the last pod's host name would be ", quote(last), ", which is not ", kDnsLabel.description));
}

bool has_stopped_for_suspension(Job job) {
  bool confirmed = !job.status().start_time().is_set();
  for (const auto condition : job.status().conditions()) {
    confirmed |= condition.type() == "Suspended" && condition.status() == "True";
  }
  return job.spec().suspend().value() && confirmed && job.status().active().value() == 0;
}

void adopt_scheduling(Editor& e, core::v1::PodTemplateSpec to, core::v1::PodTemplateSpec from) {
  e.put(to.metadata().labels(), from.metadata().labels().raw());
  e.put(to.metadata().annotations(), from.metadata().annotations().raw());
  e.put(to.spec().node_selector(), from.spec().node_selector().raw());
  e.put(to.spec().tolerations(), from.spec().tolerations().raw());
  e.put(to.spec().scheduling_gates(), from.spec().scheduling_gates().raw());
  const auto affinity = to.spec().affinity();
  if (from.spec().affinity().is_set()) {
    e.put(e.ensure(affinity).node_affinity(), from.spec().affinity().node_affinity().raw());
  } else if (!affinity.pod_affinity().is_set() && !affinity.pod_anti_affinity().is_set()) {
    e.clear(affinity);
  }
}

void adopt_resources(Editor& e, List<core::v1::Container> to, List<core::v1::Container> from) {
  for (size_t i = 0; i < std::min(to.size(), from.size()); ++i) e.put(to[i].resources(), from[i].resources().raw());
}

// The template is fixed, but for what a queue needs to change before a suspended Job runs.
void check_template_update(Checker& c, core::v1::PodTemplateSpec pod_template, Job previous) {
  const auto before = previous.spec().template_();
  if (!previous.spec().suspend().value()) {
    c.immutable(pod_template, before);
    return;
  }
  Editor e(c);
  const auto allowed = e.scratch<core::v1::PodTemplateSpec>(clone(c.arena(), before.raw()));
  const bool stopped = has_stopped_for_suspension(previous);
  if (c.enabled(Gate::MutableSchedulingDirectivesForSuspendedJobs) ? stopped
                                                                   : !previous.status().start_time().is_set()) {
    adopt_scheduling(e, allowed, pod_template);
  }
  if (stopped && c.enabled(Gate::MutablePodResourcesForSuspendedJobs)) {
    adopt_resources(e, allowed.spec().containers(), pod_template.spec().containers());
    adopt_resources(e, allowed.spec().init_containers(), pod_template.spec().init_containers());
    c.immutable(pod_template.spec(), allowed.spec());
  } else {
    c.immutable(pod_template, allowed);
  }
}

// The tags of its types keep the rest of `scheduling` as it is.
void check_group_policy_kept(Checker& c, batch::v1::JobSchedulingConfiguration now,
                             batch::v1::JobSchedulingConfiguration before) {
  if (!now.is_set() || !before.is_set()) return;
  const auto policy = now.scheduling_policy();
  const auto old_policy = before.scheduling_policy();
  if (policy.is_set() != old_policy.is_set() || policy.basic().is_set() != old_policy.basic().is_set()) {
    c.invalid(policy, "job-scheduling-policy-fixed"_rule, "only gang.minCount can change; undo the rest");
  }
}

void check_job_update(Checker& c, JobSpec spec, Job previous) {
  const auto before = previous.spec();
  if (!is_indexed(spec)) {
    c.immutable(spec.completions(), before.completions());
  } else if (spec.completions().is_set() && !same(spec.completions(), before.completions()) &&
             spec.completions().value() != spec.parallelism().value()) {
    c.invalid(spec.completions(), "job-elastic-completions"_rule, "to change this, give parallelism the same value");
  }
  c.immutable(spec.selector(), before.selector());
  c.immutable(spec.completion_mode(), before.completion_mode());
  c.immutable(spec.pod_failure_policy(), before.pod_failure_policy());
  c.immutable(spec.backoff_limit_per_index(), before.backoff_limit_per_index());
  c.immutable(spec.managed_by(), before.managed_by());
  c.immutable(spec.success_policy(), before.success_policy());
  check_template_update(c, spec.template_(), previous);
  check_group_policy_kept(c, spec.scheduling(), before.scheduling());
}

void check_job(Checker& c, Job job, Job previous) {
  const auto spec = job.spec();
  check_metadata_and_finalizers(c, job.metadata(), Scope::Namespaced);
  warn_of_name_in_pods(c, job.metadata(), previous.metadata());
  if (!previous.is_set() || c.before(Change::StoredJobSelectorForgiven)) check_generated_selector(c, job, previous);
  check_job_spec(c, spec, previous.spec(), is_new_generation(job.metadata(), previous.metadata()));
  if (!spec.selector().is_set()) {
    c.missing(spec.selector(), "selector-required"_rule,
              previous.is_set() ? "keep the selector that the Job was stored with"
                                : "add a selector, or remove manualSelector to have the server make one");
  }
  check_selector(c, spec.selector(), {.invalid_values = has_invalid_values(previous.spec().selector())});
  if (is_usable(spec.selector())) check_selects_template(c, spec.selector(), spec.template_());
  check_indexed_host_names(c, job);
  if (previous.is_set()) check_job_update(c, spec, previous);
}

void default_cron_job(Editor& e, CronJob job) {
  const auto spec = job.spec();
  e.default_text(spec.concurrency_policy(), "Allow");
  e.default_bool(spec.suspend(), false);
  e.default_number(spec.successful_jobs_history_limit(), 3);
  e.default_number(spec.failed_jobs_history_limit(), 1);
}

void prepare_cron_job(Editor& e, CronJob job, CronJob previous) {
  prepare_pod_template(e, job.spec().job_template().spec().template_(),
                       previous.spec().job_template().spec().template_());
}

bool names_time_zone(String schedule) { return schedule.value().find("TZ") != std::string_view::npos; }

void check_schedule(Checker& c, batch::v1::CronJobSpec spec, batch::v1::CronJobSpec previous) {
  const String schedule = spec.schedule();
  if (c.required(schedule)) {
    if (const std::string error = schedule_error(schedule); !error.empty()) {
      c.invalid(schedule, "cron-schedule"_rule, error);
    } else if (names_time_zone(schedule)) {
      const bool forgiven = names_time_zone(previous.schedule()) && !spec.time_zone().is_set();
      c.report(schedule, forgiven ? Reason::Warning : Reason::Invalid, "cron-zone-in-schedule"_rule,
               "take TZ or CRON_TZ out of the schedule, and name the zone in spec.timeZone");
    }
  }
  if (const String zone = spec.time_zone(); zone.is_set() && !same(zone, previous.time_zone()) && !is_time_zone(zone)) {
    c.invalid(zone, "cron-time-zone"_rule,
              concat(quote(zone), " is not in the IANA time zone database; write it as in Europe/Paris or Etc/UTC"));
  }
}

void check_cron_job(Checker& c, CronJob job, CronJob previous) {
  const auto spec = job.spec();
  check_metadata_named_once(c, job.metadata(), previous.metadata());
  warn_of_name_in_pods(c, job.metadata(), previous.metadata());
  if (const String name = job.metadata().name(); !previous.is_set() && name.size() > kLongestCronJobName) {
    c.invalid(name, "cron-job-name"_rule,
              concat("keep this within ", kLongestCronJobName, " characters, to leave room in the names of its Jobs"));
  }
  check_schedule(c, spec, previous.spec());
  c.one_of(spec.concurrency_policy(), {"Allow", "Forbid", "Replace"});
  c.non_negative(spec.starting_deadline_seconds());
  c.non_negative(spec.successful_jobs_history_limit());
  c.non_negative(spec.failed_jobs_history_limit());

  const auto job_spec = spec.job_template().spec();
  check_job_spec(c, job_spec, previous.spec().job_template().spec(),
                 is_new_generation(job.metadata(), previous.metadata()));
  constexpr std::string_view kOwnSelector = "each Job gets a selector of its own; remove this";
  if (job_spec.selector().is_set()) c.invalid(job_spec.selector(), "cron-job-selector"_rule, kOwnSelector);
  if (job_spec.manual_selector().value()) {
    c.not_supported(job_spec.manual_selector(), "cron-job-selector"_rule, kOwnSelector);
  }
}

constexpr KindRules kKinds[] = {
    kKindRules<CronJob, check_cron_job, kStatusSubresource | kGenerationOfSpec, prepare_cron_job>,
    kKindRules<Job, check_job, kStatusSubresource | kGenerationOfSpec, prepare_job>,
};

constexpr Defaulter kDefaulters[] = {
    kDefaulter<CronJob, default_cron_job>,
    kDefaulter<Job, default_job>,
    kDefaulter<PodFailurePolicyOnPodConditionsPattern, default_condition_pattern>,
};

}  // namespace

extern constexpr Group kBatchGroup{.kinds = kKinds, .defaulters = kDefaulters};

}  // namespace kubelith
