// Another program, such as the user's kubectl, run to its end.
#pragma once

#include <string>
#include <vector>

namespace kubelith::cli {

struct ProgramResult {
  int status;  // 128 and the signal's number, if one ended it
  std::string output;
  std::string errors;
};

// `words[0]` is looked for on PATH, and no shell sees the rest. The program shares standard input, where it may ask for
// a password. Throws Failure if it cannot be started. `environment` has NAME=VALUE, on top of our own. Threads may call
// it at once.
ProgramResult run_program(const std::vector<std::string>& words, const std::vector<std::string>& environment = {});

}  // namespace kubelith::cli
