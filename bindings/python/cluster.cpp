// What a cluster would decide.
#include "core/decide/cluster.h"

#include <deque>

#include "bindings/python/input.h"
#include "bindings/python/to_python.h"
#include "core/decide/disruption.h"
#include "core/decide/placement.h"

namespace kubelith::python {
namespace {

// Complete once made, so threads may share it.
class BoundCluster {
 public:
  BoundCluster(const py::object& validator, const py::list& objects)
      : validator_(validator), cluster_(validator_of(validator)) {
    for (const py::handle described : objects) {
      const Input& input = inputs_.emplace_back(described.cast<py::tuple>(), input_mode_of(validator));
      const Report report = add(input);
      errors_.attr("extend")(to_rows(report.errors, input.has_positions()));
      warnings_.attr("extend")(to_rows(report.warnings, input.has_positions()));
    }
  }

  py::tuple findings() const { return py::make_tuple(errors_, warnings_); }

  // `decide(arena, cluster)` gives the answer.
  template <class Decide>
  py::object answer(const Decide& decide) const {
    Arena arena;
    Value value;
    {
      const py::gil_scoped_release released;
      value = decide(arena, cluster_);
    }
    return to_object(make_plain(value));
  }

 private:
  Report add(const Input& input) {
    const py::gil_scoped_release released;
    Report report;
    if (input.document() != nullptr) {
      cluster_.add(input.document(), input.objects(), report);
      return report;
    }
    Reader reader = input.reader();
    while (const std::shared_ptr<const Document> document = reader.next()) {
      cluster_.add(document, document->objects, report);
    }
    return report;
  }

  py::object validator_;
  std::deque<Input> inputs_;  // the cluster borrows their text
  Cluster cluster_;
  py::list errors_;
  py::list warnings_;
};

}  // namespace

void bind_cluster(py::module_& module) {
  py::class_<BoundCluster>(module, "Cluster", py::is_final())
      .def(py::init<const py::object&, const py::list&>())
      .def("findings", &BoundCluster::findings)
      .def("place", [](const BoundCluster& self) { return self.answer(place); })
      .def("drain", [](const BoundCluster& self, const std::string& node) {
        return self.answer([&](Arena& arena, const Cluster& cluster) { return drain(arena, cluster, node); });
      });
}

}  // namespace kubelith::python
