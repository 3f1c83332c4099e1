// Findings and results on their way to Python.
#pragma once

#include "bindings/python/bindings.h"
#include "core/run/result.h"

namespace kubelith::python {

class Findings {
 public:
  // This needs no GIL.
  void add(const Object& object, Report report, bool has_positions);
  // The errors and the warnings.
  py::tuple rows() const;

 private:
  std::vector<std::pair<Report, bool>> reports_;
};

// The rows that kubelith._report and kubelith._results make their findings and results from.
py::list rows_of(const std::vector<Finding>& findings, bool has_positions);
py::tuple row_of(const run::Result& result, bool has_positions);

}  // namespace kubelith::python
