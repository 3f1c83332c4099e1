// A validator, and the objects that it is given.
#include "core/pipeline/validator.h"

#include "bindings/python/input.h"
#include "bindings/python/scalars.h"
#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/pipeline/schema_files.h"
#include "core/schema/feature_gates.h"

namespace kubelith::python {

Input::Input(const py::tuple& described, InputMode mode) : mode_(mode) {
  const py::object object = described[0];
  if (Text::accepts(object)) {
    given_ = Text(object);
    text_ = given_.view();
    return;
  }
  const Value value = encoder_.encode(object.ptr());
  if (const Model* model = as_model(object.ptr()); model != nullptr && use_source(*model, value)) return;
  has_positions_ = false;
  write_json(written_, encoder_.with_kind(value, described[1].cast<std::string>(), described[2].cast<std::string>()));
  text_ = written_;
}

bool Input::use_source(const Model& model, Value value) {
  if (model.source.owner == nullptr) return false;
  auto& held = py::handle(model.source.owner).cast<HeldDocument&>();
  const std::span<const Object> objects = held.objects_at(model.source.value);
  if (held.document->mode != mode_ || objects.empty() || objects[0].kind.empty()) return false;
  if (value.first_field() != model.source.value.first_field() && !equal(value, model.source.value)) return false;
  document_ = held.document;
  objects_ = objects;
  return true;
}

Reader Input::reader() const {
  Reader reader(text_, nullptr, mode_);
  reader.limit_objects();
  return reader;
}

void Input::read() {
  if (document_ != nullptr) return;
  Reader text = reader();
  document_ = read_only_document(text);
  objects_ = document_->objects;
}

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
