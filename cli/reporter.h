// The formats of `--output`.
#pragma once

#include <memory>
#include <string_view>

#include "cli/output.h"
#include "cli/result.h"

namespace kubelith::cli {

// Is given results in input order, by one thread at a time.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void add(const Result& result) = 0;
  virtual void add_skipped_file(const InputFile& /*file*/, std::string_view /*reason*/) {}
  virtual void add_gone(const Result& /*result*/) {}
  virtual void finish(const Totals& totals) = 0;
};

struct TextStyle {
  bool has_color = false;
  bool is_quiet = false;    // errors only
  bool is_verbose = false;  // also what is valid or skipped
  std::string releases;     // for the summary
  bool renders = false;
};

std::unique_ptr<Reporter> text_reporter(Output& out, const TextStyle& style);
std::string summary_line(const Totals& totals, std::string_view releases);

class JsonWriter;
// Those of a line of jsonl, into the object that is open.
void write_result_members(JsonWriter& json, const Result& result);

// `format` is json, jsonl, junit, sarif or github.
std::unique_ptr<Reporter> machine_reporter(Output& out, std::string_view format, std::string_view releases);

}  // namespace kubelith::cli
