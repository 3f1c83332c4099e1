#include "core/admission/plugins/quota_usage.h"

#include <algorithm>

#include "core/admission/plugins/common.h"
#include "core/gen/gates.h"
#include "core/gen/resource_v1.h"
#include "core/groups/common/resources.h"
#include "core/groups/networking/service.h"
#include "core/groups/pod/spec.h"

namespace kubelith::admission {
namespace {

constexpr std::string_view kOfStorageClass = ".storageclass.storage.k8s.io/";
constexpr std::string_view kOfDeviceClass = ".deviceclass.resource.k8s.io/devices";
constexpr std::string_view kRequested = "requests.";
// What a request for all devices counts as: the most that one claim can be given.
constexpr int64_t kMostDevices = 32;

bool is_compute(std::string_view name) { return name == "cpu" || name == "memory" || name == "ephemeral-storage"; }

void add_pod_usage(Amounts& usage, core::v1::Pod pod) {
  // A pod that has ended is still an object, but holds nothing.
  if (pod.status().phase() == "Succeeded" || pod.status().phase() == "Failed") return;
  usage["pods"] = Quantity::from_int(1);
  PodTotals totals = totals_of(pod);
  for (const auto& [name, overhead] : amounts_of(pod.spec().overhead())) {
    totals.requests[name] += overhead;
    const auto limit = totals.limits.find(name);
    if (limit != totals.limits.end() && !limit->second.is_zero()) limit->second += overhead;
  }
  for (const auto& [name, amount] : totals.requests) {
    const bool has_short_name = is_compute(name) || is_huge_pages(name);
    if (has_short_name) usage[name] = amount;
    if (has_short_name || is_extended_resource(name)) usage[concat(kRequested, name)] = amount;
  }
  for (const auto& [name, amount] : totals.limits) {
    if (is_compute(name)) usage[concat("limits.", name)] = amount;
  }
}

void add_claim_usage(Amounts& usage, core::v1::PersistentVolumeClaim claim) {
  // A volume that grew further than is asked for now counts as large as it is.
  const Quantity asked = std::max(quantity_of(claim.spec().resources().requests()["storage"]),
                                  quantity_of(claim.status().allocated_resources()["storage"]));
  const Quantity size = Quantity::from_int(asked.value(), asked.format());
  usage["requests.storage"] = size;
  const std::string_view of_class = storage_class_of(claim);
  if (of_class.empty()) return;
  usage[concat(of_class, kOfStorageClass, "persistentvolumeclaims")] = Quantity::from_int(1);
  usage[concat(of_class, kOfStorageClass, "requests.storage")] = size;
}

void add_service_usage(Amounts& usage, core::v1::ServiceSpec spec) {
  int64_t node_ports = 0;
  for (const auto port : spec.ports()) {
    if (allocates_node_ports(spec) || (is_load_balancer(spec) && port.node_port().is_set())) ++node_ports;
  }
  usage["services.nodeports"] = Quantity::from_int(node_ports);
  usage["services.loadbalancers"] = Quantity::from_int(is_load_balancer(spec) ? 1 : 0);
}

void add_device_usage(Amounts& usage, resource::v1::ResourceClaim claim) {
  for (const auto request : claim.spec().devices().requests()) {
    // Any one of the alternatives may be granted, so each class counts with its largest.
    Amounts most;
    const auto weigh = [&](auto wanted) {
      const Quantity count =
          Quantity::from_int(wanted.allocation_mode() == "All" ? kMostDevices : wanted.count().value());
      Quantity& so_far = most[concat(wanted.device_class_name().value(), kOfDeviceClass)];
      so_far = std::max(so_far, count);
    };
    if (request.exactly().is_set()) weigh(request.exactly());
    for (const auto alternative : request.first_available()) weigh(alternative);
    add_to(usage, most);
  }
}

// `name` is empty for an object that has no class.
bool class_matches(std::string_view name, std::string_view relation, List<String> values) {
  if (relation == "Exists") return !name.empty();
  if (relation == "DoesNotExist") return name.empty();
  const bool is_listed = !name.empty() && has_item(values, name);
  return relation == "In" ? is_listed : !is_listed;
}

bool reaches_other_namespaces(core::v1::Affinity affinity) {
  bool reaches = false;
  pod::for_each_affinity_term(affinity, [&](core::v1::PodAffinityTerm term) {
    reaches = reaches || !term.namespaces().empty() || term.namespace_selector().is_set();
  });
  return reaches;
}

bool is_best_effort(const Checker& checker, core::v1::Pod pod) {
  if (pod.status().qos_class().is_set()) return pod.status().qos_class() == "BestEffort";
  Checker silent = checker.silent();
  Editor editor(silent);
  return pod::quality_of_service(editor, pod.spec()) == "BestEffort";
}

}  // namespace

QuotaMeter::QuotaMeter(const Checker& checker, schema::TypeId type, std::string_view group, std::string_view resource)
    : checker_(checker), type_(type), count_name_(concat("count/", resource, group.empty() ? "" : ".", group)) {
  constexpr std::string_view kCountedOfOld[] = {
      "configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas", "secrets", "services"};
  const auto* old = std::find(std::begin(kCountedOfOld), std::end(kCountedOfOld), resource);
  if (group.empty() && old != std::end(kCountedOfOld)) old_name_ = *old;
}

bool QuotaMeter::measures(std::string_view name) const {
  if (name == count_name_ || name == old_name_) return true;
  switch (type_) {
    case core::v1::Pod::kType:
      if (name.starts_with("limits.")) return is_compute(name.substr(name.find('.') + 1));
      if (name.starts_with(kRequested)) {
        if (!is_native_resource(name)) return true;
        name.remove_prefix(kRequested.size());
      }
      return name == "pods" || is_compute(name) || is_huge_pages(name);
    case core::v1::PersistentVolumeClaim::kType:
      return name == "requests.storage" || name.ends_with(concat(kOfStorageClass, "requests.storage")) ||
             name.ends_with(concat(kOfStorageClass, "persistentvolumeclaims"));
    case core::v1::Service::kType: return name == "services.nodeports" || name == "services.loadbalancers";
    case resource::v1::ResourceClaim::kType: return name.ends_with(kOfDeviceClass);
    default: return false;
  }
}

Amounts QuotaMeter::usage_of(View object) const {
  Amounts usage{{count_name_, Quantity::from_int(1)}};
  if (!old_name_.empty()) usage.emplace(old_name_, Quantity::from_int(1));
  switch (object.raw().type()) {
    case core::v1::Pod::kType: add_pod_usage(usage, core::v1::Pod(object.slot())); break;
    case core::v1::PersistentVolumeClaim::kType:
      add_claim_usage(usage, core::v1::PersistentVolumeClaim(object.slot()));
      break;
    case core::v1::Service::kType: add_service_usage(usage, core::v1::Service(object.slot()).spec()); break;
    case resource::v1::ResourceClaim::kType: add_device_usage(usage, resource::v1::ResourceClaim(object.slot())); break;
    default: break;
  }
  return usage;
}

bool QuotaMeter::matches_scope(View object, std::string_view scope, std::string_view relation,
                               List<String> values) const {
  if (object.raw().type() == core::v1::PersistentVolumeClaim::kType) {
    if (scope != "VolumeAttributesClass" || !checker_.enabled(Gate::VolumeAttributesClass)) return false;
    const core::v1::PersistentVolumeClaim claim(object.slot());
    bool has_class = false;
    for (const String name :
         {claim.spec().volume_attributes_class_name(), claim.status().current_volume_attributes_class_name(),
          claim.status().modify_volume_status().target_volume_attributes_class_name()}) {
      has_class = has_class || !name.empty();
      if (!name.empty() && class_matches(name, relation, values)) return true;
    }
    return !has_class && class_matches("", relation, values);
  }
  if (object.raw().type() != core::v1::Pod::kType) return false;
  const core::v1::Pod pod(object.slot());
  const bool has_deadline = pod.spec().active_deadline_seconds().is_set();
  if (scope == "Terminating") return has_deadline;
  if (scope == "NotTerminating") return !has_deadline;
  if (scope == "BestEffort") return is_best_effort(checker_, pod);
  if (scope == "NotBestEffort") return !is_best_effort(checker_, pod);
  if (scope == "PriorityClass") return class_matches(pod.spec().priority_class_name(), relation, values);
  return scope == "CrossNamespacePodAffinity" && reaches_other_namespaces(pod.spec().affinity());
}

bool QuotaMeter::is_in_scope(View object, core::v1::ResourceQuotaSpec quota) const {
  for (const String scope : quota.scopes()) {
    if (!matches_scope(object, scope, "Exists", {})) return false;
  }
  for (const auto term : quota.scope_selector().match_expressions()) {
    if (!matches_scope(object, term.scope_name(), term.operator_(), term.values())) return false;
  }
  return true;
}

}  // namespace kubelith::admission
