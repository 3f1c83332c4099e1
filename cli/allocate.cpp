#include "cli/decide.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr Flag kAllocationNodeFlag{"node", "NAME", "The node whose devices are allocated"};
constexpr Flag kClaimFlag{"claim", "NAME",
                          "A claim or template of the pod; repeatable; every pending claim if not given"};
constexpr Flag kMaxStepsFlag{"max-steps", "N", "Give up the search with an error after this many steps"};

bool is_allocated(Value answer) { return answer["outcome"].text() == "allocated"; }

std::string use_of(Value result) {
  std::string use;
  for (const std::string_view key : result.keys()) {
    if (key == "adminAccess") use += "admin access ";
    if (key == "shareID") use += "shared ";
  }
  for (const std::string_view name : result["consumedCapacity"].keys()) {
    use += concat(name, '=', result["consumedCapacity"][name].text(), ' ');
  }
  return use;
}

std::string allocation_as_text(Value allocation) {
  Rows rows{{"CLAIM", "REQUEST", "DRIVER", "POOL", "DEVICE", "USE"}};
  for (const std::string_view claim : allocation.keys()) {
    for (const Value result : allocation[claim]["devices"]["results"].items()) {
      std::vector<std::string>& row = rows.emplace_back(1, std::string(claim));
      for (const char* key : {"request", "driver", "pool", "device"}) row.emplace_back(result[key].text());
      row.push_back(use_of(result));
    }
  }
  return concat(table(rows), "\nAllocated ", count_of(rows.size() - 1, "device"), ".\n");
}

std::string unmet_as_text(Value unmet) {
  Rows rows{{"REQUEST", "WANTED", "FOUND", "RULED OUT", "BY"}};
  for (const Value alternative : unmet["alternatives"].items()) {
    const size_t first = rows.size();
    rows.push_back(
        {std::string(alternative["request"].text()), json_of(alternative["wanted"]), json_of(alternative["found"])});
    for (const Value cause : alternative["ruledOut"].items()) {
      if (rows[first].size() > 3) rows.emplace_back(3);
      rows.back().push_back(concat(json_of(cause["devices"]), " of ", json_of(unmet["devices"])));
      rows.back().emplace_back(cause["by"].text());
    }
  }
  for (const Value cause : unmet["rejectedSets"].items()) {
    if (rows.back().size() > 3) rows.emplace_back(3);
    const std::string sets = json_of(cause["sets"]);
    rows.back().push_back(concat(sets, sets == "1" ? " set" : " sets"));
    rows.back().emplace_back(cause["by"].text());
  }
  return table(rows) + '\n';
}

std::string allocation_text(Value answer) {
  std::string text;
  for (const Value note : answer["notes"].items()) text += concat("Note: ", printable(note.text()), ".\n");
  if (is_allocated(answer)) return text + allocation_as_text(answer["allocation"]);
  if (answer["unmet"].is_map()) text += unmet_as_text(answer["unmet"]);
  return concat(text, answer["outcome"].text() == "error" ? "Error: " : "Unallocatable: ",
                printable(answer["message"].text()), ".\n");
}

uint64_t max_steps(const Arguments& arguments) {
  if (!arguments.has(kMaxStepsFlag)) return 0;
  const int64_t steps = parse_int64(arguments.value(kMaxStepsFlag)).value_or(0);
  if (steps <= 0) throw Failure("--max-steps takes a whole number of 1 or more");
  return static_cast<uint64_t>(steps);
}

int allocate(const Arguments& arguments) {
  if (!arguments.has(kAllocationNodeFlag)) throw Failure("name the node with --node");
  const std::string node(arguments.value(kAllocationNodeFlag));
  const uint64_t steps = max_steps(arguments);
  const std::vector<std::string_view> given = arguments.list(kClaimFlag);
  const std::vector<std::string> names(given.begin(), given.end());
  std::vector<const char*> claims;
  claims.reserve(names.size());
  for (const std::string& name : names) claims.push_back(name.c_str());
  const auto ask = [&](const kl_cluster* cluster, kl_document** answer, kl_error** error) {
    return kl_cluster_allocate(cluster, node.c_str(), claims.data(), claims.size(), steps, answer, error);
  };
  return decide(arguments, {ask, is_allocated, allocation_text});
}

constexpr auto kAllocateFlags = with_cluster_flags(&kAllocationNodeFlag, &kClaimFlag, &kMaxStepsFlag);

}  // namespace

constexpr Command kAllocateCommand{
    .name = "allocate",
    .operands = "--node NAME PATH...",
    .summary = "Say which devices the scheduler would give to claims",
    .details =
        "The claims are allocated together, as those of one pod. The exit status is 1 if they cannot be.\n\n"
        "Example:\n"
        "  kubectl get nodes,deviceclasses,resourceslices,resourceclaims -A -o json |\n"
        "    kubelith allocate --node gpu-1 --claim training - claim.yaml\n",
    .flags = kAllocateFlags,
    .run = allocate,
};

}  // namespace kubelith::cli
