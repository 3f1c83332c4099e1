// Reports in the JUnit format.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>

#include "cli/reporter.h"

namespace kubelith::cli {

// Of test cases with one class and name, GitLab shows only one, which may be the one that passed.
class TestCaseNames {
 public:
  // The first to ask for a name gets it. Later ones are told apart by their line, and then by a count.
  std::string distinct(std::string_view class_name, std::string name, uint32_t line);

 private:
  std::unordered_map<std::string, size_t> uses_;
};

std::unique_ptr<Reporter> junit_reporter(Output& out);

}  // namespace kubelith::cli
