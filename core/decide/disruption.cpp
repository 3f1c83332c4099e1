#include "core/decide/disruption.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_set>

#include "core/decide/answer.h"
#include "core/decide/owners.h"
#include "core/decide/pod_source.h"
#include "core/gen/policy_v1.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

using core::v1::Pod;
using policy::v1::PodDisruptionBudget;
using policy::v1::PodDisruptionBudgetSpec;

// Percentages round up.
int64_t amount(IntOrString bound, int64_t total) {
  if (!bound.is_string()) return bound.number();
  return (parse_int64(bound.text().substr(0, bound.text().size() - 1)).value_or(0) * total + 99) / 100;
}

int64_t desired_of(PodDisruptionBudgetSpec spec, int64_t expected) {
  if (spec.max_unavailable().is_set()) return std::max<int64_t>(expected - amount(spec.max_unavailable(), expected), 0);
  return amount(spec.min_available(), expected);
}

struct Budget {
  PodDisruptionBudget object;
  int64_t pods = 0;
  int64_t healthy = 0;
  int64_t replicas = 0;           // of the controllers of its pods
  int64_t template_replicas = 0;  // of the workloads whose template it selects
  std::unordered_set<const Cluster::Member*> owners;
  std::string owner_failure;

  PodDisruptionBudgetSpec spec() const { return object.spec(); }
  bool has_bound() const { return spec().min_available().is_set() || spec().max_unavailable().is_set(); }
  bool counts_replicas() const { return spec().max_unavailable().is_set() || spec().min_available().is_string(); }
  bool has_failed() const { return counts_replicas() && !owner_failure.empty(); }
  int64_t expected() const { return has_failed() || !has_bound() ? 0 : counts_replicas() ? replicas : pods; }
  int64_t current() const { return has_failed() ? 0 : healthy; }
  int64_t desired() const { return has_failed() ? 0 : desired_of(spec(), expected()); }
  int64_t allowed() const { return expected() > 0 ? std::max<int64_t>(current() - desired(), 0) : 0; }

  // Why it would allow no disruption even with every replica healthy, or empty.
  std::string why_never() const {
    if (!spec().selector().is_set()) return {};
    if (!has_bound()) return "it sets neither minAvailable nor maxUnavailable";
    if (has_failed()) return owner_failure;
    if (counts_replicas() && pods > 0 && owners.empty())
      return "its pods have no controller; use an integer minAvailable";
    const int64_t full = pods == 0 ? template_replicas : counts_replicas() ? replicas : std::max(pods, replicas);
    if (full > 0 && desired_of(spec(), full) >= full)
      return concat("it needs ", desired_of(spec(), full), " healthy pods, and there are only ever ", full);
    constexpr int64_t kMany = INT32_MAX;
    return counts_replicas() && desired_of(spec(), kMany) >= kMany ? "it needs every pod to be healthy" : "";
  }
};

// Finds the budgets that select a pod without trying them all: each is filed under a label that its pods must have.
class BudgetIndex {
 public:
  explicit BudgetIndex(std::span<Budget> budgets) {
    std::unordered_map<std::string, size_t> popularity;
    for (const Budget& budget : budgets) {
      for (const Filing& filing : filings(budget)) {
        for (const std::string& key : filing) ++popularity[key];
      }
    }
    const auto cost = [&](const Filing& filing) {
      size_t total = 0;
      for (const std::string& key : filing) total += popularity[key];
      return total;
    };
    for (Budget& budget : budgets) {
      if (!budget.spec().selector().is_set()) continue;
      const std::vector<Filing> choices = filings(budget);
      const Filing& rarest = *std::min_element(choices.begin(), choices.end(),
                                               [&](const Filing& a, const Filing& b) { return cost(a) < cost(b); });
      for (const std::string& key : rarest) filed_[key].push_back(&budget);
    }
  }

  // In the order of the input.
  std::vector<Budget*> selecting(std::string_view space, Map<String> labels) const {
    std::vector<Budget*> found;
    const auto try_those_under = [&](const std::string& key) {
      const auto filed = filed_.find(key);
      if (filed == filed_.end()) return;
      std::copy_if(filed->second.begin(), filed->second.end(), std::back_inserter(found),
                   [&](const Budget* budget) { return matches(budget->spec().selector(), labels); });
    };
    try_those_under(std::string(space));
    for (const auto [key, value] : labels) {
      try_those_under(concat(space, ' ', key));
      try_those_under(concat(space, ' ', key, '=', value));
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

 private:
  // Keys of which every selected pod has at least one.
  using Filing = std::vector<std::string>;

  static std::vector<Filing> filings(const Budget& budget) {
    const std::string_view space = budget.object.metadata().namespace_();
    const auto selector = budget.spec().selector();
    std::vector<Filing> all;
    for (const auto [key, value] : selector.match_labels()) all.push_back({concat(space, ' ', key, '=', value)});
    for (const auto requirement : selector.match_expressions()) {
      if (requirement.operator_() == "Exists") all.push_back({concat(space, ' ', requirement.key())});
      if (requirement.operator_() != "In") continue;
      all.emplace_back();
      for (const String value : requirement.values())
        all.back().push_back(concat(space, ' ', requirement.key(), '=', value));
    }
    all.push_back({std::string(space)});
    return all;
  }

  std::unordered_map<std::string, std::vector<Budget*>> filed_;
};

struct CoveredPod {
  Pod pod;
  std::vector<Budget*> budgets;

  bool is_ready() const {
    for (const auto condition : pod.status().conditions()) {
      if (condition.type() == "Ready") return condition.status() == "True";
    }
    return false;
  }
  bool is_terminating() const { return pod.metadata().deletion_timestamp().is_set(); }
  bool is_healthy() const { return is_ready() && !is_terminating(); }

  std::string_view eviction() const {
    // A pod with no status has yet to start.
    const String phase = pod.status().phase();
    if (budgets.empty() || is_terminating() || !phase.is_set() || phase == "Pending" || phase == "Succeeded" ||
        phase == "Failed")
      return "allowed";
    if (budgets.size() > 1) return "several_budgets";
    const Budget& budget = *budgets[0];
    const bool spares_unready = budget.spec().unhealthy_pod_eviction_policy() == "AlwaysAllow" ||
                                (budget.desired() > 0 && budget.current() >= budget.desired());
    return budget.allowed() > 0 || (spares_unready && !is_ready()) ? "allowed" : "blocked";
  }
};

std::vector<CoveredPod> count_pods(const Cluster& cluster, std::span<Budget> budgets) {
  const BudgetIndex index(budgets);
  const Owners owners(cluster);
  std::vector<CoveredPod> pods;
  for (const Cluster::Member& member : cluster.members()) {
    const PodSource source = pod_source(member);
    if (!source.spec.is_set()) continue;
    std::vector<Budget*> selecting = index.selecting(source.owner.namespace_(), source.labels);
    if (member.kind != "Pod") {
      if (!source.owner.owner_references().empty()) continue;
      for (Budget* budget : selecting) budget->template_replicas += owners.replicas(member).value_or(0);
      continue;
    }
    const CoveredPod& covered = pods.emplace_back(CoveredPod{Pod(member.value), std::move(selecting)});
    const std::optional<Scale> scale =
        covered.budgets.empty() ? std::nullopt : owners.scale_of_controller(source.owner);
    for (Budget* budget : covered.budgets) {
      ++budget->pods;
      if (covered.is_healthy()) ++budget->healthy;
      if (!scale) continue;
      if (scale->owner != nullptr && budget->owners.insert(scale->owner).second) budget->replicas += scale->replicas;
      if (budget->owner_failure.empty()) budget->owner_failure = scale->failure;
    }
  }
  return pods;
}

// Objects that have only a generateName share it, and a key can stand only once.
class Names {
 public:
  std::string of(meta::v1::ObjectMeta metadata) {
    return metadata.name().is_set() ? full_name(metadata) : concat(full_name(metadata), '#', ++unnamed_);
  }

 private:
  size_t unnamed_ = 0;
};

}  // namespace

Value drain(Arena& arena, const Cluster& cluster, std::string_view node) {
  std::vector<Budget> budgets;
  for (const PodDisruptionBudget budget : cluster.all<PodDisruptionBudget>()) budgets.push_back({budget});
  const std::vector<CoveredPod> pods = count_pods(cluster, budgets);
  const auto is_drained = [&](const CoveredPod& covered) {
    return node.empty() || covered.pod.spec().node_name() == node;
  };
  if (!node.empty() && std::none_of(pods.begin(), pods.end(), is_drained) &&
      cluster.find("v1", "Node", "", node) == nullptr) {
    throw std::invalid_argument(concat("no Node is named ", quote(node), ", and no pod runs on one of that name"));
  }

  const Answer answer(arena);
  Names names;
  std::vector<Entry> status;
  std::vector<Entry> never;
  for (const Budget& budget : budgets) {
    const char* reason = budget.has_failed()    ? "SyncFailed"
                         : budget.allowed() > 0 ? "SufficientPods"
                                                : "InsufficientPods";
    status.push_back(answer.entry(names.of(budget.object.metadata()),
                                  answer.object({{"expectedPods", answer.number(budget.expected())},
                                                 {"currentHealthy", answer.number(budget.current())},
                                                 {"desiredHealthy", answer.number(budget.desired())},
                                                 {"disruptionsAllowed", answer.number(budget.allowed())},
                                                 {"reason", answer.text(reason)}})));
    if (const std::string why = budget.why_never(); !why.empty())
      never.push_back({status.back().key, answer.text(why)});
  }
  std::vector<Entry> evict;
  evict.reserve(pods.size());
  for (const CoveredPod& covered : pods)
    evict.push_back(answer.entry(names.of(covered.pod.metadata()), Value::string(arena, covered.eviction())));

  // From here on the budgets change, as each pod goes and none takes its place.
  std::vector<Value> drained;
  std::vector<Entry> blocked;
  for (size_t i = 0; i < pods.size(); ++i) {
    if (!is_drained(pods[i])) continue;
    if (pods[i].eviction() == "allowed") {
      drained.push_back(evict[i].key);
      for (Budget* budget : pods[i].budgets) budget->healthy -= pods[i].is_healthy() ? 1 : 0;
      continue;
    }
    std::vector<Value> blockers;
    blockers.reserve(pods[i].budgets.size());
    for (const Budget* budget : pods[i].budgets) blockers.push_back(status[budget - budgets.data()].key);
    blocked.push_back({evict[i].key, answer.list(blockers)});
  }
  return answer.object({{"status", answer.map(status)},
                        {"evict", answer.map(evict)},
                        {"drain", answer.list(drained)},
                        {"blockedBy", answer.map(blocked)},
                        {"neverAllows", answer.map(never)}});
}

}  // namespace kubelith
