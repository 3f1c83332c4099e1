// A validator, and the options that it is made from.
#include "core/pipeline/validator.h"

#include "bindings/python/input.h"
#include "bindings/python/scalars.h"
#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/pipeline/schema_files.h"
#include "core/schema/feature_gates.h"

namespace kubelith::python {
namespace {

// Each schema is (name, text), or a path as bytes.
ValidatorOptions make_options(const py::object& release, const py::dict& feature_gates, const py::list& schemas) {
  ValidatorOptions options;
  if (!release.is_none()) options.release = parse_release(release.cast<std::string>());
  for (const auto& [name, on] : feature_gates) options.feature_gates.emplace_back(py::str(name), on.cast<bool>());
  for (const py::handle schema : schemas) {
    const bool is_path = py::isinstance<py::bytes>(schema);
    const auto name = is_path ? schema.cast<std::string>() : schema[py::int_(0)].cast<std::string>();
    std::string text(is_path ? "" : Text(schema[py::int_(1)]).view());
    const WithoutGil released;
    is_path ? add_schema_path(options, name) : add_schema_text(options, name, std::move(text));
  }
  return options;
}

class BoundValidator {
 public:
  BoundValidator(const py::object& release, const py::dict& feature_gates, const py::list& schemas)
      : options_(make_options(release, feature_gates, schemas)),
        validator_(std::make_shared<const Validator>(options_)) {}

  const std::shared_ptr<const Validator>& validator() const { return validator_; }
  std::string release() const { return concat("1.", int{options_.release}); }

  // The JSON of each CRD, so that a copy of the validator needs no files.
  py::list schemas() const {
    py::list texts;
    for (const SchemaSource& source : options_.schemas) {
      std::string json;
      write_json(json, Encoder().with_kind(source.object->value, source.object->api_version, source.object->kind));
      texts.append(py::bytes(json));
    }
    return texts;
  }

 private:
  ValidatorOptions options_;
  std::shared_ptr<const Validator> validator_;
};

}  // namespace

const Validator& validator_of(py::handle bound) { return *bound.cast<const BoundValidator&>().validator(); }
std::shared_ptr<const Validator> shared_validator_of(py::handle bound) {
  return bound.cast<const BoundValidator&>().validator();
}

void bind_validator(py::module_& module) {
  py::class_<BoundValidator>(module, "Validator", py::is_final())
      .def(py::init<const py::object&, const py::dict&, const py::list&>())
      .def("release", &BoundValidator::release)
      .def("schemas", &BoundValidator::schemas);
}

}  // namespace kubelith::python
