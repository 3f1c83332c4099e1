#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/rules/checker.h"

namespace kubelith::declared {

// A tag that an object does not satisfy.
struct Failure {
  Path at;
  Reason reason;
  Rule rule;
  std::string message;
};

class Failures {
 public:
  // One more than a report holds is kept, so that the report knows that it was cut short.
  void add(const Path& at, Reason reason, Rule rule, std::string message) {
    if (kept_.size() <= Checker::kMaxFindings) kept_.push_back({at, reason, rule, std::move(message)});
  }
  std::vector<Failure> take() { return std::move(kept_); }

 private:
  std::vector<Failure> kept_;
};

}  // namespace kubelith::declared
