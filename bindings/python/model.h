// The storage of kubelith's models, and the descriptor of their attributes.
#pragma once

#include "bindings/python/layout.h"

namespace kubelith::python {

// One attribute of a model: nothing until it is read or assigned.
class Cached {
 public:
  Cached(PyObject* object, bool is_assigned) : bits_(reinterpret_cast<uintptr_t>(object) | (is_assigned ? 1U : 0U)) {}
  PyObject* object() const { return reinterpret_cast<PyObject*>(bits_ & ~uintptr_t{1}); }
  // Whether it may differ from the document: it was assigned, or it is something that can be changed in place.
  bool may_differ() const { return (bits_ & 1) != 0 || (bits_ != 0 && PyType_IS_GC(Py_TYPE(object()))); }

 private:
  uintptr_t bits_;
};

struct Model {
  PyObject ob_base;
  Layout* layout;   // the model holds a reference to layout->self
  Borrowed source;  // null and absent for a model made by its constructor
  Cached* cache;    // one for each member; null until the first is needed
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
