// What a run has to say about each object, ready for any format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/files.h"
#include "cli/finding.h"

namespace kubelith::cli {

// About one object, or about text from which no object could be read.
struct Result {
  const InputFile* file = nullptr;
  uint32_t line = 0;
  std::string api_version;
  std::string kind;
  std::string namespace_name;
  std::string name;
  std::vector<Finding> errors;
  std::vector<Finding> warnings;
  bool is_unreadable = false;
  std::string skip_reason;
  std::string text;  // the object, for a command that prints it

  bool is_valid() const { return errors.empty(); }
  // "Deployment prod/web", or as much of that as is known.
  std::string subject() const;
};

struct Totals {
  size_t files = 0;
  size_t skipped_files = 0;
  size_t unopened_files = 0;
  size_t valid = 0;
  size_t invalid = 0;
  size_t unreadable = 0;
  size_t skipped = 0;
  size_t warnings = 0;

  void count(const Result& result);
  size_t objects() const { return valid + invalid + skipped; }
  int exit_status() const;
};

}  // namespace kubelith::cli
