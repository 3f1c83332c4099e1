// Answers to pkg/apis/batch/validation.
#include "core/groups/batch/job_spec.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "core/groups/pod/pod.h"
#include "core/rules/formats.h"
#include "core/rules/string_set.h"

namespace kubelith {
namespace {

using batch::v1::JobSpec;

// A Job lists its indexes in its status. These limits keep that list small enough to store.
constexpr int64_t kMaxTrackedIndexes = 100'000;
constexpr int64_t kMaxScatteredIndexes = 10'000;  // when there are more completions than that

constexpr size_t kMaxRules = 20;
constexpr size_t kMaxExitCodes = 255;
constexpr size_t kMaxIndexesBytes = size_t{64} << 10;

void check_at_most(Checker& c, Int field, int64_t most, std::string_view when) {
  if (field.value() <= most) return;
  c.invalid(field, "job-index-limit"_rule, concat("keep this at ", most, " or less ", when));
}

void check_at_most_completions(Checker& c, Int field, JobSpec spec) {
  if (!field.is_set() || !spec.completions().is_set() || field.value() <= spec.completions().value()) return;
  c.invalid(field, "job-above-completions"_rule,
            concat("keep this within completions, which is ", spec.completions().value()));
}

void check_indexed(Checker& c, JobSpec spec) {
  if (!spec.completions().is_set()) {
    c.missing(spec.completions(), "job-indexed-completions"_rule, "an Indexed Job needs the number of its indexes");
  }
  check_at_most_completions(c, spec.max_failed_indexes(), spec);
  const bool scattered = spec.completions().value() > kMaxTrackedIndexes && spec.backoff_limit_per_index().is_set();
  const int64_t most = scattered ? kMaxScatteredIndexes : kMaxTrackedIndexes;
  const char* const when = scattered ? "with backoffLimitPerIndex and over 100000 completions" : "in an Indexed Job";
  check_at_most(c, spec.parallelism(), most, when);
  check_at_most(c, spec.max_failed_indexes(), most, when);
  if (scattered && !spec.max_failed_indexes().is_set()) {
    c.missing(spec.max_failed_indexes(), "job-index-limit"_rule, concat("set this ", when));
  }
}

void check_unused_without_indexes(Checker& c, View field) {
  if (field.is_set()) c.invalid(field, "job-needs-indexed"_rule, "remove this, or set completionMode to Indexed");
}

// The codes are a set, written from low to high.
void check_exit_code_set(Checker& c, List<Int> codes) {
  const std::span<const Value> numbers = codes.raw().items();
  const auto is_lower = [](Value a, Value b) { return a.as_int() < b.as_int(); };
  if (numbers.empty()) {
    c.invalid(codes, "job-exit-codes"_rule, "list at least one exit code");
  } else if (!std::is_sorted(numbers.begin(), numbers.end(), is_lower)) {
    c.invalid(codes, "job-exit-codes"_rule, "sort the exit codes from low to high");
  }
  c.max_items(codes, kMaxExitCodes);

  std::unordered_set<int64_t> listed;
  for (const Int code : codes) {
    const bool is_new = listed.insert(code.value()).second;
    if (!is_new) c.duplicate(code, "job-exit-code-repeated"_rule, concat(code.value(), " is listed already"));
  }
}

// A failure policy sees only the containers that failed.
void refuse_code_of_success(Checker& c, List<Int> codes) {
  for (const Int code : codes) {
    if (code.value() != 0) continue;
    c.invalid(code, "job-exit-code-zero"_rule, "0 means success, so In would never match it; remove it");
  }
}

void check_exit_codes(Checker& c, batch::v1::PodFailurePolicyOnExitCodesRequirement requirement,
                      const StringSet& containers) {
  if (const String name = requirement.container_name(); name.is_set() && !containers.contains(name)) {
    c.invalid(name, "job-exit-code-container"_rule,
              concat("the template has no container or init container named ", quote(name)));
  }
  if (c.required(requirement.operator_())) c.one_of(requirement.operator_(), {"In", "NotIn"});
  if (requirement.operator_() == "In") refuse_code_of_success(c, requirement.values());
  check_exit_code_set(c, requirement.values());
}

void check_failure_policy(Checker& c, JobSpec spec) {
  const auto rules = spec.pod_failure_policy().rules();
  c.max_items(rules, kMaxRules);
  StringSet containers(c.arena());
  for (const auto container : spec.template_().spec().containers()) containers.insert(container.name());
  for (const auto container : spec.template_().spec().init_containers()) containers.insert(container.name());
  StringSet names(c.arena());
  for (const auto rule : rules) {
    if (rule.name().is_set() && !names.insert(rule.name())) {
      c.duplicate(rule.name(), "job-failure-rule"_rule, "another rule has this name; choose another");
    }
    if (c.required(rule.action())) c.one_of(rule.action(), {"Count", "FailIndex", "FailJob", "Ignore"});
    if (rule.action() == "FailIndex" && !spec.backoff_limit_per_index().is_set()) {
      c.invalid(rule.action(), "job-needs-limit-per-index"_rule, "FailIndex needs backoffLimitPerIndex; set that");
    }
    if (rule.on_exit_codes().is_set()) check_exit_codes(c, rule.on_exit_codes(), containers);
    c.max_items(rule.on_pod_conditions(), kMaxRules);
    for (const auto pattern : rule.on_pod_conditions()) {
      c.format(pattern.type(), kQualifiedName, Unset::IsChecked);
      if (c.required(pattern.status())) c.one_of(pattern.status(), {"False", "True", "Unknown"});
    }
    if (rule.on_exit_codes().is_set() != rule.on_pod_conditions().empty()) {
      c.invalid(rule, "job-failure-rule"_rule, "set exactly one of onExitCodes and onPodConditions");
    }
  }
}

// How many indexes a text such as "1,3-5" names, if it is well-formed, rises, and stays below `completions`.
std::optional<int64_t> count_indexes(std::string_view text, int64_t completions) {
  if (text.empty()) return 0;
  int64_t count = 0;
  int64_t latest = -1;
  const auto take_index = [&] {
    take_char(text, '+');
    const int64_t index = parse_int64(take_digits(text)).value_or(-1);
    if (index <= latest || index >= completions) return false;
    latest = index;
    return true;
  };
  do {
    if (!take_index()) return std::nullopt;
    const int64_t first = latest;
    if (take_char(text, '-') && !take_index()) return std::nullopt;
    count += latest - first + 1;
  } while (take_char(text, ','));
  return text.empty() ? std::optional(count) : std::nullopt;
}

void check_success_policy(Checker& c, JobSpec spec) {
  const auto rules = spec.success_policy().rules();
  c.required(rules);
  c.max_items(rules, kMaxRules);
  for (const auto rule : rules) {
    const String indexes = rule.succeeded_indexes();
    const Int count = rule.succeeded_count();
    if (!indexes.is_set() && !count.is_set()) {
      c.missing(rule, "job-success-rule"_rule, "set succeededIndexes, succeededCount or both");
    }
    c.non_negative(count);
    check_at_most_completions(c, count, spec);
    if (!indexes.is_set() || !spec.completions().is_set()) continue;
    c.max_bytes(indexes, kMaxIndexesBytes);
    const auto named = count_indexes(indexes, spec.completions().value());
    if (!named) {
      c.invalid(indexes, "job-indexes"_rule,
                concat(quote(indexes), " is not a rising list, such as 1,3-5, of indexes below ",
                       spec.completions().value()));
    }
    if (count.value() > named.value_or(0)) {
      c.invalid(count, "job-success-count"_rule, "keep this within the number of indexes in succeededIndexes");
    }
  }
}

// The tags of its types see to the rest.
void check_group_scheduling(Checker& c, JobSpec spec) {
  const auto scheduling = spec.scheduling();
  const auto policy = scheduling.scheduling_policy();
  const auto disruption = scheduling.disruption_mode();
  if (disruption.all().is_set() && !policy.gang().is_set()) {
    c.invalid(disruption, "job-disruption-needs-gang"_rule, "only a gang is disrupted as one; use single, or a gang");
  }
  const Int quorum = policy.gang().min_count();
  const int64_t parallelism = spec.parallelism().is_set() ? spec.parallelism().value() : 1;
  if (quorum.is_set() && quorum.value() > parallelism) {
    c.invalid(quorum, "job-gang-size"_rule, concat("keep this within parallelism, which is ", parallelism));
  }
}

void check_restart_policy(Checker& c, JobSpec spec) {
  const String policy = spec.template_().spec().restart_policy();
  if (policy == "Always") {
    c.missing(policy, "job-restart-policy"_rule, "a Job's pods must finish; set this to Never or OnFailure");
  } else if (c.one_of(policy, {"Never", "OnFailure"}) && spec.pod_failure_policy().is_set() && policy != "Never") {
    c.invalid(policy, "job-failure-policy-restarts"_rule, "podFailurePolicy needs this to be Never");
  }
}

}  // namespace

void check_job_spec(Checker& c, JobSpec spec, JobSpec previous, bool warn) {
  for (const Int count :
       {spec.parallelism(), spec.completions(), spec.active_deadline_seconds(), spec.backoff_limit(),
        spec.ttl_seconds_after_finished(), spec.backoff_limit_per_index(), spec.max_failed_indexes()}) {
    c.non_negative(count);
  }
  if (spec.max_failed_indexes().is_set() && !spec.backoff_limit_per_index().is_set()) {
    c.missing(spec.backoff_limit_per_index(), "job-needs-limit-per-index"_rule, "set this, or remove maxFailedIndexes");
  }
  if (const String manager = spec.managed_by(); manager.is_set() && c.required(manager)) {
    c.format(manager, kDomainPrefixedPath);
    c.max_bytes(manager, kLongestLabel);
  }

  if (is_indexed(spec)) {
    check_indexed(c, spec);
    if (spec.success_policy().is_set()) check_success_policy(c, spec);
  } else {
    check_unused_without_indexes(c, spec.success_policy());
    if (c.one_of(spec.completion_mode(), {"Indexed", "NonIndexed"})) {
      check_unused_without_indexes(c, spec.backoff_limit_per_index());
      check_unused_without_indexes(c, spec.max_failed_indexes());
    }
  }

  if (spec.pod_failure_policy().is_set()) {
    check_failure_policy(c, spec);
    c.one_of(spec.pod_replacement_policy(), {"Failed"});
  } else {
    c.one_of(spec.pod_replacement_policy(), {"Failed", "TerminatingOrFailed"});
  }
  if (spec.scheduling().is_set()) check_group_scheduling(c, spec);
  check_pod_template(c, spec.template_(), previous.template_(), warn);
  check_restart_policy(c, spec);

  if (warn && is_indexed(spec) && spec.completions().value() > kMaxTrackedIndexes &&
      spec.parallelism().value() > kMaxScatteredIndexes) {
    c.warn(spec, "job-status-size"_rule,
           "the list of finished indexes may outgrow the Job's status; keep parallelism at 10000 or less");
  }
}

}  // namespace kubelith
