// HorizontalPodAutoscaler. The rules are written for v2.
// Answers to pkg/apis/autoscaling/validation and pkg/registry/autoscaling.
#include <algorithm>

#include "core/gen/autoscaling_v1.h"
#include "core/gen/gates.h"
#include "core/groups/autoscaling/v1_conversion.h"
#include "core/groups/common/resources.h"
#include "core/rules/generation.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using autoscaling::v2::CrossVersionObjectReference;
using autoscaling::v2::HorizontalPodAutoscaler;
using autoscaling::v2::HPAScalingRules;
using autoscaling::v2::MetricSpec;
using autoscaling::v2::MetricTarget;

constexpr int64_t kMaxWindowSeconds = 3600;
constexpr int64_t kMaxPeriodSeconds = 1800;

void add_policy(Editor& e, HPAScalingRules rules, std::string_view type, int64_t value) {
  const auto policy = e.append_record(rules.policies());
  e.set_text(policy.type(), type);
  e.set_number(policy.value(), value);
  e.set_number(policy.period_seconds(), 15);
}

void default_v1_autoscaler(Editor& e, autoscaling::v1::HorizontalPodAutoscaler autoscaler) {
  e.default_number(autoscaler.spec().min_replicas(), 1);
}

void default_autoscaler(Editor& e, HorizontalPodAutoscaler autoscaler) {
  const auto spec = autoscaler.spec();
  drop_v1_annotations(e, autoscaler.metadata());
  e.default_number(spec.min_replicas(), 1);
  default_metrics(e, spec);
  if (!spec.behavior().is_set()) return;
  const auto up = e.ensure(spec.behavior().scale_up());
  const auto down = e.ensure(spec.behavior().scale_down());
  e.default_number(up.stabilization_window_seconds(), 0);
  e.default_text(up.select_policy(), "Max");
  e.default_text(down.select_policy(), "Max");
  if (!up.policies().is_set()) {
    add_policy(e, up, "Pods", 4);
    add_policy(e, up, "Percent", 100);
  }
  if (!down.policies().is_set()) add_policy(e, down, "Percent", 100);
}

void prepare_autoscaler(Editor& e, HorizontalPodAutoscaler autoscaler, HorizontalPodAutoscaler previous) {
  if (!e.enabled(Gate::HPAGeneration)) return;
  set_generation(e, autoscaler.metadata(), previous.metadata(), !same(autoscaler.spec(), previous.spec()));
}

bool is_group_version(std::string_view api_version) { return api_version.find('/') == api_version.rfind('/'); }

// How much of a reference's apiVersion is checked.
enum class Version : uint8_t { Anything, WellFormed, WithGroup };

void check_reference(Checker& c, CrossVersionObjectReference reference, Version wanted) {
  if (c.required(reference.kind())) c.format(reference.kind(), kPathSegment);
  if (c.required(reference.name())) c.format(reference.name(), kPathSegment);
  if (wanted == Version::Anything || c.before(Change::ScaleTargetVersionChecked)) return;
  const std::string_view text = reference.api_version();
  const bool has_group = text.find('/') != std::string_view::npos && !text.starts_with('/');
  if (!is_group_version(text) || (wanted == Version::WithGroup && !has_group)) {
    c.invalid(reference.api_version(), "autoscaler-api-version"_rule,
              concat(quote(text), " is not a group and a version, such as apps/v1"));
  }
}

void check_target(Checker& c, MetricTarget target) {
  const String type = target.type();
  c.required(type);
  if (type != "Utilization" && type != "Value" && type != "AverageValue") {
    c.invalid(type, "autoscaler-target-type"_rule,
              concat(quote(type), " is not a type of target; use Utilization, Value or AverageValue"));
  }
  for (const QuantityText amount : {target.value(), target.average_value()}) {
    if (amount.is_set() && quantity_of(amount).sign() <= 0) {
      c.invalid(amount, "autoscaler-target-positive"_rule, "make the target more than 0");
    }
  }
  c.at_least(target.average_utilization(), 1);
}

// The server blames `first` if neither is set, and `second` if both are.
void check_one_amount(Checker& c, View first, View second, std::string_view names) {
  if (first.is_set() != second.is_set()) return;
  c.report(first.is_set() ? second : first, first.is_set() ? Reason::Forbidden : Reason::Required,
           "autoscaler-target-amount"_rule, concat("set exactly one of ", names));
}

template <class Source>
void check_resource_source(Checker& c, Source source) {
  c.required(source.name());
  check_target(c, source.target());
  check_one_amount(c, source.target().average_utilization(), source.target().average_value(),
                   "averageUtilization and averageValue");
}

template <class Source>
void check_named_source(Checker& c, Source source) {
  if (c.required(source.metric().name())) c.format(source.metric().name(), kPathSegment);
  check_target(c, source.target());
}

// Of several sources, the server looks inside only the first in this order.
void check_source(Checker& c, MetricSpec metric, Version described) {
  if (const auto object = metric.object(); object.is_set()) {
    check_named_source(c, object);
    check_reference(c, object.described_object(), described);
    if (!object.target().value().is_set() && !object.target().average_value().is_set()) {
      c.missing(object.target().average_value(), "autoscaler-target-amount"_rule, "set value or averageValue");
    }
  } else if (const auto external = metric.external(); external.is_set()) {
    check_named_source(c, external);
    check_one_amount(c, external.target().average_value(), external.target().value(), "value and averageValue");
  } else if (metric.pods().is_set()) {
    check_named_source(c, metric.pods());
    c.required(metric.pods().target().average_value());
  } else if (metric.resource().is_set()) {
    check_resource_source(c, metric.resource());
  } else if (const auto container = metric.container_resource(); container.is_set()) {
    check_resource_source(c, container);
    if (!container.name().empty()) check_container_resource_name(c, container.name(), container.name());
    if (c.required(container.container())) c.format(container.container(), kDnsLabel);
  }
}

void check_metric(Checker& c, MetricSpec metric, Version described) {
  const String type = metric.type();
  c.required(type);
  c.one_of(type, {"ContainerResource", "External", "Object", "Pods", "Resource"}, Unset::IsChecked);
  check_source(c, metric, described);
  const struct {
    std::string_view type;
    View field;
  } sources[] = {{"Object", metric.object()},
                 {"External", metric.external()},
                 {"Pods", metric.pods()},
                 {"Resource", metric.resource()},
                 {"ContainerResource", metric.container_resource()}};
  const bool several =
      std::count_if(std::begin(sources), std::end(sources), [](const auto& one) { return one.field.is_set(); }) > 1;
  for (const auto& source : sources) {
    if (type == source.type && !source.field.is_set()) {
      c.missing(source.field, "autoscaler-metric-source"_rule, concat("a metric of type ", source.type, " needs this"));
    } else if (type != source.type && source.field.is_set() && several) {
      c.forbidden(source.field, "autoscaler-metric-source"_rule, "move this into a metric of its own");
    }
  }
}

void check_scaling_rules(Checker& c, HPAScalingRules rules) {
  if (!rules.is_set()) return;
  c.in_range(rules.stabilization_window_seconds(), 0, kMaxWindowSeconds);
  c.one_of(rules.select_policy(), {"Disabled", "Max", "Min"});
  c.non_negative(rules.tolerance());
  c.required(rules.policies());
  for (const auto policy : rules.policies()) {
    c.one_of(policy.type(), {"Percent", "Pods"}, Unset::IsChecked);
    c.at_least(policy.value(), 1, Unset::IsChecked);
    c.in_range(policy.period_seconds(), 1, kMaxPeriodSeconds, Unset::IsChecked);
  }
}

void check_replica_bounds(Checker& c, Int least, Int most, Int previous_least) {
  const bool to_zero = c.enabled(Gate::HPAScaleToZero) || (previous_least.is_set() && previous_least.value() == 0);
  c.at_least(least, to_zero ? 0 : 1);
  if (c.before(Change::MaxReplicasRequired) || c.required(most)) c.at_least(most, 1, Unset::IsChecked);
  if (most.value() < least.value()) {
    c.invalid(most, "autoscaler-bounds"_rule, concat("make this at least minReplicas, which is ", least.value()));
  }
}

Version version_of_target(CrossVersionObjectReference target, CrossVersionObjectReference previous) {
  if (previous.is_set() && target.api_version() == previous.api_version() && target.kind() == previous.kind()) {
    return Version::Anything;
  }
  return target.kind() == "ReplicationController" ? Version::WellFormed : Version::WithGroup;
}

void check_autoscaler(Checker& c, HorizontalPodAutoscaler autoscaler, HorizontalPodAutoscaler previous) {
  const auto spec = autoscaler.spec();
  check_metadata_and_finalizers(c, autoscaler.metadata(), Scope::Namespaced,
                                previous.is_set() ? kPathSegment : kDnsSubdomain);
  check_replica_bounds(c, spec.min_replicas(), spec.max_replicas(), previous.spec().min_replicas());
  check_reference(c, spec.scale_target_ref(),
                  version_of_target(spec.scale_target_ref(), previous.spec().scale_target_ref()));

  Version described = Version::WellFormed;
  for (const auto metric : previous.spec().metrics()) {
    if (!is_group_version(metric.object().described_object().api_version())) described = Version::Anything;
  }
  bool measures_without_pods = false;
  for (const auto metric : spec.metrics()) {
    check_metric(c, metric, described);
    measures_without_pods |= metric.type() == "Object" || metric.type() == "External";
  }
  if (spec.min_replicas().value() == 0 && !measures_without_pods) {
    c.forbidden(
        spec.metrics(), "autoscaler-scale-to-zero"_rule,
        "with no pods there would be nothing to measure; add an Object or External metric, or raise minReplicas");
  }
  check_scaling_rules(c, spec.behavior().scale_up());
  check_scaling_rules(c, spec.behavior().scale_down());
}

constexpr KindRules kKinds[] = {
    kKindRules<HorizontalPodAutoscaler, check_autoscaler, kStatusSubresource, prepare_autoscaler>};
constexpr Defaulter kDefaulters[] = {kDefaulter<HorizontalPodAutoscaler, default_autoscaler>,
                                     kDefaulter<autoscaling::v1::HorizontalPodAutoscaler, default_v1_autoscaler>};
constexpr Conversion kConversions[] = {{autoscaling::v1::HorizontalPodAutoscaler::kType, HorizontalPodAutoscaler::kType,
                                        autoscaler_from_v1, autoscaler_to_v1}};

}  // namespace

extern constexpr Group kAutoscalingGroup{.kinds = kKinds, .defaulters = kDefaulters, .conversions = kConversions};

}  // namespace kubelith
