#include <algorithm>
#include <set>

#include "core/decide/allocation_report.h"
#include "core/schema/changes.h"

namespace kubelith::allocation {
namespace {

// The scheduler's is random.
constexpr std::string_view kShareId = "00000000-0000-0000-0000-000000000000";

class ResultWriter {
 public:
  ResultWriter(const Answer& answer, Context& context, const Inventory& inventory, std::span<const Choice> choices)
      : answer_(answer), context_(context), devices_(inventory.devices), choices_(choices) {
    for (const Choice& choice : choices) {
      if (met_.empty() || met_.back() != choice.demand) met_.push_back(choice.demand);
    }
  }

  Value write(const Claim& claim, std::string_view node) {
    std::vector<Value> results;
    for (const Choice& choice : choices_) results.push_back(device_result(choice));
    add_class_configuration();
    for (const v1::DeviceClaimConfiguration each : claim.spec.config()) add_claim_configuration(each);
    return record({{"devices", record({{"results", list(results)}, {"config", list(configuration_)}})},
                   {"nodeSelector", node_selector(node)}});
  }

 private:
  // These two leave out what is absent or empty, as the server does.
  Value list(const std::vector<Value>& items) const { return items.empty() ? Value() : answer_.list(items); }
  Value record(std::initializer_list<std::pair<std::string_view, Value>> members) const {
    std::vector<Entry> entries;
    for (const auto& [key, value] : members) {
      if (!value.is_absent()) entries.push_back(answer_.entry(key, value));
    }
    return answer_.map(entries);
  }

  Value consumed_capacity(const Device& device, const Fit& fit) const {
    std::vector<Entry> entries;
    for (const auto [name, capacity] : device.record.capacity()) {
      // The server parses what the scheduler sends, and so respells a plain number with a decimal suffix.
      const Quantity& sent = fit.amounts[entries.size()];
      const Quantity stored = Quantity::parse(sent.to_string()).value_or(sent);
      entries.push_back(answer_.entry(name, answer_.text(stored.to_string())));
    }
    return entries.empty() ? Value() : answer_.map(entries);
  }

  Value device_result(const Choice& choice) {
    const Demand& demand = *choice.demand;
    const Device& device = devices_[choice.device];
    const auto binding = [&](View field) { return context_.gated(field, Gate::DRADeviceBindingConditions).raw(); };
    return record({
        {"request", answer_.text(demand.name)},
        {"driver", device.slice.driver().raw()},
        {"pool", device.slice.pool().name().raw()},
        {"device", device.record.name().raw()},
        {"adminAccess", demand.is_admin ? Value::boolean(true) : Value()},
        {"tolerations",
         has_change(context_.release(), Change::TolerationsInAllocation) ? demand.tolerations.raw() : Value()},
        {"bindingConditions", binding(device.record.binding_conditions())},
        {"bindingFailureConditions", binding(device.record.binding_failure_conditions())},
        {"shareID", device.is_shareable ? answer_.text(kShareId) : Value()},
        {"consumedCapacity", device.is_shareable ? consumed_capacity(device, demand.fits[choice.device]) : Value()},
        {"skipNodeOperations",
         context_.gated(device.slice.skip_node_operations(), Gate::DRAOptionalNodeOperations).raw()},
    });
  }

  // `applies_to` is how many of the claim's requests it is for.
  void add_configuration(std::string_view source, Value requests, size_t applies_to, View opaque) {
    const bool omits_requests =
        has_change(context_.release(), Change::AllocatedConfigurationOnce) && applies_to == met_.size();
    configuration_.push_back(record({{"source", answer_.text(source)},
                                     {"requests", omits_requests ? Value() : requests},
                                     {"opaque", opaque.raw()}}));
  }

  void add_class_configuration() {
    std::set<std::string_view> classes;
    for (const Demand* first : met_) {
      if (!classes.insert(first->class_name).second) continue;
      std::vector<Value> users;
      for (const Demand* demand : met_) {
        if (demand->class_name == first->class_name) users.push_back(answer_.text(demand->name));
      }
      for (const v1::DeviceClassConfiguration each : first->device_class.spec().config()) {
        add_configuration("FromClass", list(users), users.size(), each.opaque());
      }
    }
  }

  void add_claim_configuration(v1::DeviceClaimConfiguration record) {
    const auto users = static_cast<size_t>(std::count_if(
        met_.begin(), met_.end(), [&](const Demand* demand) { return demand->is_among(record.requests()); }));
    // Before 1.37 the scheduler repeats it for each request that it names.
    const size_t copies = record.requests().empty() ? 1
                          : !has_change(context_.release(), Change::AllocatedConfigurationOnce)
                              ? users
                              : std::min<size_t>(users, 1);
    for (size_t i = 0; i < copies; ++i) add_configuration("FromClaim", record.requests().raw(), users, record.opaque());
  }

  static void merge(List<core::v1::NodeSelectorRequirement> requirements, std::set<std::string>& seen,
                    std::vector<Value>& merged) {
    for (const core::v1::NodeSelectorRequirement requirement : requirements) {
      std::set<std::string_view> values;
      for (const String value : requirement.values()) values.insert(value);
      std::string identity = concat(requirement.key(), ' ', requirement.operator_());
      for (const std::string_view value : values) identity.append(" ").append(value);
      if (seen.insert(std::move(identity)).second) merged.push_back(requirement.raw());
    }
  }

  Value selector_of(const std::vector<Value>& expressions, const std::vector<Value>& fields) const {
    if (expressions.empty() && fields.empty()) return {};
    const Value term = record({{"matchExpressions", list(expressions)}, {"matchFields", list(fields)}});
    return record({{"nodeSelectorTerms", list({term})}});
  }

  // The nodes that reach every chosen device.
  Value node_selector(std::string_view node) {
    std::vector<Value> expressions;
    std::vector<Value> fields;
    std::set<std::string> seen_expressions;
    std::set<std::string> seen_fields;
    for (const Choice& choice : choices_) {
      const Device& device = devices_[choice.device];
      const bool is_own = device.slice.per_device_node_selection().value();
      if ((is_own ? device.record.node_name() : device.slice.node_name()).is_set() ||
          context_.gated(device.record.binds_to_node(), Gate::DRADeviceBindingConditions).value()) {
        return selector_of({}, {record({{"key", answer_.text("metadata.name")},
                                        {"operator", answer_.text("In")},
                                        {"values", list({answer_.text(node)})}})});
      }
      const auto terms = (is_own ? device.record.node_selector() : device.slice.node_selector()).node_selector_terms();
      if (terms.size() > 1) {
        throw Abort(concat("the node selector of ", device.id(), " has several terms, and the scheduler handles one"));
      }
      merge(terms[0].match_expressions(), seen_expressions, expressions);
      merge(terms[0].match_fields(), seen_fields, fields);
    }
    return selector_of(expressions, fields);
  }

  const Answer& answer_;
  Context& context_;
  const std::vector<Device>& devices_;
  std::span<const Choice> choices_;
  std::vector<const Demand*> met_;  // one for each request
  std::vector<Value> configuration_;
};

}  // namespace

Value allocation_result(const Answer& answer, Context& context, const Inventory& inventory, const Claim& claim,
                        std::span<const Choice> choices, std::string_view node) {
  return ResultWriter(answer, context, inventory, choices).write(claim, node);
}

}  // namespace kubelith::allocation
