// `kubelith rules`.
#include <kubelith.h>

#include "cli/command.h"
#include "cli/json_writer.h"
#include "cli/output.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr Flag kRulesOutputFlag{"output", "text|json", "With json, each rule has its description and its fix", 'o'};
constexpr const Flag* kRulesFlags[] = {&kRulesOutputFlag};

std::vector<std::string_view> every_rule() {
  std::vector<std::string_view> ids;
  for (size_t i = 0; kl_rule_at(i) != nullptr; ++i) ids.emplace_back(kl_rule_at(i));
  return ids;
}

std::string rules_as_json(const std::vector<std::string>& ids) {
  JsonWriter json(2);
  json.open_list();
  for (const std::string& id : ids) {
    json.open_object();
    json.key("id").text(id);
    json.key("description").text(kl_rule_description(id.c_str()));
    json.key("fix").text(kl_rule_fix(id.c_str()));
    json.close();
  }
  json.close();
  return json.take();
}

std::string rules_as_text(const std::vector<std::string>& ids) {
  std::string text;
  for (const std::string& id : ids) {
    text += concat(text.empty() ? "" : "\n", id, "\n  Checks: ", kl_rule_description(id.c_str()),
                   "\n  Fix:    ", kl_rule_fix(id.c_str()), '\n');
  }
  return text;
}

int show_rules(const Arguments& arguments) {
  const std::vector<std::string_view> known = every_rule();
  const std::vector<std::string_view>& wanted = arguments.operands().empty() ? known : arguments.operands();
  const std::vector<std::string> ids(wanted.begin(), wanted.end());
  for (const std::string& id : ids) {
    if (kl_rule_description(id.c_str()) == nullptr)
      throw Failure(concat("there is no rule ", quote(id), did_you_mean(id, known)));
  }
  if (arguments.value(kRulesOutputFlag) == "json") return print(rules_as_json(ids));
  return print(arguments.operands().empty() ? join(known, "\n") + '\n' : rules_as_text(ids));
}

}  // namespace

constexpr Command kRulesCommand{
    .name = "rules",
    .operands = "[ID...]",
    .summary = "Say what a rule checks and how to fix it, or list the ids of all rules",
    .details =
        "Each finding names its rule, and `kubelith validate --ignore-rule` takes these ids.\n"
        "One that starts with advice- is a warning that the API server itself would not give.\n\n"
        "Examples:\n"
        "  kubelith rules selector-misses-template\n"
        "  kubelith rules | grep probe\n",
    .flags = kRulesFlags,
    .run = show_rules,
};

}  // namespace kubelith::cli
