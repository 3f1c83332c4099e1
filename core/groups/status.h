// How a folder of core/groups/ tells the pipeline what a write to a subresource does. See docs/rules.md.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/gen/core_v1.h"
#include "core/gen/meta_v1.h"
#include "core/rules/editor.h"
#include "core/rules/string_set.h"

namespace kubelith {

// For a subresource that takes the whole object. Both objects are defaulted and of the kind's hub version.
struct SubresourceRules {
  schema::TypeId type;
  std::string_view name;
  // Puts back from `previous` all that the subresource cannot change.
  void (*prepare)(Editor&, View object, View previous);
  void (*check)(Checker&, View object, View previous);
  // Sets the times that the server takes from its clock. Without a clock they stay unset.
  void (*date)(Editor&, View object, std::string_view now) = nullptr;
  // With no previous object at hand: copies from the one that was sent what only another write can have put there.
  void (*presume)(Editor&, View sent, View previous) = nullptr;

  constexpr SubresourceRules dating(decltype(date) hook) const { return {type, name, prepare, check, hook, presume}; }
  constexpr SubresourceRules presuming(decltype(presume) hook) const {
    return {type, name, prepare, check, date, hook};
  }
};

// Null if there are none.
const SubresourceRules* find_subresource_rules(schema::TypeId hub, std::string_view name);

namespace subresources {

template <class T, void (*Prepare)(Editor&, T, T), void (*Check)(Checker&, T, T)>
constexpr SubresourceRules rules_for(std::string_view name) {
  return {T::kType, name,
          [](Editor& e, View object, View previous) { Prepare(e, T(object.slot()), T(previous.slot())); },
          [](Checker& c, View object, View previous) { Check(c, T(object.slot()), T(previous.slot())); }};
}

// What most status writes do: metadata may change with the status.
template <class T>
void keep_spec(Editor& e, T object, T previous) {
  e.copy(object.spec(), previous.spec());
}

// Labels, annotations, finalizers, owners and the time of deletion.
void keep_metadata(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous);

// What those of the newer kinds do.
template <class T>
void keep_spec_and_metadata(Editor& e, T object, T previous) {
  keep_spec(e, object, previous);
  keep_metadata(e, object.metadata(), previous.metadata());
}

template <class T>
void no_checks(Checker& /*checker*/, T /*object*/, T /*previous*/) {}

template <class T, void (*Check)(Checker&, T, T) = no_checks<T>, void (*Prepare)(Editor&, T, T) = keep_spec<T>>
inline constexpr SubresourceRules kStatusRules = rules_for<T, Prepare, Check>("status");

// Each is a standard finalizer or has a domain. The older groups ask this of every write.
void check_finalizer_names(Checker& c, meta::v1::ObjectMeta metadata);

// The standard conditions of meta/v1.
void check_conditions(Checker& c, List<meta::v1::Condition> conditions);
bool check_condition_status(Checker& c, String status);
// What a CSI driver tells of a volume, in a claim or in a pod.
void check_volume_health(Checker& c, List<core::v1::VolumeHealthCondition> conditions);
// Reports `entry` of a list if `seen` has its key.
void check_listed_once(Checker& c, StringSet& seen, const Path& entry, std::string_view key);

// Reports a count of some of the things that `whole` counts, if it is the greater. `whole_name` is for the message.
void check_within(Checker& c, Int part, Int whole, std::string_view whole_name);
// Reports a counter that went down. An unset one is 0.
void check_not_decreased(Checker& c, Int counter, Int previous);

// Whether a list of conditions of any type has one with this type and status.
template <class Conditions>
bool has_condition(Conditions conditions, std::string_view type, std::string_view status = "True") {
  for (const auto condition : conditions) {
    if (condition.type() == type && condition.status() == status) return true;
  }
  return false;
}

// Unset, or Go's zero time.
bool is_missing(TimeText time);
// Both must be set.
bool is_earlier(TimeText time, TimeText other);

}  // namespace subresources
}  // namespace kubelith
