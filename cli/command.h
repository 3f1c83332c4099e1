// A subcommand is one file that defines a Command, and a row in the table in main.cpp.
#pragma once

#include <algorithm>
#include <forward_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kubelith::cli {

inline constexpr int kAllWell = 0;
inline constexpr int kAnswerIsNo = 1;
inline constexpr int kCannotRun = 2;

// Ends the program with its message and status.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, int status = kCannotRun) : std::runtime_error(message), status(status) {}
  int status;
};

struct Flag {
  std::string_view name;  // without the dashes
  std::string_view
      value;  // what the help calls its value; empty for a switch. Choices are written "a|b", default first
  std::string_view help;
  char letter = '\0';
  bool is_setting = false;     // a run takes it by its name
  bool is_privileged = false;  // it allows downloads or names a program, so no configuration file may give it
};

constexpr Flag setting(Flag flag) {
  flag.is_setting = true;
  return flag;
}

constexpr Flag privileged(Flag flag) {
  flag.is_privileged = true;
  return flag;
}

class Arguments;

struct Command {
  std::string_view name;
  std::string_view operands;  // "PATH..."
  std::string_view summary;
  std::string_view details;  // for the help: prose, then examples
  std::span<const Flag* const> flags;
  int (*run)(const Arguments&);
  bool parses_own_flags = false;  // then every word is an operand

  bool has_flag(const Flag& flag) const { return std::find(flags.begin(), flags.end(), &flag) != flags.end(); }
};

// The words after a subcommand's name. Flags and operands may come in any order, and `--` ends the flags.
class Arguments {
 public:
  // Throws Failure for an unknown flag, a missing value, or a value that is not among the choices.
  Arguments(const Command& command, std::span<const std::string_view> words);

  bool has(const Flag& flag) const { return !all(flag).empty(); }
  // The last value given; else the first choice, or empty.
  std::string_view value(const Flag& flag) const;
  std::vector<std::string_view> all(const Flag& flag) const;
  // As all(), with each value split at its commas.
  std::vector<std::string_view> list(const Flag& flag) const;
  const std::vector<std::string_view>& operands() const { return operands_; }

  struct Given {
    const Flag* flag;
    std::string_view value;
  };
  const std::vector<Given>& given() const { return given_; }
  // As if it had been typed.
  void add(const Flag& flag, std::string value) { given_.push_back({&flag, added_.emplace_front(std::move(value))}); }

 private:
  std::forward_list<std::string> added_;
  std::vector<Given> given_;
  std::vector<std::string_view> operands_;
};

inline constexpr Flag kHelpFlag{"help", "", "Show this help", 'h'};

std::span<const Command* const> commands();

// Empty unless the flag's value is one of a fixed set.
std::vector<std::string_view> choices(const Flag& flag);

// "; did you mean X?" if `word` is near a candidate, else empty.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates,
                         std::string_view prefix = "");

std::string general_help();
std::string help(const Command& command);

extern const Command kValidateCommand;
extern const Command kDryRunCommand;
extern const Command kDiffCommand;
extern const Command kPlaceCommand;
extern const Command kDrainCommand;
extern const Command kAllocateCommand;
extern const Command kExplainCommand;
extern const Command kGenerateCommand;
extern const Command kExportCommand;
extern const Command kServeCommand;
extern const Command kRulesCommand;
extern const Command kKubeconformCommand;
extern const Command kLspCommand;
extern const Command kCompletionCommand;

}  // namespace kubelith::cli
