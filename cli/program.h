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
// a password. Throws Failure if it cannot be started.
ProgramResult run_program(const std::vector<std::string>& words);

}  // namespace kubelith::cli
