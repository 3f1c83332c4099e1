// What the parts written against CPython's own API share. Those are the paths too hot for pybind11.
#pragma once

#include <exception>
#include <new>
#include <string>
#include <utility>

#include "bindings/python/gil.h"

namespace kubelith::python {

// Thrown once a Python exception has been set.
struct PythonError : std::exception {};

[[noreturn]] inline void raise(PyObject* type, const std::string& message) {
  PyErr_SetString(type, message.c_str());
  throw PythonError();
}

inline int check(int status) {
  if (status < 0) throw PythonError();
  return status;
}

// An owning reference, or null.
class Ref {
 public:
  Ref() = default;
  Ref(const Ref& other) : object_(Py_XNewRef(other.object_)) {}
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() { Py_XDECREF(object_); }

  // Takes the result of a call that returns a new reference, or null with an exception set.
  static Ref take(PyObject* result) {
    if (result == nullptr) throw PythonError();
    return Ref(result);
  }
  static Ref share(PyObject* object) { return Ref(Py_XNewRef(object)); }

  PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  explicit Ref(PyObject* object) : object_(object) {}
  PyObject* object_ = nullptr;
};

// CPython caches look-ups by the address of the name, so a name that is not interned misses, and lingers there.
inline Ref intern(const char* name) { return Ref::take(PyUnicode_InternFromString(name)); }
inline Ref attribute_of(PyObject* object, PyObject* name) {
  return Ref::take(park_at_exit([&] { return PyObject_GetAttr(object, name); }));
}
inline Ref attribute_of(PyObject* object, const char* name) { return attribute_of(object, intern(name).get()); }
inline bool has_attribute(PyObject* object, const char* name) {
  return PyObject_HasAttr(object, intern(name).get()) != 0;
}
template <class... Objects>
Ref call_method(PyObject* object, const char* name, Objects*... arguments) {
  const Ref method = intern(name);
  return Ref::take(
      park_at_exit([&] { return PyObject_CallMethodObjArgs(object, method.get(), arguments..., nullptr); }));
}

template <class... Objects>
Ref call(PyObject* function, Objects*... arguments) {
  return Ref::take(park_at_exit([&] { return PyObject_CallFunctionObjArgs(function, arguments..., nullptr); }));
}

// Runs the body of a function that CPython calls, which no C++ exception may leave.
template <class Work>
PyObject* guard(Work&& work) noexcept {
  try {
    return work().release();
  } catch (const PythonError&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
    return nullptr;
  } catch (...) {  // a finalizer that the collector ran was ended; see gil.h
    wait_for_exit();
  }
}

// The same, for work with no result. Returns false with an exception set.
template <class Work>
bool attempt(Work&& work) noexcept {
  bool done = false;
  guard([&] {
    work();
    done = true;
    return Ref();
  });
  return done;
}

// One entry of a PyType_Spec.
template <class Target>
PyType_Slot slot(int id, Target* target) {
  return {id, reinterpret_cast<void*>(target)};
}

inline PyTypeObject* make_type(const char* name, size_t size, unsigned flags, PyType_Slot* slots) {
  PyType_Spec spec{name, static_cast<int>(size), 0, flags, slots};
  return reinterpret_cast<PyTypeObject*>(Ref::take(PyType_FromSpec(&spec)).release());
}

// The last step of a heap type's tp_dealloc.
inline void free_instance(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

}  // namespace kubelith::python
