// The storage of kubelith's models, and the descriptor of their attributes.
#pragma once

#include "bindings/python/layout.h"

namespace kubelith::python {

struct Model {
  PyObject ob_base;
  Layout* layout;   // the model holds a reference to layout->self
  Borrowed source;  // null and absent for a model made by its constructor
  // For each member, its object if that may differ from the document: it was assigned, or it is a list, dict or model
  // that has been read. Other values are immutable, and cheaper to make again than to keep. Null until one is needed.
  PyObject** cache;
  PyObject* origins;  // a list of the program's dicts and lists that it follows; see kubelith._conversion.Origin
  PyObject* dict;
  PyObject* weak_references;
};

// Adds `Storage`, `Field` and the like to the module.
void add_model_types(PyObject* module);

// Null if `object` is something else.
Model* as_model(PyObject* object);

Ref make_model(PyTypeObject* type, Layout& layout, Borrowed source);
// If `method` is not null, `model.name` reads the field and `model.name(...)` calls the method.
Ref make_field(Layout& layout, size_t index, PyObject* method);
// A method that can be called, but that hasattr() denies.
Ref make_hidden_method(PyObject* method);

inline bool is_of_exact_class(const Model& model) {
  return reinterpret_cast<PyObject*>(model.ob_base.ob_type) == model.layout->cls.get();
}

// Takes over whatever has changed in the model's origins. Call it before looking at `cache`.
void follow_origins(Model& model);
// Whether two lists, or two dicts, hold the very same objects in the same order.
bool has_same_parts(PyObject* one, PyObject* other);

// A dict of the members that are set, by JSON name. A null that was written is None, and unknown fields come last.
Ref members_of(Model& model);

// A model of the same class with the same attribute objects, and an empty __dict__.
Ref copy_model(Model& model);
// Assigns with no check.
void assign(Model& model, size_t index, PyObject* value);

}  // namespace kubelith::python
