#include <map>

#include "cli/decide.h"
#include "cli/inputs.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

std::string subject(Value placement) { return concat(placement["kind"].text(), ' ', placement["pod"].text()); }

bool every_pod_fits_somewhere(Value answer) {
  std::map<std::string, bool> fits;
  for (const Value placement : answer["placements"].items())
    fits[subject(placement)] |= placement["reason"].text().empty();
  for (const auto& [pod, somewhere] : fits) {
    if (!somewhere) return false;
  }
  return true;
}

std::string placement_text(Value answer) {
  std::vector<std::vector<std::string>> rows{{"POD", "NODE", "FITS", "IF RUNNING THERE", "WHY NOT"}};
  for (const Value placement : answer["placements"].items()) {
    const std::string seconds = placement["eviction"].is_map() ? json_of(placement["eviction"]["afterSeconds"]) : "";
    rows.push_back({subject(placement), std::string(placement["node"].text()),
                    placement["reason"].text().empty() ? "yes" : "no",
                    seconds.empty()  ? "stays"
                    : seconds == "0" ? "evicted at once"
                                     : concat("evicted after ", seconds, 's'),
                    std::string(placement["message"].text())});
  }
  std::vector<std::string_view> checks;
  for (const Value check : answer["notChecked"].items()) checks.push_back(check.text());
  return concat(table(rows), "\nNot checked: ", join(checks, ", "), ".\n");
}

// Each line stands alone, so each says what was not checked.
std::string as_lines(Value answer) {
  const std::string ending = concat(R"(,"notChecked":)", json_of(answer["notChecked"]), "}\n");
  std::string lines;
  for (const Value placement : answer["placements"].items()) {
    lines += json_of(placement);
    lines.pop_back();
    lines += ending;
  }
  return lines;
}

int place(const Arguments& arguments) {
  return decide(arguments, {kl_cluster_place, every_pod_fits_somewhere, placement_text, as_lines});
}

constexpr const Flag* kPlaceFlags[] = {&kReleaseFlag, &kSchemaFlag, &kFeatureGatesFlag, &kInputModeFlag,
                                       &kAnswerFormatFlag};

}  // namespace

constexpr Command kPlaceCommand{
    .name = "place",
    .operands = "PATH...",
    .summary = "Say which nodes each pod or workload may run on",
    .details =
        "Checks cordons, taints, node selectors and required node affinity. The exit status is 1 if a pod fits no "
        "node.\n\n"
        "Example:\n"
        "  kubectl get nodes -o yaml | kubelith place - deployment.yaml\n",
    .flags = kPlaceFlags,
    .run = place,
};

}  // namespace kubelith::cli
