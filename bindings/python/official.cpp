#include "bindings/python/official.h"

#include <algorithm>

#include "bindings/python/scalars.h"
#include "bindings/python/to_python.h"

namespace kubelith::python {
namespace {

struct Handle {
  PyObject ob_base;
  Layout* layout;  // with a reference to layout->self
  Borrowed source;
};

PyTypeObject* handle_type = nullptr;

struct {
  PyObject* handle;
  PyObject* unknown_fields;
  PyObject* fields_set;
  PyObject* extra;
  PyObject* private_attributes;
} names;

void delete_handle(PyObject* self) {
  const Handle& handle = *reinterpret_cast<Handle*>(self);
  Py_DECREF(handle.source.owner);
  Py_DECREF(handle.layout->self);
  free_instance(self);
}

Ref dict_of(PyObject* instance) { return Ref::take(PyObject_GenericGetDict(instance, nullptr)); }

// Borrowed from `dict`; null if it has none.
Handle* handle_in(const Ref& dict) {
  PyObject* found = PyDict_GetItemWithError(dict.get(), names.handle);
  if (found == nullptr && PyErr_Occurred() != nullptr) throw PythonError();
  return found != nullptr && Py_IS_TYPE(found, handle_type) ? reinterpret_cast<Handle*>(found) : nullptr;
}

// The members of `object` that the class has no attribute for, given that it has `known` of them; or null.
Ref make_unknown_fields(const Layout& layout, Value object, size_t known) {
  size_t count = 0;
  object.for_each_member([&](std::string_view, Value) { ++count; });
  if (count == known) return {};
  Ref unknown = Ref::take(PyDict_New());
  object.for_each_member([&](std::string_view key, Value value) {
    const auto has_key = [&](const Member& member) { return member.json_name == key; };
    if (std::any_of(layout.members.begin(), layout.members.end(), has_key)) return;
    check(PyDict_SetItem(unknown.get(), make_key(key).get(), make_plain(value).get()));
  });
  return unknown;
}

void fill(PyObject* instance, Handle& handle) {
  const Ref keep_handle = Ref::share(&handle.ob_base);
  Layout& layout = *handle.layout;
  const Ref filled = Ref::take(PyDict_Copy(layout.blank.get()));
  size_t known = 0;
  for (Member& member : layout.members) {
    const Value value = layout.read(handle.source.value, member);
    if (value.is_absent()) continue;
    ++known;
    const Ref attribute = make_attribute(layout, member, {handle.source.owner, value});
    check(PyDict_SetItem(filled.get(), member.attribute.get(), attribute.get()));
  }
  const Ref fields_set = layout.is_pydantic ? Ref::take(PySet_New(layout.blank.get())) : Ref();
  Ref private_attributes = Ref::share(Py_None);
  if (const Ref unknown = make_unknown_fields(layout, handle.source.value, known)) {
    if (layout.is_pydantic) private_attributes = Ref::take(PyDict_New());
    check(
        PyDict_SetItem((layout.is_pydantic ? private_attributes : filled).get(), names.unknown_fields, unknown.get()));
  }

  // Another thread may have run, and filled it. From here on none can.
  const Ref current = dict_of(instance);
  if (handle_in(current) == nullptr) return;
  if (layout.is_pydantic) {
    check(PyObject_GenericSetAttr(instance, names.fields_set, fields_set.get()));
    check(PyObject_GenericSetAttr(instance, names.extra, Py_None));
    check(PyObject_GenericSetAttr(instance, names.private_attributes, private_attributes.get()));
  }
  if (PyDict_GET_SIZE(current.get()) > 1) {  // something was stored on it before anything was read
    check(PyDict_Update(filled.get(), current.get()));
    check(PyDict_DelItem(filled.get(), names.handle));
  }
  check(PyObject_GenericSetDict(instance, filled.get(), nullptr));
}

PyObject* get_attribute(PyObject* self, PyObject* name) {
  const bool is_filled = attempt([&] {
    if (Handle* handle = handle_in(dict_of(self))) fill(self, *handle);
  });
  return is_filled ? PyObject_GenericGetAttr(self, name) : nullptr;
}

}  // namespace

Ref make_official_hook() {
  names = {intern("_kubelith_source").release(), intern(kUnknownFields).release(),
           intern("__pydantic_fields_set__").release(), intern("__pydantic_extra__").release(),
           intern("__pydantic_private__").release()};
  PyType_Slot slots[] = {slot(Py_tp_dealloc, delete_handle), {}};
  handle_type = make_type("kubelith._native.Handle", sizeof(Handle),
                          Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots);
  static PyMethodDef method{"__getattribute__", get_attribute, METH_O};
  return Ref::take(PyDescr_NewMethod(&PyBaseObject_Type, &method));
}

Ref make_official(Layout& layout, Borrowed object) {
  const Ref handle = Ref::take(handle_type->tp_alloc(handle_type, 0));
  Py_INCREF(layout.self);
  Py_INCREF(object.owner);
  reinterpret_cast<Handle*>(handle.get())->layout = &layout;
  reinterpret_cast<Handle*>(handle.get())->source = object;

  const Ref dict = Ref::take(PyDict_New());
  check(PyDict_SetItem(dict.get(), names.handle, handle.get()));
  auto* type = reinterpret_cast<PyTypeObject*>(layout.cls.get());
  Ref instance = Ref::take(type->tp_alloc(type, 0));
  check(PyObject_GenericSetDict(instance.get(), dict.get(), nullptr));
  return instance;
}

std::optional<Borrowed> unused_source(PyObject* instance) {
  const Ref dict = dict_of(instance);
  const Handle* handle = handle_in(dict);
  return handle != nullptr && PyDict_GET_SIZE(dict.get()) == 1 ? std::optional(handle->source) : std::nullopt;
}

Ref unknown_fields_of(PyObject* instance) {
  Ref holder = attribute_of(instance, "__dict__");
  if (PyObject_HasAttr(instance, names.private_attributes) != 0) {
    holder = Ref::take(PyObject_GetAttr(instance, names.private_attributes));
  }
  PyObject* found = PyDict_Check(holder.get()) ? PyDict_GetItem(holder.get(), names.unknown_fields) : nullptr;
  return Ref::share(found != nullptr ? found : Py_None);
}

}  // namespace kubelith::python
