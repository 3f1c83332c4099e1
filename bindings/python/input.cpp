#include "bindings/python/input.h"

#include "core/codec/writer.h"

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

}  // namespace kubelith::python
