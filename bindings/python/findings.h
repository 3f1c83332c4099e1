// Findings on their way to Python, each with the name of its object.
#pragma once

#include <string>
#include <vector>

#include "bindings/python/bindings.h"
#include "core/rules/finding.h"

namespace kubelith::python {

class Findings {
 public:
  // `object` is null for text that could not be read. This needs no GIL.
  void add(const Object* object, Report report, bool has_positions);
  // The errors and the warnings, each a list of the rows of kubelith.Finding.
  py::tuple rows() const;

 private:
  struct Group {
    Report report;
    bool has_positions;
    std::string kind;
    std::string space;
    std::string name;
  };

  py::list rows_of(std::vector<Finding> Report::*severity) const;

  std::vector<Group> groups_;
};

}  // namespace kubelith::python
