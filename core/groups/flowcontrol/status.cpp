// Writes to the status of flow schemas and priority levels.
#include "core/groups/status.h"

#include "core/gen/flowcontrol_v1.h"

namespace kubelith::subresources {
namespace {

using flowcontrol::v1::FlowSchema;
using flowcontrol::v1::PriorityLevelConfiguration;

template <class Object>
void keep_all_but_status(Editor& e, Object object, Object previous) {
  keep_spec(e, object, previous);
  const Value owners = object.metadata().managed_fields().raw();
  e.copy(object.metadata(), previous.metadata());
  e.put(object.metadata().managed_fields(), owners);
}

template <class Object>
void check_flow_conditions(Checker& c, Object object, Object /*previous*/) {
  StringSet types(c.arena());
  for (const auto condition : object.status().conditions()) {
    c.required(condition.type());
    if (types.insert(condition.type())) continue;
    c.duplicate(condition.type(), "condition-repeated"_rule,
                concat("keep one condition of the type ", quote(condition.type())));
  }
}

template <class Object>
constexpr SubresourceRules kFlowRules =
    kStatusRules<Object, check_flow_conditions<Object>, keep_all_but_status<Object>>;

constexpr SubresourceRules kRules[] = {kFlowRules<FlowSchema>, kFlowRules<PriorityLevelConfiguration>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kFlowControl = kRules;

}  // namespace kubelith::subresources
