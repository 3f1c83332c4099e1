// What a run has to say about each object, ready for any format.
#pragma once

#include <kubelith.h>

#include <cstdint>
#include <string>
#include <vector>

#include "cli/finding.h"

namespace kubelith::cli {

struct InputFile {
  std::string path;
};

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
  std::string_view operation;
  std::vector<Finding> pods;  // what would keep a workload from getting its pods
  std::vector<std::string> skipped_checks;
  const kl_result* handle = nullptr;  // only while a reporter is being given the result

  bool is_valid() const { return errors.empty(); }
  const std::string& file_of(const Finding& finding) const { return finding.file.empty() ? file->path : finding.file; }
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
  size_t without_pods = 0;
  std::string releases;  // that objects were judged in, if any were

  void count(const Result& result);
  size_t objects() const { return valid + invalid + skipped; }
  int exit_status() const;
};

}  // namespace kubelith::cli
