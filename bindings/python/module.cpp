// The module kubelith._native: its set-up, its exceptions, and the classes that models are made from.
#include <system_error>

#include "bindings/python/bindings.h"
#include "bindings/python/official.h"
#include "bindings/python/scalars.h"
#include "core/codec/writer.h"

namespace kubelith::python {
namespace {

void translate(std::exception_ptr exception) {  // NOLINT(performance-unnecessary-value-param): pybind11's signature
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const PythonError&) {
    return;  // it is already set
  } catch (const ReadError& error) {
    const py::object type = py::module_::import("kubelith._errors").attr("ParseError");
    const py::object message = to_object(make_string(error.what()));
    PyErr_SetObject(type.ptr(), type(message, error.rule, error.position.line, error.position.column).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), to_object(make_string(error.what()))).ptr());
  }
}

Leaf leaf_named(std::string_view name) {
  for (const std::string_view plain : {"str", "int", "bool", "int_or_str", "base64", "object"}) {
    if (name == plain) return Leaf::Plain;
  }
  if (name == "rest") return Leaf::Rest;
  if (name == "float") return Leaf::Float;
  if (name == "quantity") return Leaf::Quantity;
  if (name == "datetime") return Leaf::Time;
  return name == "resource" ? Leaf::Resource : Leaf::Class;
}

// `row` is (attribute, JSON name, type, required). A type is a leaf's name inside any number of list[] and dict[].
Member make_member(const py::tuple& row, schema::TypeId record) {
  Member member{.attribute = Ref::share(py::str(row[0]).ptr()),
                .json_name = row[1].cast<std::string>(),
                .is_required = row[3].cast<bool>()};
  member.slot = schema::type(record).find_field(member.json_name);
  const auto spelling = row[2].cast<std::string>();
  std::string_view type = spelling;
  member.is_base64 = type == "base64";
  while ((type.starts_with("list[") || type.starts_with("dict[")) && type.ends_with(']')) {
    member.containers += type[0] == 'l' ? '[' : '{';
    type = type.substr(5, type.size() - 6);
  }
  member.leaf = leaf_named(type);
  if (member.leaf == Leaf::Class) member.class_name = make_string(type);
  return member;
}

py::object make_layout(const py::type& cls, const py::iterable& members, const py::object& classes,
                       std::string_view record, const py::object& utc, const py::object& blank, bool is_pydantic) {
  Layout layout{.cls = Ref::share(cls.ptr()),
                .classes = Ref::share(classes.ptr()),
                .utc = Ref::share(utc.ptr()),
                .record = schema::find_type(record),
                .blank = blank.is_none() ? Ref() : Ref::share(py::dict(blank).ptr()),
                .is_pydantic = is_pydantic};
  for (const py::handle row : members) {
    layout.members.push_back(make_member(row.cast<py::tuple>(), layout.record));
    if (layout.members.back().slot < 0 && !layout.blank) layout.record = schema::kAnyType;
  }
  py::object self = py::cast(std::move(layout));
  self.cast<Layout&>().self = self.ptr();
  return self;
}

// A class and its layout refer to each other, and classes made at run time must not outlive their use.
void make_collectable(PyHeapTypeObject* heap_type) {
  PyTypeObject& type = heap_type->ht_type;
  type.tp_flags |= Py_TPFLAGS_HAVE_GC;
  type.tp_traverse = [](PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    if (!py::detail::is_holder_constructed(self)) return 0;
    const Layout& layout = layout_of(self);
    Py_VISIT(layout.cls.get());
    Py_VISIT(layout.classes.get());
    for (const Member& member : layout.members) Py_VISIT(member.class_layout_object.get());
    return 0;
  };
  type.tp_clear = [](PyObject* self) {
    if (!py::detail::is_holder_constructed(self)) return 0;
    for (Member& member : layout_of(self).members) {
      member.class_layout = nullptr;
      member.class_layout_object = {};
    }
    return 0;
  };
}

Model& model_argument(py::handle object) {
  Model* model = as_model(object.ptr());
  if (model == nullptr) throw py::type_error("expected a kubelith model");
  return *model;
}

py::tuple split_model(py::handle model) {
  Encoder encoder;
  const py::dict changed;
  std::string json;
  write_json(json, encoder.encode_unchanged(model_argument(model), changed.ptr()));
  return py::make_tuple(py::bytes(json), changed);
}

void assign_all(py::handle object, const py::dict& changed) {
  Model& model = model_argument(object);
  for (size_t i = 0; i < model.layout->members.size(); ++i) {
    const py::object name = to_object(make_key(model.layout->members[i].json_name));
    if (changed.contains(name)) assign(model, i, py::object(changed[name]).ptr());
  }
}

}  // namespace

Layout& layout_of(PyObject* object) { return py::handle(object).cast<Layout&>(); }

void bind_classes(py::module_& module) {
  const auto [storage, field] = make_model_types();
  module.attr("Storage") = py::handle(reinterpret_cast<PyObject*>(storage));
  module.attr("Field") = py::handle(reinterpret_cast<PyObject*>(field));
  module.attr("fill_then_get_attribute") = to_object(make_official_hook());

  py::class_<Layout>(module, "Layout", py::custom_type_setup(make_collectable), py::is_final())
      .def("field", [](Layout& self, size_t index) { return to_object(make_field(self, index)); });
  module.def("make_layout", make_layout, py::arg("cls"), py::arg("members"), py::arg("classes"), py::arg("record"),
             py::arg("utc"), py::arg("blank") = py::none(), py::arg("is_pydantic") = false);
  module.def("copy_model", [](py::handle model) { return to_object(copy_model(model_argument(model))); });
  module.def("split_model", split_model);
  module.def("assign_all", assign_all);
  module.def("unknown_fields", [](py::handle instance) { return to_object(unknown_fields_of(instance.ptr())); });
  module.def("micro_time_fields", [] {
    py::set names;
    for (const std::string_view name : micro_time_fields()) names.add(name);
    return names;
  });
}

}  // namespace kubelith::python

PYBIND11_MODULE(_native, module) {
  using namespace kubelith::python;
  py::register_local_exception_translator(translate);
  import_datetime();
  module.attr("__version__") = KUBELITH_VERSION;
  bind_classes(module);
  bind_documents(module);
  bind_quantity(module);
  bind_validator(module);
  bind_cluster(module);
  bind_typed(module);
}
