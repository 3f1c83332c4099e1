#include "cli/decide.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr Flag kDrainedNodeFlag{"node", "NAME", "Drain this node's pods; every pod if not given"};

bool nothing_is_blocked(Value answer) { return kl_value_size(answer["blockedBy"].handle) == 0; }

std::string budgets_as_text(Value answer) {
  std::vector<std::vector<std::string>> rows{{"BUDGET", "EXPECTED", "HEALTHY", "DESIRED", "ALLOWED", "NOTE"}};
  for (const std::string_view name : answer["status"].keys()) {
    std::vector<std::string>& row = rows.emplace_back(1, std::string(name));
    for (const char* count : {"expectedPods", "currentHealthy", "desiredHealthy", "disruptionsAllowed"})
      row.push_back(json_of(answer["status"][name][count]));
    if (const std::string_view why = answer["neverAllows"][name].text(); !why.empty())
      row.push_back(concat("never allows a disruption: ", why));
  }
  return rows.size() > 1 ? table(rows) : "There is no disruption budget.\n";
}

std::string drain_text(Value answer) {
  std::vector<std::vector<std::string>> rows{{"POD", "ALONE", "IN THE DRAIN"}};
  const auto add_row = [&](std::string_view pod, std::string fate) {
    rows.push_back({std::string(pod), std::string(answer["evict"][pod].text()), std::move(fate)});
  };
  const std::vector<Value> drained = answer["drain"].items();
  for (const Value pod : drained) add_row(pod.text(), "goes");
  const std::vector<std::string_view> blocked = answer["blockedBy"].keys();
  for (const std::string_view pod : blocked) {
    std::vector<std::string_view> budgets;
    for (const Value budget : answer["blockedBy"][pod].items()) budgets.push_back(budget.text());
    add_row(pod, concat(budgets.size() > 1 ? "cannot be evicted, being under several budgets: " : "waits for ",
                        join(budgets, ", ")));
  }
  return concat(budgets_as_text(answer), '\n', rows.size() > 1 ? table(rows) + '\n' : "",
                count_of(drained.size(), "pod"), " would go, and ", blocked.size(), " would stay.\n");
}

int drain(const Arguments& arguments) {
  const std::string node(arguments.value(kDrainedNodeFlag));
  const auto ask = [&](const kl_cluster* cluster, kl_document** answer, kl_error** error) {
    return kl_cluster_drain(cluster, node.c_str(), answer, error);
  };
  return decide(arguments, {ask, nothing_is_blocked, drain_text});
}

constexpr auto kDrainFlags = with_cluster_flags(&kDrainedNodeFlag);

}  // namespace

constexpr Command kDrainCommand{
    .name = "drain",
    .operands = "PATH...",
    .summary = "Say which pods disruption budgets would let go",
    .details =
        "Pods are evicted in the order given, and none is replaced. The exit status is 1 if one would stay.\n\n"
        "Example:\n"
        "  kubectl get nodes,pdb,pods,rs,deploy,sts -A -o json | kubelith drain --node worker-3 -\n",
    .flags = kDrainFlags,
    .run = drain,
};

}  // namespace kubelith::cli
