#include "cli/command.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith::cli {
namespace {

const Flag& find_flag(const Command& command, std::string_view written) {
  const auto matches = [&](const Flag& flag) {
    return written.starts_with("--") ? written.substr(2) == flag.name
                                     : written.size() == 2 && written[1] == flag.letter;
  };
  if (matches(kHelpFlag)) return kHelpFlag;
  std::vector<std::string_view> names;
  for (const Flag* flag : command.flags) {
    if (matches(*flag)) return *flag;
    names.push_back(flag->name);
  }
  const std::string advice = did_you_mean(written.substr(written.starts_with("--") ? 2 : 1), names, "--");
  throw Failure(concat("unknown flag ", quote(written),
                       advice.empty() ? concat("; see `kubelith ", command.name, " --help`") : advice));
}

// As in -j2 and -ojson. A long name that lacks a dash, such as -output, is a mistake instead.
bool joins_value(const Command& command, std::string_view word) {
  const auto has_flag = [&](auto&& matches) {
    return std::any_of(command.flags.begin(), command.flags.end(), matches);
  };
  return word.size() > 2 &&
         has_flag([&](const Flag* flag) { return flag->letter == word[1] && !flag->value.empty(); }) &&
         !has_flag([&](const Flag* flag) { return word.substr(1).starts_with(flag->name); });
}

void check_choice(const Flag& flag, std::string_view value) {
  const std::vector<std::string_view> allowed = choices(flag);
  if (allowed.empty() || std::find(allowed.begin(), allowed.end(), value) != allowed.end()) return;
  throw Failure(concat("--", flag.name, " takes one of ", join(allowed, ", "), ", not ", quote(value)));
}

void append_row(std::string& out, std::string_view name, std::string_view text, size_t column) {
  out += concat("  ", name);
  out += name.size() + 4 > column ? "\n" + std::string(column, ' ') : std::string(column - name.size() - 2, ' ');
  out += concat(text, '\n');
}

void append_flag(std::string& out, const Flag& flag) {
  const std::string letter = flag.letter != '\0' ? concat('-', flag.letter, ", ") : "    ";
  append_row(out, concat(letter, "--", flag.name, flag.value.empty() ? "" : " ", flag.value), flag.help, 34);
}

}  // namespace

Arguments::Arguments(const Command& command, std::span<const std::string_view> words) {
  bool flags_ended = command.parses_own_flags;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (flags_ended || word.size() < 2 || word[0] != '-') {
      operands_.push_back(word);
      continue;
    }
    flags_ended = word == "--";
    if (flags_ended) continue;
    const size_t name_end = joins_value(command, word) ? 2 : word.find('=');
    const Flag& flag = find_flag(command, word.substr(0, name_end));
    std::string_view value;
    if (name_end != std::string_view::npos) {
      if (flag.value.empty()) throw Failure(concat("--", flag.name, " takes no value"));
      value = word.substr(name_end + (word[name_end] == '=' ? 1 : 0));
    } else if (!flag.value.empty()) {
      if (++i == words.size()) throw Failure(concat("--", flag.name, " needs a value: ", flag.value));
      value = words[i];
    }
    check_choice(flag, value);
    given_.push_back({&flag, value});
  }
}

std::string_view Arguments::value(const Flag& flag) const {
  if (const std::vector<std::string_view> values = all(flag); !values.empty()) return values.back();
  const std::vector<std::string_view> allowed = choices(flag);
  return allowed.empty() ? "" : allowed.front();
}

std::vector<std::string_view> Arguments::all(const Flag& flag) const {
  std::vector<std::string_view> values;
  for (const Given& given : given_) {
    if (given.flag == &flag) values.push_back(given.value);
  }
  return values;
}

std::vector<std::string_view> Arguments::list(const Flag& flag) const {
  std::vector<std::string_view> items;
  for (const std::string_view value : all(flag)) {
    for (const std::string_view item : split(value, ',')) {
      if (!trim_space(item).empty()) items.push_back(trim_space(item));
    }
  }
  return items;
}

std::vector<std::string_view> choices(const Flag& flag) {
  return flag.value.find('|') == std::string_view::npos ? std::vector<std::string_view>() : split(flag.value, '|');
}

std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates, std::string_view prefix) {
  const std::vector<std::string_view> near = nearest(word, candidates);
  return near.empty() ? "" : concat("; did you mean ", prefix, near.front(), '?');
}

std::string general_help() {
  std::string out =
      "kubelith gives the Kubernetes API server's verdict on manifests, with no cluster.\n\n"
      "Usage: kubelith COMMAND [FLAG...] [PATH...]\n\nCommands:\n";
  for (const Command* command : commands()) append_row(out, command->name, command->summary, 16);
  return out +
         "\nExamples:\n"
         "  kubelith validate manifests/\n"
         "  helm template ./chart | kubelith validate --kubernetes-version 1.34 -\n\n"
         "`kubelith COMMAND --help` describes a command, and `kubelith --version` prints the version.\n"
         "Exit status: 0 all is well; 1 an object is invalid or unreadable, or the answer is no;\n"
         "2 bad usage, or a path that cannot be opened.\n";
}

std::string help(const Command& command) {
  std::string out =
      concat(command.summary, ".\n\nUsage: kubelith ", command.name, command.flags.empty() ? "" : " [FLAG...]",
             command.operands.empty() ? "" : " ", command.operands, "\n\n", command.details,
             "\nFlags (the first of several choices is the default):\n");
  for (const Flag* flag : command.flags) append_flag(out, *flag);
  append_flag(out, kHelpFlag);
  return out;
}

}  // namespace kubelith::cli
