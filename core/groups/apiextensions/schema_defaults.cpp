// The defaults in a CRD's schema.
// Answers to pkg/apiserver/schema/defaulting in k8s.io/apiextensions-apiserver.
#include <algorithm>

#include "core/crd/checks.h"
#include "core/crd/metadata.h"
#include "core/crd/rules.h"
#include "core/crd/shape.h"
#include "core/gen/gates.h"
#include "core/groups/apiextensions/schema_parts.h"

namespace kubelith::apiextensions {
namespace {

using crd::Node;
using crd::Reporter;

// The way down from a resource into its apiVersion, kind or metadata.
struct MetadataStep {
  const MetadataStep* parent;
  std::optional<std::string_view> name;  // none for the item of a list
};

class DefaultsCheck {
 public:
  DefaultsCheck(Checker& c, const Node& root, bool must_be_pruned)
      : c_(c), root_(root), must_be_pruned_(must_be_pruned) {}

  // The server does not look at the defaults under additionalProperties.
  void visit(const Node& node, const MetadataStep* in_metadata) {
    if (is_resource(node)) in_metadata = nullptr;
    if (!node.default_value.is_absent() && budget_ >= 0) check_default(node, in_metadata);
    if (node.items != nullptr) {
      const MetadataStep step{in_metadata, std::nullopt};
      visit(*node.items, in_metadata != nullptr ? &step : nullptr);
    }
    for (const crd::Property& property : node.properties) {
      const MetadataStep step{in_metadata, property.name};
      const bool is_inside = in_metadata != nullptr || (is_resource(node) && crd::is_resource_member(property.name));
      visit(*property.schema, is_inside ? &step : nullptr);
    }
  }

 private:
  bool is_resource(const Node& node) const { return &node == &root_ || node.is_embedded_resource; }

  // `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
  // Each step runs only if those before it passed.
  [[gnu::noinline]] void check_default(const Node& node, const MetadataStep* in_metadata) {
    const View written = node.source.default_();
    const Reporter reporter(c_, written, Reporter::Subject::Default);
    if (in_metadata == nullptr && must_be_pruned_ && has_unknown_fields(node)) {
      c_.invalid(written, "crd-default-unknown-field"_rule,
                 "this default has a field that its schema lacks; remove or declare it");
    }
    const size_t errors_before = c_.error_count();
    const auto is_clean = [&] { return c_.error_count() == errors_before; };
    if (in_metadata == nullptr) {
      crd::check_embedded_resources(reporter, node, reporter.root(), is_resource(node));
    } else if (!makes_valid_metadata(node.default_value, in_metadata)) {
      c_.invalid(written, "crd-default-metadata"_rule,
                 "with this default, the resource's apiVersion, kind or metadata would be invalid");
    }
    if (is_clean()) crd::check_values(reporter, node, {}, &match_steps_);
    if (!is_clean() || !node.has(crd::kRules)) return;

    // A default must pass as an update that leaves it alone, and as a new value.
    int64_t left = crd::check_rules(reporter, node, node.default_value, false, budget_);
    if (is_clean() && c_.enabled(Gate::CRDValidationRatcheting))
      left = std::min(left, crd::check_rules(reporter, node, {}, false, budget_));
    budget_ = left;
  }

  bool has_unknown_fields(const Node& node) const {
    Value copy = clone(c_.arena(), node.default_value);
    return crd::shape(c_.arena(), node, copy,
                      {.is_resource = is_resource(node), .drops_nulls = false, .applies_defaults = false}) > 0;
  }

  bool makes_valid_metadata(Value value, const MetadataStep* step) const {
    Arena& arena = c_.arena();
    for (; step != nullptr; step = step->parent) {
      value = step->name ? crd::with_member(arena, {}, *step->name, value) : Value::list(arena, {&value, 1});
    }
    for (const std::string_view name : {"apiVersion", "kind"}) {
      if (value.find(name) == nullptr) value = crd::with_member(arena, value, name, Value::string(arena, "any"));
    }
    Checker trial = c_.silent();
    const Reporter reporter(trial, View(&value), Reporter::Subject::Resource);
    crd::check_embedded_resources(reporter, Node(), reporter.root(), true);
    return trial.error_count() == 0;
  }

  Checker& c_;
  const Node& root_;
  bool must_be_pruned_;
  uint64_t match_steps_ = 0;
  int64_t budget_ = crd::kObjectCostBudget;
};

}  // namespace

void check_defaults(Checker& c, const Node& root, bool must_be_pruned) {
  DefaultsCheck(c, root, must_be_pruned).visit(root, nullptr);
}

}  // namespace kubelith::apiextensions
