// What a cluster would decide.
#include "core/decide/cluster.h"

#include <deque>

#include "bindings/python/findings.h"
#include "bindings/python/input.h"
#include "bindings/python/scalars.h"
#include "bindings/python/to_python.h"
#include "core/decide/allocation.h"
#include "core/decide/disruption.h"
#include "core/decide/placement.h"
#include "core/run/run.h"

namespace kubelith::python {
namespace {

// Complete once made, so threads may share it.
class BoundCluster {
 public:
  BoundCluster(const py::object& run, const py::list& objects) : run_(run), cluster_(run_of(run).new_cluster()) {
    for (const py::handle described : objects) {
      add(inputs_.emplace_back(described.cast<py::tuple>(), run_of(run).settings().mode));
    }
  }

  py::tuple findings() const { return findings_.rows(); }

  py::object place() const { return answer(kubelith::place); }

  py::object drain(const std::string& node) const {
    return answer([&](Arena& arena, const Cluster& cluster) { return kubelith::drain(arena, cluster, node); });
  }

  // A `max_steps` of 0 means the default.
  py::object allocate(const std::string& node, const py::tuple& claims, uint64_t max_steps) const {
    std::vector<std::string_view> names;
    for (const py::handle claim : claims) names.push_back(utf8_of(claim.ptr()));
    const AllocationQuestion question{node, names, max_steps != 0 ? max_steps : kDefaultAllocationSteps};
    return answer([&](Arena& arena, const Cluster& cluster) { return kubelith::allocate(arena, cluster, question); });
  }

 private:
  // `decide(arena, cluster)` gives the answer.
  template <class Decide>
  py::object answer(const Decide& decide) const {
    Arena arena;
    Value value;
    {
      const WithoutGil released;
      value = decide(arena, *cluster_);
    }
    return to_object(make_plain(value));
  }

  void add(const Input& input) {
    const WithoutGil released;
    const auto add_each = [&](const std::shared_ptr<const Document>& document, std::span<const Object> objects) {
      for (const Object& object : objects) {
        Report report;
        cluster_->add(document, {&object, 1}, report);
        findings_.add(object, std::move(report), input.has_positions());
      }
    };
    if (input.document() != nullptr) {
      add_each(input.document(), input.objects());
      return;
    }
    Reader reader = input.reader();
    while (const std::shared_ptr<const Document> document = reader.next()) add_each(document, document->objects);
  }

  py::object run_;
  std::deque<Input> inputs_;  // the cluster borrows their text
  std::shared_ptr<Cluster> cluster_;
  Findings findings_;
};

}  // namespace

void bind_cluster(py::module_& module) {
  py::class_<BoundCluster>(module, "Cluster", py::is_final())
      .def(py::init<const py::object&, const py::list&>())
      .def("findings", &BoundCluster::findings)
      .def("place", &BoundCluster::place)
      .def("drain", &BoundCluster::drain)
      .def("allocate", &BoundCluster::allocate);
}

}  // namespace kubelith::python
