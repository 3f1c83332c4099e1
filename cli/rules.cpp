// `kubelith rules`.
#include "cli/command.h"
#include "cli/output.h"
#include "cli/policy.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

int list_rules(const Arguments& arguments) {
  if (!arguments.operands().empty()) throw Failure("`kubelith rules` takes no arguments");
  return print(join(rule_ids(), "\n") + '\n');
}

}  // namespace

constexpr Command kRulesCommand{
    .name = "rules",
    .summary = "List the ids of all rules",
    .details =
        "Each finding names its rule, and `kubelith validate --ignore-rule` takes these ids.\n"
        "One that starts with advice- is a warning that the API server itself would not give.\n\n"
        "Example:\n"
        "  kubelith rules | grep probe\n",
    .run = list_rules,
};

}  // namespace kubelith::cli
