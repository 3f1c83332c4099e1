// Writes to the status of Jobs and CronJobs.
#include "core/groups/status.h"

#include <optional>
#include <vector>

#include "core/gen/batch_v1.h"
#include "core/gen/gates.h"
#include "core/rules/string_set.h"

namespace kubelith::subresources {
namespace {

using batch::v1::CronJob;
using batch::v1::Job;
using batch::v1::JobStatus;

struct IndexRange {
  int64_t first;
  int64_t last;
};

// "1,3-5", in rising order and below `completions`. Nothing if `text` is not that.
std::optional<std::vector<IndexRange>> parse_indexes(std::string_view text, int64_t completions) {
  std::vector<IndexRange> ranges;
  if (text.empty()) return ranges;
  for (const std::string_view part : split(text, ',')) {
    const std::vector<std::string_view> ends = split(part, '-');
    const std::optional<int64_t> first = parse_int64(ends.front());
    const std::optional<int64_t> last = parse_int64(ends.back());
    if (ends.size() > 2 || !first || !last || *last >= completions) return std::nullopt;
    if ((ends.size() == 2 && *first >= *last) || (!ranges.empty() && *first <= ranges.back().last)) return std::nullopt;
    ranges.push_back({*first, *last});
  }
  return ranges;
}

bool overlap(const std::vector<IndexRange>& ranges, const std::vector<IndexRange>& others) {
  auto other = others.begin();
  for (const IndexRange& range : ranges) {
    while (other != others.end() && other->last < range.first) ++other;
    if (other != others.end() && other->first <= range.last) return true;
  }
  return false;
}

// Which of a Job's conditions are true.
struct Outcome {
  explicit Outcome(JobStatus status)
      : complete(has_condition(status.conditions(), "Complete")),
        failed(has_condition(status.conditions(), "Failed")),
        will_complete(has_condition(status.conditions(), "SuccessCriteriaMet")),
        will_fail(has_condition(status.conditions(), "FailureTarget")) {}
  bool finished() const { return complete || failed; }

  bool complete;
  bool failed;
  bool will_complete;
  bool will_fail;
};

// The server holds a rule against a write only if that changes something that the rule reads, so that a status from
// before the rule can stay.
class JobStatusCheck {
 public:
  JobStatusCheck(Checker& c, Job job, Job previous)
      : c_(c), spec_(job.spec()), status_(job.status()), before_(previous.status()), now_(status_), was_(before_) {}

  void run() {
    for (const Int count :
         {status_.active(), status_.succeeded(), status_.failed(), status_.ready(), status_.terminating()})
      c_.non_negative(count);
    check_uncounted_pods();
    check_success_criteria();
    // The rest came with other controllers than the built-in one.
    if (!c_.enabled(Gate::JobManagedBy)) return;
    check_outcome();
    check_counts();
    check_start_time();
    check_completion_time();
    check_indexes();
  }

 private:
  template <class Field>
  bool changed(Field (JobStatus::*field)() const) const {
    const View now = (status_.*field)();
    const View before = (before_.*field)();
    return now.is_set() != before.is_set() || !same(now, before);
  }
  bool is_indexed() const { return spec_.completion_mode() == "Indexed"; }
  bool finishes() const { return now_.finished() && !was_.finished(); }
  void refuse_conditions(std::string_view message) { c_.invalid(status_.conditions(), "job-conditions"_rule, message); }

  void check_uncounted_pods() {
    StringSet seen(c_.arena());
    const auto uncounted = status_.uncounted_terminated_pods();
    for (const List<String> uids : {uncounted.succeeded(), uncounted.failed()}) {
      for (const String uid : uids) {
        if (uid.empty()) {
          c_.invalid(uid, "job-uncounted-pods"_rule, "give the pod's uid");
        } else if (!seen.insert(uid)) {
          c_.duplicate(uid, "job-uncounted-pods"_rule, "list each pod once, as succeeded or as failed");
        }
      }
    }
  }

  void check_success_criteria() {
    if (was_.will_complete && !now_.will_complete) refuse_conditions("once true, SuccessCriteriaMet stays true");
    if (!now_.will_complete) {
      if (spec_.success_policy().is_set() && now_.complete)
        refuse_conditions("a Job with a successPolicy is Complete only with SuccessCriteriaMet; add that");
      return;
    }
    if (now_.failed || now_.will_fail)
      refuse_conditions("SuccessCriteriaMet goes with neither Failed nor FailureTarget");
    if (was_.complete && !was_.will_complete) refuse_conditions("SuccessCriteriaMet cannot be added to a Complete Job");
    const bool is_for_any_job = c_.enabled(Gate::JobManagedBy) || c_.enabled(Gate::JobPodReplacementPolicy);
    if (!is_for_any_job && !was_.will_complete && !(is_indexed() && spec_.success_policy().is_set()))
      refuse_conditions("only an Indexed Job with a successPolicy can have SuccessCriteriaMet");
  }

  void check_outcome() {
    if ((was_.complete && !now_.complete) || (was_.failed && !now_.failed) || (was_.will_fail && !now_.will_fail))
      refuse_conditions("once true, Complete, Failed and FailureTarget stay true");
    const bool completes = now_.complete && !was_.complete;
    const bool fails = now_.failed && !was_.failed;
    if (now_.complete && ((now_.failed && (completes || fails)) || (now_.will_fail && (completes || !was_.will_fail))))
      refuse_conditions("Complete goes with neither Failed nor FailureTarget");
    if (now_.failed && !now_.will_fail && (fails || changed(&JobStatus::failed_indexes)))
      refuse_conditions("a Job is Failed only with FailureTarget; add that condition");
    if (completes && !now_.will_complete)
      refuse_conditions("a Job is Complete only with SuccessCriteriaMet; add that condition");
  }

  void check_counts() {
    check_not_decreased(c_, status_.failed(), before_.failed());
    // Such a Job can be scaled down, and then forgets the indexes that it no longer has.
    const bool is_elastic = is_indexed() && same(spec_.completions(), spec_.parallelism());
    if (!is_elastic) check_not_decreased(c_, status_.succeeded(), before_.succeeded());
    if (status_.ready().is_set() && (changed(&JobStatus::ready) || changed(&JobStatus::active)))
      check_within(c_, status_.ready(), status_.active(), "active");

    if (!now_.finished()) return;
    for (const auto field : {&JobStatus::active, &JobStatus::terminating}) {
      if (const Int count = (status_.*field)(); count.value() > 0 && (finishes() || changed(field)))
        c_.invalid(count, "job-finished-with-pods"_rule, "a Job is finished only when this is 0");
    }
    const auto uncounted = status_.uncounted_terminated_pods();
    const bool has_uncounted = !uncounted.succeeded().empty() || !uncounted.failed().empty();
    if (has_uncounted && (finishes() || changed(&JobStatus::uncounted_terminated_pods)))
      c_.invalid(uncounted, "job-finished-with-pods"_rule, "a Job is finished only when all of its pods are counted");
  }

  void check_start_time() {
    const TimeText start = status_.start_time();
    const bool moved = changed(&JobStatus::start_time);
    const bool is_suspended = spec_.suspend().value();
    const bool never_starts = is_suspended && spec_.completions().is_set() && spec_.completions().value() == 0;
    const bool resumes =
        has_condition(before_.conditions(), "Suspended") && has_condition(status_.conditions(), "Suspended", "False");
    if (now_.finished() && !start.is_set() && (finishes() || moved) && !never_starts) {
      c_.missing(start, "job-start-time"_rule, "a finished Job says when it started");
    } else if (moved && before_.start_time().is_set() && !is_suspended && !resumes) {
      c_.missing(start, "job-start-time"_rule,
                 concat("this can change only while the Job is suspended; keep ", before_.start_time().text()));
    }
  }

  void check_completion_time() {
    const TimeText end = status_.completion_time();
    const bool moved = changed(&JobStatus::completion_time);
    if (end.is_set() != now_.complete && (moved || now_.complete != was_.complete)) {
      c_.report(end, now_.complete ? Reason::Required : Reason::Invalid, "job-completion-time"_rule,
                "a Job has a completionTime exactly when it has the condition Complete");
    }
    if (!end.is_set()) return;
    const TimeText start = status_.start_time();
    if (moved && before_.completion_time().is_set()) {
      c_.invalid(end, "job-completion-time"_rule,
                 concat("once set, this stays; keep ", before_.completion_time().text()));
    } else if (start.is_set() && is_earlier(end, start) && (moved || changed(&JobStatus::start_time))) {
      c_.invalid(end, "job-completion-time"_rule, concat("this is before startTime, which is ", start.text()));
    }
  }

  void check_indexes() {
    const String completed = status_.completed_indexes();
    const String failed = status_.failed_indexes();
    const bool completed_changed = changed(&JobStatus::completed_indexes);
    const bool failed_changed = changed(&JobStatus::failed_indexes);
    if (completed_changed && !completed.empty() && !is_indexed())
      c_.invalid(completed, "job-indexes"_rule, "only an Indexed Job has indexes; remove this");
    if (failed_changed && failed.is_set() && !spec_.backoff_limit_per_index().is_set())
      c_.invalid(failed, "job-indexes"_rule, "indexes fail only in a Job with backoffLimitPerIndex; remove this");
    if (!spec_.completions().is_set() || (!completed_changed && !failed_changed)) return;

    const int64_t completions = spec_.completions().value();
    const auto parse = [&](String indexes, bool is_checked) {
      auto ranges = parse_indexes(indexes, completions);
      if (!ranges && is_checked) {
        c_.invalid(indexes, "job-indexes"_rule,
                   concat("list indexes below ", completions, " in rising order, as in \"1,3-5\""));
      }
      return ranges.value_or(std::vector<IndexRange>());
    };
    const std::vector<IndexRange> completed_ranges = parse(completed, completed_changed);
    if (overlap(completed_ranges, parse(failed, failed_changed)))
      c_.invalid(failed, "job-indexes"_rule, "an index cannot have both failed and completed; list it once");
  }

  Checker& c_;
  batch::v1::JobSpec spec_;
  JobStatus status_;
  JobStatus before_;
  Outcome now_;
  Outcome was_;
};

void check_job_status(Checker& c, Job job, Job previous) {
  check_finalizer_names(c, job.metadata());
  JobStatusCheck(c, job, previous).run();
}

constexpr SubresourceRules kRules[] = {kStatusRules<CronJob>, kStatusRules<Job, check_job_status>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kBatch = kRules;

}  // namespace kubelith::subresources
