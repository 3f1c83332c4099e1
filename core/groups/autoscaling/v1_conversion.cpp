// Answers to the conversions of pkg/apis/autoscaling/v1.
#include "core/groups/autoscaling/v1_conversion.h"

#include <string>
#include <vector>

#include "core/base/quantity.h"
#include "core/codec/json_reader.h"
#include "core/codec/writer.h"
#include "core/gen/autoscaling_v1.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using autoscaling::v2::MetricSpec;
using autoscaling::v2::MetricTarget;
using schema::Shape;

constexpr std::string_view kMetricsAnnotation = "autoscaling.alpha.kubernetes.io/metrics";
constexpr std::string_view kBehaviorAnnotation = "autoscaling.alpha.kubernetes.io/behavior";
constexpr std::string_view kStatusAnnotations[] = {"autoscaling.alpha.kubernetes.io/conditions",
                                                   "autoscaling.alpha.kubernetes.io/current-metrics"};
constexpr int64_t kDefaultCpuPercent = 80;

// Reads JSON as loosely as the server reads these annotations: the case of a key does not count, and unknown keys are
// passed over. A value of the wrong type fails the whole annotation, which the server then ignores.
class AnnotationReader {
 public:
  AnnotationReader(Editor& editor, String annotation) : editor_(editor) {
    try {
      root_ = read_json(editor.arena(), annotation);
    } catch (const ReadError&) {
      failed_ = true;
    }
  }

  Value root() const { return root_; }
  bool failed() const { return failed_; }

  // Whether `value` is of this kind. If it is something else, other than null, reading fails.
  bool expect(Value value, Value::Kind kind) {
    failed_ |= !value.is(kind) && !value.is_absent() && !value.is(Value::Kind::Null);
    return value.is(kind);
  }

  Value member(Value object, std::string_view name) {
    Value found;
    if (!expect(object, Value::Kind::Map)) return found;
    for (const Entry& entry : object.entries()) {
      if (ascii_lower(entry.key.as_string()) == ascii_lower(name)) found = entry.value;
    }
    return found;
  }

  // Sets `field`, whose type is `type`, from the member `name` of `object`, if it is there.
  void take(View field, schema::TypeId type, Value object, std::string_view name) {
    if (const Value value = read(member(object, name), type); !value.is_absent()) editor_.put(field, value);
  }
  void take(View field, Shape shape, Value object, std::string_view name) {
    take(field, schema::scalar_type(shape), object, name);
  }

  // Recursion is bounded by the type, not by the input.
  Value read(Value value, schema::TypeId type_id) {
    const schema::Type& type = schema::type(type_id);
    switch (type.shape) {
      case Shape::Record: return expect(value, Value::Kind::Map) ? read_record(value, type_id) : Value();
      case Shape::List: return expect(value, Value::Kind::List) ? read_list(value, type.element) : Value();
      case Shape::Map:
        for (const Entry& entry : value.entries()) expect(entry.value, Value::Kind::String);
        return expect(value, Value::Kind::Map) ? value : Value();
      case Shape::Quantity: return read_quantity(value);
      case Shape::Int32:
        failed_ |= value.as_int() < INT32_MIN || value.as_int() > INT32_MAX;
        return expect(value, Value::Kind::Int) ? value : Value();
      default: return expect(value, Value::Kind::String) ? value : Value();
    }
  }

 private:
  Value read_record(Value object, schema::TypeId type) {
    const Value record = editor_.zero_record(type);
    const auto fields = schema::type(type).fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].releases.contains(editor_.release())) {
        take(View(&record.fields()[i]), fields[i].type, object, fields[i].name);
      }
    }
    return record;
  }

  Value read_list(Value list, schema::TypeId element) {
    for (Value& item : list.items()) {
      item = read(item, element);
      if (item.is_absent() && schema::type(element).shape == Shape::Record) item = editor_.zero_record(element);
    }
    return list;
  }

  Value read_quantity(Value value) {
    if (value.is_absent() || value.is(Value::Kind::Null)) return {};
    std::string text(trim_space(value.as_string()));
    if (!value.is(Value::Kind::String)) write_json(text, value);
    const auto amount = Quantity::parse(text);
    failed_ |= !amount;
    return Value::string(editor_.arena(), editor_.arena().copy(amount.value_or(Quantity()).to_string()));
  }

  Editor& editor_;
  Value root_;
  bool failed_ = false;
};

void read_identifier(AnnotationReader& reader, autoscaling::v2::MetricIdentifier metric, Value source,
                     std::string_view selector_key) {
  reader.take(metric.name(), Shape::String, source, "metricName");
  reader.take(metric.selector(), meta::v1::LabelSelector::kType, source, selector_key);
}

template <class Source>
void read_resource_source(Editor& e, AnnotationReader& reader, Source to, Value source) {
  reader.take(to.name(), Shape::String, source, "name");
  reader.take(to.target().average_utilization(), Shape::Int32, source, "targetAverageUtilization");
  reader.take(to.target().average_value(), Shape::Quantity, source, "targetAverageValue");
  e.set_text(to.target().type(), to.target().average_utilization().is_set() ? "Utilization" : "AverageValue");
}

void read_object_source(Editor& e, AnnotationReader& reader, autoscaling::v2::ObjectMetricSource to, Value source) {
  const MetricTarget target = to.target();
  read_identifier(reader, to.metric(), source, "selector");
  reader.take(to.described_object(), autoscaling::v2::CrossVersionObjectReference::kType, source, "target");
  reader.take(target.value(), Shape::Quantity, source, "targetValue");
  reader.take(target.average_value(), Shape::Quantity, source, "averageValue");
  e.set_text(target.type(), target.average_value().is_set() ? "AverageValue" : "Value");
  // v1 cannot leave targetValue out, so it has a zero there beside an average. The server forgives that from 1.36.
  if (!target.average_value().is_set() || e.before(Change::ZeroTargetValueForgiven)) {
    e.default_text(target.value(), "0");
  } else if (target.value().text() == "0") {
    e.clear(target.value());
  }
}

Value read_metric(Editor& e, AnnotationReader& reader, Value written) {
  const auto metric = e.scratch<MetricSpec>(e.zero_record(MetricSpec::kType));
  reader.take(metric.type(), Shape::String, written, "type");
  Value source;
  const auto has = [&](std::string_view name) {
    source = reader.member(written, name);
    return reader.expect(source, Value::Kind::Map);
  };
  if (has("resource")) read_resource_source(e, reader, e.ensure(metric.resource()), source);
  if (has("containerResource")) {
    read_resource_source(e, reader, e.ensure(metric.container_resource()), source);
    reader.take(metric.container_resource().container(), Shape::String, source, "container");
  }
  if (has("object")) read_object_source(e, reader, e.ensure(metric.object()), source);
  if (has("pods")) {
    const MetricTarget target = e.ensure(metric.pods()).target();
    read_identifier(reader, metric.pods().metric(), source, "selector");
    reader.take(target.average_value(), Shape::Quantity, source, "targetAverageValue");
    e.default_text(target.average_value(), "0");
    e.set_text(target.type(), "AverageValue");
  }
  if (has("external")) {
    const MetricTarget target = e.ensure(metric.external()).target();
    read_identifier(reader, metric.external().metric(), source, "metricSelector");
    reader.take(target.value(), Shape::Quantity, source, "targetValue");
    reader.take(target.average_value(), Shape::Quantity, source, "targetAverageValue");
    e.set_text(target.type(), target.value().is_set() ? "Value" : "AverageValue");
  }
  return metric.raw();
}

void ignore_annotation(Editor& e, meta::v1::ObjectMeta metadata, std::string_view key) {
  e.checker().warn(metadata.annotations()[key], "advice-autoscaler-annotation"_rule,
                   "the server cannot read this, and drops it without a word; mend it, or use autoscaling/v2");
  e.erase_entry(metadata.annotations(), key);
}

void read_metrics(Editor& e, autoscaling::v2::HorizontalPodAutoscaler autoscaler) {
  const String annotation = autoscaler.metadata().annotations()[kMetricsAnnotation];
  if (!annotation.is_set()) return;
  AnnotationReader reader(e, annotation);
  reader.expect(reader.root(), Value::Kind::List);
  std::vector<Value> metrics;
  for (const Value written : reader.root().items()) metrics.push_back(read_metric(e, reader, written));
  if (reader.failed()) {
    ignore_annotation(e, autoscaler.metadata(), kMetricsAnnotation);
  } else {
    e.put(autoscaler.spec().metrics(), Value::list(e.arena(), metrics));
  }
}

void read_behavior(Editor& e, autoscaling::v2::HorizontalPodAutoscaler autoscaler) {
  using Behavior = autoscaling::v2::HorizontalPodAutoscalerBehavior;
  const String annotation = autoscaler.metadata().annotations()[kBehaviorAnnotation];
  if (!annotation.is_set()) return;
  AnnotationReader reader(e, annotation);
  const auto behavior = e.scratch<Behavior>(reader.read(reader.root(), Behavior::kType));
  if (reader.failed()) {
    ignore_annotation(e, autoscaler.metadata(), kBehaviorAnnotation);
  } else if (behavior.scale_up().is_set() || behavior.scale_down().is_set()) {
    e.put(autoscaler.spec().behavior(), behavior.raw());
  }
}

void add_cpu_metric(Editor& e, List<MetricSpec> metrics, int64_t percent) {
  const auto metric = e.append_record(metrics);
  const auto source = e.ensure(metric.resource());
  e.set_text(metric.type(), "Resource");
  e.set_text(source.name(), "cpu");
  e.set_text(source.target().type(), "Utilization");
  e.set_number(source.target().average_utilization(), percent);
}

}  // namespace

void default_metrics(Editor& e, autoscaling::v2::HorizontalPodAutoscalerSpec spec) {
  if (spec.metrics().empty()) add_cpu_metric(e, spec.metrics(), kDefaultCpuPercent);
}

void drop_v1_annotations(Editor& e, meta::v1::ObjectMeta metadata) {
  for (const std::string_view key : {kMetricsAnnotation, kBehaviorAnnotation})
    e.erase_entry(metadata.annotations(), key);
  for (const std::string_view key : kStatusAnnotations) e.erase_entry(metadata.annotations(), key);
}

void autoscaler_from_v1(Editor& e, View original, View converted) {
  const autoscaling::v2::HorizontalPodAutoscaler autoscaler(converted.slot());
  const Int percent =
      autoscaling::v1::HorizontalPodAutoscaler(original.slot()).spec().target_cpu_utilization_percentage();
  for (const std::string_view key : kStatusAnnotations) e.erase_entry(autoscaler.metadata().annotations(), key);
  read_metrics(e, autoscaler);
  read_behavior(e, autoscaler);
  if (percent.is_set()) add_cpu_metric(e, autoscaler.spec().metrics(), percent.value());
  default_metrics(e, autoscaler.spec());

  const Int current =
      autoscaling::v1::HorizontalPodAutoscaler(original.slot()).status().current_cpu_utilization_percentage();
  if (!current.is_set()) return;
  const auto metric = e.append_record(autoscaler.status().current_metrics());
  e.set_text(metric.type(), "Resource");
  e.set_text(e.ensure(metric.resource()).name(), "cpu");
  e.copy(metric.resource().current().average_utilization(), current);
}

void autoscaler_to_v1(Editor& e, View original, View converted) {
  const Int percent =
      autoscaling::v1::HorizontalPodAutoscaler(converted.slot()).spec().target_cpu_utilization_percentage();
  for (const auto metric : autoscaling::v2::HorizontalPodAutoscaler(original.slot()).spec().metrics()) {
    if (!percent.is_set() && metric.resource().name() == "cpu") {
      e.copy(percent, metric.resource().target().average_utilization());
    }
  }
  const Int current =
      autoscaling::v1::HorizontalPodAutoscaler(converted.slot()).status().current_cpu_utilization_percentage();
  for (const auto metric : autoscaling::v2::HorizontalPodAutoscaler(original.slot()).status().current_metrics()) {
    const Int utilization = metric.resource().current().average_utilization();
    if (metric.type() == "Resource" && metric.resource().name() == "cpu" && utilization.is_set())
      e.copy(current, utilization);
  }
}

}  // namespace kubelith
