// The core runs no program itself. Its caller does, if it wants repositories rendered or schemas downloaded.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace kubelith::run {

struct Launch {
  std::vector<std::string> arguments;    // the first is the program, to be found on the PATH
  std::vector<std::string> environment;  // NAME=VALUE, on top of the caller's own
};

struct Launched {
  static constexpr int kNotFound = -1;

  int status = kNotFound;
  std::string output;
  std::string errors;
};

// Waits for the program. Threads call it at once.
using Launcher = std::function<Launched(const Launch&)>;

}  // namespace kubelith::run
