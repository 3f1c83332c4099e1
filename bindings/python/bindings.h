// The parts of the module that pybind11 binds, and what they share.
#pragma once

#include <pybind11/pybind11.h>

#include <memory>
#include <unordered_map>

#include "bindings/python/encoder.h"
#include "core/codec/reader.h"

namespace kubelith::python {

namespace py = pybind11;

inline py::object to_object(Ref ref) { return py::reinterpret_steal<py::object>(ref.release()); }

// The UTF-8 of a str or of a bytes-like object, which nothing can change while this lives.
class Text {
 public:
  Text() = default;
  explicit Text(py::handle data);
  static bool accepts(py::handle data);
  std::string_view view() const { return view_; }

 private:
  py::object owner_;
  std::string_view view_;
};

// What a model keeps alive.
struct HeldDocument {
  std::shared_ptr<const Document> document;
  Text text;
  std::unordered_map<const void*, const Object*> objects_by_address;  // made on first need

  // The objects that `value` stands for: all of them if it is the root, one if it is an item, else none.
  std::span<const Object> objects_at(Value value);
};

// The one document of `reader`. Throws ReadError if there are none or several.
std::shared_ptr<const Document> read_only_document(Reader& reader);

void bind_documents(py::module_& module);
void bind_classes(py::module_& module);
void bind_cluster(py::module_& module);
void bind_patches(py::module_& module);
void bind_quantity(py::module_& module);
void bind_run(py::module_& module);
void bind_server(py::module_& module);
void bind_typed(py::module_& module);
void bind_validator(py::module_& module);

}  // namespace kubelith::python
