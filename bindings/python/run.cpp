// Judging objects. The core does all of it with the GIL released.
#include "core/run/run.h"

#include <set>

#include "bindings/python/findings.h"
#include "bindings/python/input.h"
#include "core/base/text.h"

namespace kubelith::python {
namespace {

// Python code changes one only before it shares it.
class BoundRun {
 public:
  explicit BoundRun(py::handle validator) : run_(shared_validator_of(validator)) {}

  const run::Run& run() const { return run_; }

  void set(std::string_view name, std::string_view value) { run_.set(name, value); }

  void add_path(int role, const py::bytes& path) { run_.add_path(static_cast<run::Role>(role), path); }

  // `alone_as` is empty, or what to call the input if it is not exactly one object.
  void add_object(int role, const std::string& name, const py::tuple& described, std::string_view alone_as) {
    Input& input = *inputs_.emplace_back(std::make_shared<Input>(described, run_.settings().mode));
    if (!input.has_positions()) without_positions_.insert(name);
    if (!alone_as.empty()) {
      const WithoutGil released;
      input.read();
      if (input.objects().size() != 1) throw py::value_error(concat(alone_as, " is a list; pass one of its items"));
    }
    if (input.document() != nullptr) {
      run_.add_document(static_cast<run::Role>(role), name, input.document(), input.objects());
    } else {
      run_.add_text(static_cast<run::Role>(role), name, input.text(), nullptr);
    }
  }

  void prepare() {
    const WithoutGil released;
    run_.prepare();
  }

  // With `only_findings`, a result that has nothing to say gets no row.
  py::list execute(bool only_findings) const {
    std::vector<run::Result> results;
    {
      const WithoutGil released;
      run_.execute([&](run::Result& result, run::Progress /*progress*/) {
        const bool is_silent = result.type == run::Result::Type::Object && result.report.errors.empty() &&
                               result.report.warnings.empty() && result.pods.empty();
        if (!only_findings || !is_silent) results.push_back(std::move(result));
      });
    }
    py::list rows;
    for (const run::Result& result : results) {
      rows.append(row_of(result, result.file == nullptr || !without_positions_.contains(*result.file)));
    }
    return rows;
  }

 private:
  std::vector<std::shared_ptr<Input>> inputs_;  // which the run borrows from
  std::set<std::string> without_positions_;
  run::Run run_;
};

}  // namespace

const run::Run& run_of(py::handle bound) { return bound.cast<const BoundRun&>().run(); }

void bind_run(py::module_& module) {
  py::class_<BoundRun>(module, "Run", py::is_final())
      .def(py::init<py::handle>())
      .def("copy", [](const BoundRun& self) { return self; })
      .def("set", &BoundRun::set)
      .def("add_path", &BoundRun::add_path)
      .def("add_object", &BoundRun::add_object)
      .def("prepare", &BoundRun::prepare)
      .def("execute", &BoundRun::execute);
}

}  // namespace kubelith::python
