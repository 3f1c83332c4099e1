#include "bindings/python/model.h"

#include <structmember.h>

#include "bindings/python/to_python.h"

namespace kubelith::python {
namespace {

struct Field {
  PyObject ob_base;
  Layout* layout;  // with a reference to layout->self
  size_t index;
  int slot;  // the member's, kept here for get_field()
};

PyTypeObject* storage_type = nullptr;
PyTypeObject* field_type = nullptr;

Model& model_of(PyObject* self) { return *reinterpret_cast<Model*>(self); }
Field& field_of(PyObject* self) { return *reinterpret_cast<Field*>(self); }

std::span<PyObject*> cache_of(const Model& model) {
  return {model.cache, model.cache != nullptr ? model.layout->members.size() : 0};
}

PyObject*& cached(Model& model, size_t index) {
  if (model.cache == nullptr) {
    model.cache = static_cast<PyObject**>(PyMem_Calloc(model.layout->members.size(), sizeof(PyObject*)));
    if (model.cache == nullptr) throw std::bad_alloc();
  }
  return model.cache[index];
}

Ref read_attribute(Model& model, size_t index) {
  if (model.cache != nullptr && model.cache[index] != nullptr) return Ref::share(model.cache[index]);
  Member& member = model.layout->members[index];
  const bool is_rest = member.leaf == Leaf::Rest;
  const Value value = is_rest ? model.source.value : model.layout->read(model.source.value, member);
  if (value.is_absent() && !is_rest) return Ref::share(Py_None);
  Ref built = make_attribute(*model.layout, member, {model.source.owner, value});
  if (!PyType_IS_GC(Py_TYPE(built.get()))) return built;
  // Building can let another thread run. If that one got here first, both must see its object.
  PyObject*& entry = cached(model, index);
  if (entry == nullptr) entry = built.release();
  return Ref::share(entry);
}

PyObject* new_model(PyTypeObject* type, PyObject* /*args*/, PyObject* /*keywords*/) {
  return guard([&] {
    const Ref layout = attribute_of(reinterpret_cast<PyObject*>(type), "_layout");
    return make_model(type, layout_of(layout.get()), {});
  });
}

int traverse_model(PyObject* self, visitproc visit, void* arg) {
  const Model& model = model_of(self);
  for (PyObject* entry : cache_of(model)) Py_VISIT(entry);
  Py_VISIT(model.dict);
  if (model.layout != nullptr) Py_VISIT(model.layout->self);
  Py_VISIT(Py_TYPE(self));
  return 0;
}

int clear_model(PyObject* self) {
  Model& model = model_of(self);
  const std::span<PyObject*> cache = cache_of(model);
  model.cache = nullptr;
  for (PyObject* entry : cache) Py_XDECREF(entry);
  PyMem_Free(static_cast<void*>(cache.data()));
  Py_CLEAR(model.dict);
  return 0;
}

// Every model is of a class made in Python, whose tp_dealloc bounds the recursion before it calls this.
void delete_model(PyObject* self) {
  PyObject_GC_UnTrack(self);
  const Model& model = model_of(self);
  if (model.weak_references != nullptr) PyObject_ClearWeakRefs(self);
  clear_model(self);
  Py_XDECREF(model.source.owner);
  Py_DECREF(model.layout->self);
  free_instance(self);
}

Model& model_for(const Field& field, PyObject* instance) {
  Model* model = as_model(instance);
  if (model == nullptr || model->layout != field.layout) [[unlikely]] {
    PyErr_Format(PyExc_TypeError, "%R is an attribute of another class than %s",
                 field.layout->members[field.index].attribute.get(), Py_TYPE(instance)->tp_name);
    throw PythonError();
  }
  return *model;
}

[[gnu::noinline]] PyObject* build_field(const Field& field, PyObject* instance) {
  return guard([&] { return read_attribute(model_for(field, instance), field.index); });
}

PyObject* get_field(PyObject* self, PyObject* instance, PyObject* /*type*/) {
  if (instance == nullptr) return Py_NewRef(self);
  const Field& field = field_of(self);
  // Most attributes are unset or already built. Those are answered without a look at the member.
  if (reinterpret_cast<PyObject*>(Py_TYPE(instance)) == field.layout->cls.get()) {
    const Model& model = model_of(instance);
    if (model.layout == field.layout) {
      if (model.cache != nullptr && model.cache[field.index] != nullptr) return Py_NewRef(model.cache[field.index]);
      const Value source = model.source.value;
      if (field.slot >= 0 && field.layout->has_slots_of(source) && source.first_field()[field.slot].is_absent()) {
        Py_RETURN_NONE;
      }
    }
  }
  return build_field(field, instance);
}

int set_field(PyObject* self, PyObject* instance, PyObject* value) {
  const Field& field = field_of(self);
  const bool done = attempt([&] {
    Model& model = model_for(field, instance);
    const Member& member = field.layout->members[field.index];
    if (value == nullptr) raise(PyExc_AttributeError, "a model's attribute cannot be deleted; set it to None");
    if (value == Py_None ? member.is_required : member.is_base64) {
      call_method(instance, "_check", member.attribute.get(), value);
    }
    assign(model, field.index, value);
  });
  return done ? 0 : -1;
}

int traverse_field(PyObject* self, visitproc visit, void* arg) {
  if (const Layout* layout = field_of(self).layout) Py_VISIT(layout->self);
  Py_VISIT(Py_TYPE(self));
  return 0;
}

void delete_field(PyObject* self) {
  PyObject_GC_UnTrack(self);
  Py_DECREF(field_of(self).layout->self);
  free_instance(self);
}

}  // namespace

std::pair<PyTypeObject*, PyTypeObject*> make_model_types() {
  static PyMemberDef offsets[] = {
      {"__dictoffset__", T_PYSSIZET, offsetof(Model, dict), READONLY},
      {"__weaklistoffset__", T_PYSSIZET, offsetof(Model, weak_references), READONLY},
      {},
  };
  static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict}, {}};
  PyType_Slot storage_slots[] = {
      slot(Py_tp_new, new_model),
      slot(Py_tp_traverse, traverse_model),
      slot(Py_tp_clear, clear_model),
      slot(Py_tp_dealloc, delete_model),
      slot(Py_tp_members, offsets),
      slot(Py_tp_getset, properties),
      {},
  };
  PyType_Slot field_slots[] = {
      slot(Py_tp_descr_get, get_field),
      slot(Py_tp_descr_set, set_field),
      slot(Py_tp_traverse, traverse_field),
      slot(Py_tp_dealloc, delete_field),
      {},
  };
  constexpr unsigned kFlags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE;
  storage_type = make_type("kubelith._native.Storage", sizeof(Model), kFlags | Py_TPFLAGS_BASETYPE, storage_slots);
  field_type =
      make_type("kubelith._native.Field", sizeof(Field), kFlags | Py_TPFLAGS_DISALLOW_INSTANTIATION, field_slots);
  return {storage_type, field_type};
}

Model* as_model(PyObject* object) {
  for (const PyTypeObject* type = Py_TYPE(object); type != nullptr; type = type->tp_base) {
    if (type == storage_type) return &model_of(object);
  }
  return nullptr;
}

Ref make_model(PyTypeObject* type, Layout& layout, Borrowed source) {
  Ref self = Ref::take(type->tp_alloc(type, 0));
  Model& model = model_of(self.get());
  Py_INCREF(layout.self);
  Py_XINCREF(source.owner);
  model.layout = &layout;
  model.source = source;
  return self;
}

Ref make_field(Layout& layout, size_t index) {
  if (index >= layout.members.size()) raise(PyExc_IndexError, "the layout has no such member");
  if (PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(layout.cls.get()), storage_type) == 0) {
    raise(PyExc_TypeError, "the layout is not a model's");
  }
  Ref self = Ref::take(field_type->tp_alloc(field_type, 0));
  Py_INCREF(layout.self);
  field_of(self.get()).layout = &layout;
  field_of(self.get()).index = index;
  field_of(self.get()).slot = layout.members[index].slot;
  return self;
}

Ref copy_model(Model& model) {
  Ref copy = make_model(Py_TYPE(&model.ob_base), *model.layout, model.source);
  for (size_t index = 0; index < model.layout->members.size(); ++index) {
    const Ref attribute = read_attribute(model, index);
    if (model.cache != nullptr && model.cache[index] != nullptr) assign(model_of(copy.get()), index, attribute.get());
  }
  return copy;
}

void assign(Model& model, size_t index, PyObject* value) {
  PyObject*& entry = cached(model, index);
  Py_XDECREF(std::exchange(entry, Py_NewRef(value)));
}

}  // namespace kubelith::python
