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
  PyObject* dict;
  PyObject* weak_references;
};

// Returns the types `Storage` and `Field`.
std::pair<PyTypeObject*, PyTypeObject*> make_model_types();

// Null if `object` is something else.
Model* as_model(PyObject* object);

Ref make_model(PyTypeObject* type, Layout& layout, Borrowed source);
Ref make_field(Layout& layout, size_t index);

// A model of the same class with the same attribute objects, and an empty __dict__.
Ref copy_model(Model& model);
// Assigns with no check.
void assign(Model& model, size_t index, PyObject* value);

}  // namespace kubelith::python
