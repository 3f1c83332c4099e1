#include "bindings/python/findings.h"

#include "bindings/python/scalars.h"

namespace kubelith::python {
namespace {

// Enough for any valid name.
constexpr size_t kLongestName = 256;

std::string shortened(std::string_view name) { return std::string(name.substr(0, kLongestName)); }

py::object text_or_none(const std::string& text) { return text.empty() ? py::none() : to_object(make_string(text)); }

}  // namespace

void Findings::add(const Object* object, Report report, bool has_positions) {
  if (report.errors.empty() && report.warnings.empty()) return;
  Group& group = groups_.emplace_back(Group{std::move(report), has_positions});
  if (object == nullptr) return;
  const Value metadata = object->value.get("metadata");
  group.kind = shortened(object->kind);
  group.space = shortened(metadata.get("namespace").as_string());
  group.name = shortened(metadata.get("name").as_string());
}

py::tuple Findings::rows() const { return py::make_tuple(rows_of(&Report::errors), rows_of(&Report::warnings)); }

py::list Findings::rows_of(std::vector<Finding> Report::*severity) const {
  py::list rows;
  for (const Group& group : groups_) {
    const auto known = [&](uint32_t number) {
      return group.has_positions && number != 0 ? py::cast(number) : py::none();
    };
    for (const Finding& finding : group.report.*severity) {
      rows.append(py::make_tuple(to_object(make_string(finding.field)), name_of(finding.reason), finding.rule,
                                 to_object(make_string(finding.message)), known(finding.position.line),
                                 known(finding.position.column), text_or_none(group.kind), text_or_none(group.space),
                                 text_or_none(group.name)));
    }
  }
  return rows;
}

}  // namespace kubelith::python
