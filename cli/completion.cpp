// `kubelith completion`: shell completions, made from the tables of commands and flags.
#include "cli/command.h"
#include "cli/output.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

std::string bash_script() {
  std::string names;
  std::string values;
  std::string flags;
  for (const Command* command : commands()) {
    names += concat(command->name, ' ');
    flags += concat("    ", command->name, ") words='");
    for (const Flag* flag : command->flags) {
      flags += concat("--", flag->name, ' ');
      if (choices(*flag).empty()) continue;
      const std::string short_form =
          flag->letter != '\0' ? concat(" | '", command->name, " -", flag->letter, '\'') : "";
      values += concat("    '", command->name, " --", flag->name, '\'', short_form, ") words='",
                       join(choices(*flag), " "), "' ;;\n");
    }
    flags += "--help' ;;\n";
  }
  return concat(
      "_kubelith() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n"
      "  case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}\" in\n",
      values, "  esac\n  [[ $word == -* ]] && case ${COMP_WORDS[1]} in\n", flags,
      "  esac\n  ((COMP_CWORD == 1)) && words='", names,
      "--help --version'\n  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\n"
      "complete -o default -F _kubelith kubelith\n");
}

std::string fish_quoted(std::string_view text) {
  std::string out = "'";
  for (const char c : text) out += c == '\'' || c == '\\' ? concat('\\', c) : concat(c);
  return out + '\'';
}

std::string fish_script() {
  std::string out;
  for (const Command* command : commands()) {
    out += concat("complete -c kubelith -f -n __fish_use_subcommand -a ", command->name, " -d ",
                  fish_quoted(command->summary), '\n');
    for (const Flag* flag : command->flags) {
      out += concat("complete -c kubelith -n '__fish_seen_subcommand_from ", command->name, "' -l ", flag->name);
      if (flag->letter != '\0') out += concat(" -s ", flag->letter);
      if (!flag->value.empty())
        out += choices(*flag).empty() ? " -r" : concat(" -x -a '", join(choices(*flag), " "), '\'');
      out += concat(" -d ", fish_quoted(flag->help), '\n');
    }
  }
  return out;
}

int print_completion(const Arguments& arguments) {
  const std::string_view shell = arguments.operands().size() == 1 ? arguments.operands().front() : "";
  if (shell == "bash") return print(bash_script());
  if (shell == "zsh") return print("autoload -U +X bashcompinit && bashcompinit\n" + bash_script());
  if (shell == "fish") return print(fish_script());
  throw Failure("name one shell: bash, zsh or fish");
}

}  // namespace

constexpr Command kCompletionCommand{
    .name = "completion",
    .operands = "bash|zsh|fish",
    .summary = "Print a script that completes commands and flags in a shell",
    .details =
        "Examples:\n"
        "  source <(kubelith completion bash)\n"
        "  kubelith completion fish > ~/.config/fish/completions/kubelith.fish\n",
    .run = print_completion,
};

}  // namespace kubelith::cli
