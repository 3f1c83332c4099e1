// Answers to pkg/apis/storage/validation and pkg/registry/storage.
#include "core/groups/storage/classes.h"

#include <map>
#include <set>

#include "core/groups/common/scheduling.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace storage::v1;
using core::v1::TopologySelectorLabelRequirement;
using core::v1::TopologySelectorTerm;

namespace {

constexpr size_t kMostParameters = 512;
constexpr size_t kMostParameterBytes = size_t{256} << 10;

bool is_provisioner_name(std::string_view name) {
  return is_qualified_name(name) || is_qualified_name(ascii_lower(name));
}

void check_provisioner(Checker& c, String name) {
  static constexpr Format kProvisioner{is_provisioner_name, kQualifiedName.rule, kQualifiedName.description};
  if (c.required(name)) c.format(name, kProvisioner);
}

void check_parameters(Checker& c, Map<String> parameters) {
  if (parameters.size() > kMostParameters) {
    c.report(parameters, Reason::TooLong, "parameters-size"_rule, "use 512 parameters or fewer");
    return;
  }
  size_t bytes = 0;
  for (auto [key, value] : parameters) {
    if (key.empty()) c.invalid(Path(key).up(), "parameter-name"_rule, "give every parameter a name");
    bytes += key.size() + value.size();
  }
  if (bytes > kMostParameterBytes) {
    c.report(parameters, Reason::TooLong, "parameters-size"_rule,
             concat("the parameters take ", bytes, " bytes: shorten them to 256 KiB or less"));
  }
}

void check_topology_term(Checker& c, TopologySelectorTerm term) {
  StringSet keys(c.arena());
  for (const TopologySelectorLabelRequirement requirement : term.match_label_expressions()) {
    c.format(requirement.key(), kQualifiedName, Unset::IsChecked);
    warn_of_node_label(c, requirement.key(), requirement.key());
    if (!keys.insert(requirement.key())) {
      c.duplicate(requirement.key(), "topology-repeated"_rule, "this term has the key already: merge their values");
    }
    c.required(requirement.values());
    StringSet values(c.arena());
    for (const String value : requirement.values()) {
      if (!values.insert(value)) c.duplicate(value, "topology-repeated"_rule, concat("list ", quote(value), " once"));
    }
  }
}

void check_topologies(Checker& c, List<TopologySelectorTerm> terms) {
  if (terms.size() == 1 && !terms[0].match_label_expressions().empty()) return check_topology_term(c, terms[0]);
  using ValuesByKey = std::map<std::string_view, std::set<std::string_view>>;
  std::set<ValuesByKey> seen;
  for (const TopologySelectorTerm term : terms) {
    check_topology_term(c, term);
    ValuesByKey meaning;
    for (const TopologySelectorLabelRequirement requirement : term.match_label_expressions()) {
      std::set<std::string_view>& values = meaning[requirement.key()];
      values.clear();
      for (const String value : requirement.values()) values.insert(value);
    }
    // The server takes an empty term for a repeat.
    if (meaning.empty() || !seen.insert(std::move(meaning)).second) {
      c.duplicate(term.match_label_expressions(), "topology-repeated"_rule,
                  "this term is empty or the same as an earlier one: remove it");
    }
  }
}

// Before declarative validation, the server told an empty map from the unset one that it had stored.
void forbid_other_parameters(Checker& c, Map<String> now, Map<String> before) {
  if (c.immutable(now, before, Reason::Forbidden) && now.is_set() && !before.is_set()) {
    c.forbidden(now, "parameters-empty-update"_rule, "the server takes an empty map for a change: leave it out");
  }
}

void check_storage_class_update(Checker& c, StorageClass now, StorageClass before) {
  const Reason reason = c.since(Change::DeclarativeStorage) ? Reason::Invalid : Reason::Forbidden;
  if (reason == Reason::Forbidden) {
    forbid_other_parameters(c, now.parameters(), before.parameters());
  } else {
    c.immutable(now.parameters(), before.parameters());
  }
  c.immutable(now.provisioner(), before.provisioner(), reason);
  c.immutable(now.reclaim_policy(), before.reclaim_policy(), reason);
  c.immutable(now.volume_binding_mode(), before.volume_binding_mode());
}

}  // namespace

void check_storage_class(Checker& c, StorageClass storage_class, StorageClass previous) {
  check_metadata_and_finalizers(c, storage_class.metadata(), Scope::Cluster);
  check_provisioner(c, storage_class.provisioner());
  check_parameters(c, storage_class.parameters());
  if (!storage_class.reclaim_policy().empty()) c.one_of(storage_class.reclaim_policy(), {"Delete", "Retain"});
  c.one_of(storage_class.volume_binding_mode(), {"Immediate", "WaitForFirstConsumer"});
  check_topologies(c, storage_class.allowed_topologies());
  if (previous.is_set()) check_storage_class_update(c, storage_class, previous);
}

void check_attributes_class(Checker& c, VolumeAttributesClass attributes, VolumeAttributesClass previous) {
  check_metadata_and_finalizers(c, attributes.metadata(), Scope::Cluster);
  check_provisioner(c, attributes.driver_name());
  if (c.required(attributes.parameters())) check_parameters(c, attributes.parameters());
  if (!previous.is_set()) return;
  c.immutable(attributes.driver_name(), previous.driver_name(), Reason::Forbidden);
  c.immutable(attributes.parameters(), previous.parameters(), Reason::Forbidden);
}

void check_storage_capacity(Checker& c, CSIStorageCapacity capacity, CSIStorageCapacity previous) {
  check_metadata_and_finalizers(c, capacity.metadata(), Scope::Namespaced);
  const meta::v1::LabelSelector nodes = capacity.node_topology();
  check_selector(c, nodes, {.invalid_values = has_invalid_values(previous.node_topology())});
  if (c.before(Change::CapacityClassRequired) || c.required(capacity.storage_class_name())) {
    c.format(capacity.storage_class_name(), kDnsSubdomain, Unset::IsChecked);
  }
  c.non_negative(capacity.capacity());
  if (previous.is_set()) {
    c.immutable(nodes, previous.node_topology());
    c.immutable(capacity.storage_class_name(), previous.storage_class_name());
  }
  for (const auto requirement : nodes.match_expressions()) warn_of_node_label(c, requirement.key(), requirement.key());
  for (auto [key, value] : nodes.match_labels()) warn_of_node_label(c, key, key);
}

}  // namespace kubelith
