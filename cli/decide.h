// What the commands that ask a cluster for a decision share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/library.h"

namespace kubelith::cli {

inline constexpr Flag kAnswerFormatFlag{"output", "text|json|jsonl", "How to print the answer", 'o'};

struct Question {
  std::function<kl_status(const kl_cluster*, kl_document**, kl_error**)> ask;
  bool (*is_yes)(Value answer);
  std::string (*as_text)(Value answer);
  // If null, the whole answer is one line.
  std::string (*as_lines)(Value answer) = nullptr;
};

// Loads the operands, reports invalid objects on standard error, prints the answer, and returns the exit status.
int decide(const Arguments& arguments, const Question& question);

// Safe on a terminal.
std::string json_of(Value value, kl_format format = KL_FORMAT_JSON);
// Aligned columns, with the cells made printable.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace kubelith::cli
