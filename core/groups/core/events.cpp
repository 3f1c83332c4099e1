// Event, in the core group and in events.k8s.io.
// Answers to pkg/apis/core/validation/events.go.
#include "core/groups/core/events.h"

#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

void check_length(Checker& c, String text, size_t most) {
  if (text.size() > most)
    c.invalid(text, "event-text-length"_rule, concat("shorten this to ", most, " bytes or fewer"));
}

void check_namespace(Checker& c, String own, core::v1::ObjectReference object, bool has_time) {
  if (c.before(Change::EventNamespaceAsMetadata)) {
    Rename(c, own, Path(own).as("namespace"))->format(own, kDnsSubdomain, Unset::IsChecked);
  }
  const String theirs = object.namespace_();
  const bool fits = theirs.empty() ? own == "default" || (has_time && own == "kube-system") : has_time || own == theirs;
  if (fits) return;
  c.invalid(theirs, "event-namespace"_rule,
            "put the event in its object's namespace, or in default if the object has none");
}

// What both versions require. Their views differ in three names.
template <class Event>
void check_shared(Checker& c, Event event, core::v1::ObjectReference object, String reporter, String message) {
  const bool has_time = event.event_time().is_set();
  check_namespace(c, event.metadata().namespace_(), object, has_time);
  if (!has_time) return;
  c.required(reporter);
  c.format(reporter, kQualifiedName, Unset::IsChecked);
  for (const String text : {event.reporting_instance(), event.action(), event.reason()}) {
    c.required(text);
    check_length(c, text, 128);
  }
  check_length(c, message, 1024);
}

void check_series(Checker& c, events::v1::EventSeries series) {
  if (!series.is_set()) return;
  c.at_least(series.count(), 2, Unset::IsChecked);
  c.required(series.last_observed_time());
}

void check_new_event(Checker& c, events::v1::Event event) {
  check_metadata_and_finalizers(c, event.metadata(), Scope::Namespaced);
  check_series(c, event.series());
  c.required(event.event_time());
  if (event.type() != "Normal" && event.type() != "Warning") {
    c.invalid(event.type(), "event-type"_rule, "set the type to Normal or Warning");
  }
  const auto refuse = [&c](View field, bool is_used) {
    if (is_used)
      c.invalid(field, "event-deprecated-field"_rule, "a new event cannot have deprecated fields: remove this");
  };
  refuse(event.deprecated_first_timestamp(), event.deprecated_first_timestamp().is_set());
  refuse(event.deprecated_last_timestamp(), event.deprecated_last_timestamp().is_set());
  refuse(event.deprecated_count(), event.deprecated_count().is_set());
  const core::v1::EventSource source = event.deprecated_source();
  refuse(source, source.component().is_set() || source.host().is_set());
}

void check_time_kept(Checker& c, TimeText now, TimeText before, schema::Shape shape) {
  if (!same(now.raw(), before.raw(), schema::scalar_type(shape))) c.immutable(now, before);
}

// Only the series and the metadata can change.
void check_event_update(Checker& c, events::v1::Event now, events::v1::Event before) {
  check_metadata_and_finalizers(c, now.metadata(), Scope::Namespaced, kPathSegment);
  if (!same(now.series(), before.series())) check_series(c, now.series());
  c.immutable(now.regarding(), before.regarding());
  c.immutable(now.related(), before.related());
  c.immutable(now.reason(), before.reason());
  c.immutable(now.note(), before.note());
  c.immutable(now.type(), before.type());
  c.immutable(now.action(), before.action());
  check_time_kept(c, now.event_time(), before.event_time(), schema::Shape::MicroTime);
  c.immutable(now.reporting_controller(), before.reporting_controller());
  c.immutable(now.reporting_instance(), before.reporting_instance());
  c.immutable(now.deprecated_source(), before.deprecated_source());
  check_time_kept(c, now.deprecated_first_timestamp(), before.deprecated_first_timestamp(), schema::Shape::Time);
  check_time_kept(c, now.deprecated_last_timestamp(), before.deprecated_last_timestamp(), schema::Shape::Time);
  c.immutable(now.deprecated_count(), before.deprecated_count());
}

Rename renamed(Checker& c, View field, std::string_view name) { return {c, field, Path(field).as(name)}; }

}  // namespace

void check_core_event(Checker& c, core::v1::Event event, core::v1::Event /*previous*/) {
  check_shared(c, event, event.involved_object(), event.reporting_component(), event.message());
}

void check_event(Checker& c, events::v1::Event event, events::v1::Event previous) {
  const Rename core_names[] = {
      renamed(c, event.regarding(), "involvedObject"),
      renamed(c, event.note(), "message"),
      renamed(c, event.deprecated_source(), "source"),
      renamed(c, event.deprecated_first_timestamp(), "firstTimestamp"),
      renamed(c, event.deprecated_last_timestamp(), "lastTimestamp"),
      renamed(c, event.deprecated_count(), "count"),
  };
  check_shared(c, event, event.regarding(), event.reporting_controller(), event.note());
  if (previous.is_set()) {
    check_event_update(c, event, previous);
  } else {
    check_new_event(c, event);
  }
}

}  // namespace kubelith
