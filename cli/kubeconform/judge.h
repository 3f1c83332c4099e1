// kubelith's verdicts in kubeconform's terms.
#pragma once

#include <vector>

#include "cli/kubeconform/printer.h"
#include "cli/kubeconform/schemas.h"
#include "core/pipeline/validator.h"
#include "core/run/pieces.h"

namespace kubelith::cli::kubeconform {

// Threads share one.
class Judge {
 public:
  explicit Judge(const Settings& settings);

  std::vector<Outcome> check(const run::Piece& piece);

 private:
  void check_typed_list(const Document& list, Outcome& outcome);
  bool needs_judging(const kubelith::Object& object, Outcome& outcome) const;
  void check(Subject subject, std::string_view place, Outcome& outcome);
  bool check_by_schema(kubelith::Value object, Outcome& outcome, std::vector<kubelith::Finding>& errors);

  const Settings& settings_;
  kubelith::Validator validator_;
  SchemaFinder schemas_;
};

}  // namespace kubelith::cli::kubeconform
