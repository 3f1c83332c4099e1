// The types of kinds: what explain() tells, and what models_from_crd() makes classes from.
#include "bindings/python/input.h"
#include "bindings/python/to_python.h"
#include "core/typed/explain.h"
#include "core/typed/python.h"

namespace kubelith::python {
namespace {

// Calls `ask(arena, validator)` with the GIL released, and gives its value as dicts and lists.
template <class Ask>
py::object answer_of(py::handle bound, Ask&& ask) {
  const Validator& validator = validator_of(bound);
  Arena arena;
  Value answer;
  {
    const WithoutGil released;
    answer = ask(arena, validator);
  }
  return to_object(make_plain(answer));
}

py::object explain(py::handle bound, const std::string& path, const std::string& api_version,
                   const std::string& descriptions, int depth) {
  return answer_of(bound, [&](Arena& arena, const Validator& validator) {
    return typed::explain(arena, validator, {path, api_version, descriptions, depth});
  });
}

}  // namespace

void bind_typed(py::module_& module) {
  module.def("explain", explain);
  module.def("kinds", [](py::handle bound) { return answer_of(bound, typed::list_kinds); });
  module.def("custom_classes", [](py::handle bound) { return answer_of(bound, typed::python_classes); });
  module.def("definitions_text",
             [](py::handle bound) { return py::bytes(typed::definitions_text(validator_of(bound))); });
}

}  // namespace kubelith::python
