#include "bindings/python/findings.h"

#include "bindings/python/scalars.h"
#include "core/codec/writer.h"
#include "core/pipeline/object_name.h"

namespace kubelith::python {
namespace {

py::object text_or_none(std::string_view text) { return text.empty() ? py::none() : to_object(make_string(text)); }

py::object number_or_none(uint32_t number, bool is_known) {
  return is_known && number != 0 ? py::cast(number) : py::none();
}

py::tuple texts_of(const std::vector<std::string>& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(to_object(make_string(text)));
  return {list};
}

py::tuple steps_of(const std::vector<PathStep>& path) {
  py::list steps;
  for (const PathStep& step : path)
    steps.append(step.is_index ? py::cast(step.index) : to_object(make_string(step.name)));
  return {steps};
}

py::object json_or_none(const std::shared_ptr<const Document>& document) {
  if (document == nullptr) return py::none();
  std::string json;
  write_json(json, document->root);
  return py::bytes(json);
}

const char* type_name(run::Result::Type type) {
  using Type = run::Result::Type;
  switch (type) {
    case Type::Object: return "object";
    case Type::Unreadable: return "unreadable";
    case Type::Gone: return "gone";
    case Type::SkippedFile: return "skipped-file";
    case Type::UnopenedFile: return "unopened-file";
    case Type::Notice: break;
  }
  return "notice";
}

}  // namespace

void Findings::add(const Object& object, Report report, bool has_positions) {
  if (report.errors.empty() && report.warnings.empty()) return;
  const auto name = std::make_shared<const ObjectName>(name_of(object));
  for (Finding& error : report.errors) error.object = name;
  for (Finding& warning : report.warnings) warning.object = name;
  reports_.emplace_back(std::move(report), has_positions);
}

py::tuple Findings::rows() const {
  py::list errors;
  py::list warnings;
  for (const auto& [report, has_positions] : reports_) {
    errors += rows_of(report.errors, has_positions);
    warnings += rows_of(report.warnings, has_positions);
  }
  return py::make_tuple(errors, warnings);
}

py::list rows_of(const std::vector<Finding>& findings, bool has_positions) {
  py::list rows;
  const ObjectName nameless;
  for (const Finding& finding : findings) {
    const ObjectName& object = finding.object != nullptr ? *finding.object : nameless;
    rows.append(
        py::make_tuple(to_object(make_string(finding.field)), name_of(finding.reason), finding.rule,
                       to_object(make_string(finding.message)), number_or_none(finding.position.line, has_positions),
                       number_or_none(finding.position.column, has_positions), text_or_none(object.kind),
                       text_or_none(object.namespace_name), text_or_none(object.name), text_or_none(object.api_version),
                       finding.stage, steps_of(finding.path), texts_of(finding.releases)));
  }
  return rows;
}

py::tuple row_of(const run::Result& result, bool has_positions) {
  const py::object file = result.file != nullptr ? py::bytes(*result.file) : py::object(py::none());
  const py::tuple report =
      py::make_tuple(rows_of(result.report.errors, has_positions), rows_of(result.report.warnings, has_positions),
                     rows_of(result.pods, has_positions));
  const ObjectName& object = result.object;
  const py::tuple names = py::make_tuple(text_or_none(object.api_version), text_or_none(object.kind),
                                         text_or_none(object.namespace_name), text_or_none(object.name));
  return py::make_tuple(type_name(result.type), file, number_or_none(result.line, has_positions), names,
                        run::operation_name(result.operation), report, text_or_none(result.note),
                        texts_of(result.skipped_checks), json_or_none(result.stored),
                        json_or_none(result.stored_before));
}

}  // namespace kubelith::python
