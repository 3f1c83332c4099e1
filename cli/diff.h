// What `kubelith diff` has to say of each object, and the formats that it says it in.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/reporter.h"

namespace kubelith::cli {

struct ObjectDiff {
  enum Action : uint8_t { None, Create, Update, Delete };

  const Result& result;
  Action action = None;
  std::vector<kl_change> changes;  // borrowed
  bool restarts_pods = false;
};

struct DiffTotals {
  size_t created = 0;
  size_t updated = 0;
  size_t deleted = 0;
  size_t unchanged = 0;
  size_t restarted = 0;

  // "1 to create, 2 to change (1 restarts pods), 3 unchanged, 1 refused."
  std::string summary(const Totals& verdicts) const;
};

class DiffPrinter {
 public:
  virtual ~DiffPrinter() = default;
  virtual void add(const ObjectDiff& diff) = 0;
  virtual void finish(const DiffTotals& totals, const Totals& verdicts) = 0;
};

std::unique_ptr<DiffPrinter> text_diff_printer(Output& out, const TextStyle& style);
std::unique_ptr<DiffPrinter> json_diff_printer(Output& out);
std::unique_ptr<DiffPrinter> markdown_diff_printer(Output& out, bool is_quiet);

}  // namespace kubelith::cli
