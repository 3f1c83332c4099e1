// The groups that have only a small kind or two: leases, runtime and priority classes, API services, storage versions
// and evictions.
#include "core/base/semver.h"
#include "core/gen/apiregistration_v1.h"
#include "core/gen/apiserverinternal_v1alpha1.h"
#include "core/gen/coordination_v1.h"
#include "core/gen/coordination_v1alpha2.h"
#include "core/gen/coordination_v1beta1.h"
#include "core/gen/lifecycle_v1alpha1.h"
#include "core/gen/node_v1.h"
#include "core/gen/scheduling_v1.h"
#include "core/gen/storagemigration_v1.h"
#include "core/gen/storagemigration_v1alpha1.h"
#include "core/gen/storagemigration_v1beta1.h"
#include "core/groups/pod/resources.h"
#include "core/groups/pod/scheduling.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"

namespace kubelith {
namespace {

using apiregistration::v1::APIService;
using apiserverinternal::v1alpha1::StorageVersion;
using coordination::v1::Lease;
using coordination::v1beta1::LeaseCandidate;
using lifecycle::v1alpha1::Eviction;
using lifecycle::v1alpha1::EvictionRequest;
using node::v1::RuntimeClass;
using scheduling::v1::PriorityClass;

constexpr std::string_view kOldestVersionStrategy = "OldestEmulationVersion";

void check_election_strategy(Checker& c, String strategy) {
  const Rename doubled(c, strategy, Path(strategy).child("strategy"));
  if (strategy.value().find('/') == std::string_view::npos) {
    c.one_of(strategy, {kOldestVersionStrategy});
  } else {
    c.format(strategy, kQualifiedName);
  }
}

void check_lease(Checker& c, Lease lease, Lease previous) {
  if (!previous.is_set()) check_metadata(c, lease.metadata(), Scope::Namespaced);
  const auto spec = lease.spec();
  c.at_least(spec.lease_duration_seconds(), 1);
  c.non_negative(spec.lease_transitions());
  check_election_strategy(c, spec.strategy());
  if (!spec.preferred_holder().empty() && spec.strategy().empty()) {
    c.forbidden(spec.preferred_holder(), "lease-preferred-holder"_rule,
                "only a lease with a strategy can prefer a holder; set strategy");
  }
}

std::optional<Semver> checked_version(Checker& c, String text) {
  std::optional<Semver> version = Semver::parse(text);
  if (text.is_set() && !version)
    c.invalid(text, "semver"_rule, concat(quote(text), " is not a semantic version; write one as 1.34.0, with no v"));
  return version;
}

void check_lease_candidate(Checker& c, LeaseCandidate candidate, LeaseCandidate previous) {
  const auto spec = candidate.spec();
  if (previous.is_set()) {
    c.immutable(spec.lease_name(), previous.spec().lease_name());
  } else {
    check_metadata(c, candidate.metadata(), Scope::Namespaced, kConfigKey);
  }
  c.required(spec.lease_name());
  c.required(spec.binary_version());
  const auto emulated = checked_version(c, spec.emulation_version());
  const auto binary = checked_version(c, spec.binary_version());
  // The server takes a version that it cannot read for 0.0.0.
  if (spec.binary_version().is_set() && emulated && binary.value_or(Semver()) < *emulated) {
    c.invalid(spec.binary_version(), "lease-versions"_rule,
              "a binary cannot emulate a later version; make emulationVersion no greater than this");
  }
  if (c.required(spec.strategy())) check_election_strategy(c, spec.strategy());
  if (spec.strategy() == kOldestVersionStrategy && emulated.value_or(Semver()) == Semver()) {
    c.missing(spec.emulation_version(), "lease-versions"_rule, "this strategy needs an emulationVersion");
  }
}

void check_class_scheduling(Checker& c, node::v1::Scheduling scheduling) {
  check_labels(c, scheduling.node_selector());
  const auto tolerations = scheduling.tolerations();
  {
    const Rename doubled(c, tolerations, Path(tolerations).child("tolerations"));
    check_tolerations(c, tolerations);
  }
  StringSet seen(c.arena());
  for (const auto toleration : tolerations) {
    if (seen.insert(c.arena().copy(concat(toleration.key(), '\0', toleration.operator_(), '\0', toleration.value(),
                                          '\0', toleration.effect()))))
      continue;
    c.duplicate(toleration, "toleration-repeated"_rule, "this repeats an earlier toleration; remove it");
  }
}

void check_runtime_class(Checker& c, RuntimeClass runtime, RuntimeClass previous) {
  for (const auto [key, value] : runtime.scheduling().node_selector()) warn_of_node_label(c, key, key);
  if (previous.is_set()) c.immutable(runtime.handler(), previous.handler());
  check_metadata(c, runtime.metadata(), Scope::Cluster);
  if (c.release() < 36 || c.required(runtime.handler())) c.format(runtime.handler(), kDnsLabel, Unset::IsChecked);
  check_class_scheduling(c, runtime.scheduling());
  if (!runtime.overhead().is_set()) return;
  const Rename unnested(c, runtime.overhead().pod_fixed(), runtime.overhead());
  check_overhead(c, runtime.overhead().pod_fixed());
}

void default_priority_class(Editor& e, PriorityClass priority) {
  e.default_text(priority.preemption_policy(), "PreemptLowerPriority");
}

void prepare_priority_class(Editor& e, PriorityClass priority, PriorityClass previous) {
  if (!previous.is_set()) e.set_number(priority.metadata().generation(), 1);
}

void check_priority_class(Checker& c, PriorityClass priority, PriorityClass previous) {
  constexpr int64_t kHighestUserPriority = 1'000'000'000;
  if (previous.is_set()) {
    c.immutable(priority.value(), previous.value(), Reason::Forbidden);
    c.immutable(priority.preemption_policy(), previous.preemption_policy());
    for (const String finalizer : priority.metadata().finalizers()) check_finalizer_name(c, finalizer);
    return;
  }
  check_metadata_and_finalizers(c, priority.metadata(), Scope::Cluster);
  const String name = priority.metadata().name();
  const int64_t value = priority.value().value();
  if (name.value().starts_with("system-")) {
    const bool is_the_servers = (name == "system-cluster-critical" && value == 2'000'000'000) ||
                                (name == "system-node-critical" && value == 2'000'001'000);
    if (!is_the_servers || priority.global_default().value()) {
      c.forbidden(name, "priority-system-name"_rule,
                  "names that start with system- are kept for the server's own two classes; choose another");
    }
  } else if (value > kHighestUserPriority) {
    c.forbidden(priority.value(), "priority-too-high"_rule,
                concat("higher priorities are kept for the system; use at most ", kHighestUserPriority));
  }
  if (c.required(priority.preemption_policy()))
    c.one_of(priority.preemption_policy(), {"PreemptLowerPriority", "Never"});
}

void default_service_reference(Editor& e, apiregistration::v1::ServiceReference service) {
  e.default_number(service.port(), 443);
}

void prepare_api_service(Editor& e, APIService service, APIService previous) {
  if (previous.is_set() || service.spec().service().is_set()) return;
  const auto available = e.append_record(service.status().conditions());
  e.set_text(available.type(), "Available");
  e.set_text(available.status(), "True");
  e.set_text(available.reason(), "Local");
}

void check_api_service(Checker& c, APIService api, APIService /*previous*/) {
  const auto spec = api.spec();
  check_metadata(c, api.metadata(), Scope::Cluster, kPathSegment);
  for (const String name : {api.metadata().name(), api.metadata().generate_name()}) {
    const std::string wanted = concat(spec.version(), '.', spec.group());
    if (name.is_set() && name != wanted)
      c.invalid(name, "api-service-name"_rule, concat("the name is the version and the group: use ", quote(wanted)));
  }
  if (spec.version() != "v1") c.required(spec.group());
  c.format(spec.group(), kDnsSubdomain);
  c.format(spec.version(), kDns1035Label, Unset::IsChecked);
  c.in_range(spec.group_priority_minimum(), 1, 20000, Unset::IsChecked);
  c.in_range(spec.version_priority(), 1, 1000, Unset::IsChecked);
  if (!spec.service().is_set()) {
    for (const View tls : {View(spec.ca_bundle()), View(spec.insecure_skip_tls_verify())}) {
      if (tls.is_set())
        c.invalid(tls, "api-service-local"_rule,
                  "with no service there is no connection for this to apply to; remove it");
    }
    return;
  }
  c.required(spec.service().namespace_());
  c.required(spec.service().name());
  c.port_number(spec.service().port());
  if (spec.insecure_skip_tls_verify().value() && spec.ca_bundle().is_set()) {
    c.invalid(spec.insecure_skip_tls_verify(), "api-service-tls"_rule,
              "set caBundle or insecureSkipTLSVerify, not both");
  }
}

bool is_storage_version_name(std::string_view name) {
  const size_t dot = name.rfind('.');
  return dot != std::string_view::npos && is_dns1123_subdomain(name.substr(0, dot)) &&
         is_dns1035_label(name.substr(dot + 1));
}
constexpr Format kStorageVersionName{is_storage_version_name, "storage-version-name"_rule,
                                     "a group and a resource, such as apps.deployments"};

void check_storage_version(Checker& c, StorageVersion version, StorageVersion previous) {
  if (!previous.is_set()) check_metadata_and_finalizers(c, version.metadata(), Scope::Cluster, kStorageVersionName);
}

template <class Migration>
void check_migration(Checker& c, Migration migration, Migration previous) {
  check_metadata_and_finalizers(c, migration.metadata(), Scope::Cluster);
  const auto resource = migration.spec().resource();
  const auto before = previous.spec().resource();
  c.required(resource.resource());
  constexpr bool kHasVersion = requires { resource.version(); };
  if constexpr (kHasVersion) c.required(resource.version());
  if (!previous.is_set()) return;
  // The server's paths hold only the last name.
  const Rename bare(c, resource, Path(resource).up(2));
  c.immutable(resource.group(), before.group());
  c.immutable(resource.resource(), before.resource());
  if constexpr (kHasVersion) c.immutable(resource.version(), before.version());
}

template <class Migration>
constexpr KindRules kMigrationRules = kKindRules<Migration, check_migration<Migration>, kStatusSubresource>;

constexpr Format kUuid{[](std::string_view text) { return is_uuid(text) && ascii_lower(text) == text; }, "uuid"_rule,
                       "a UUID: copy the pod's metadata.uid"};

template <class Object>
void check_eviction(Checker& c, Object eviction, Object previous) {
  const auto target = eviction.spec().target();
  if (previous.is_set()) {
    for (const String finalizer : eviction.metadata().finalizers()) check_finalizer_name(c, finalizer);
    c.immutable(target, previous.spec().target());
    return;
  }
  check_metadata(c, eviction.metadata(), Scope::Namespaced);
  if (!target.pod().is_set()) {
    c.invalid(target, "eviction-target"_rule, "set pod, with the name and uid of the pod to evict");
    return;
  }
  if (c.required(target.pod().name())) c.format(target.pod().name(), kDnsSubdomain);
  if (c.required(target.pod().uid())) c.format(target.pod().uid(), kUuid);
}

void check_eviction_request(Checker& c, EvictionRequest request, EvictionRequest previous) {
  check_eviction(c, request, previous);
  const auto spec = request.spec();
  if (!previous.is_set() || c.immutable(spec.requester(), previous.spec().requester()))
    check_eviction_party(c, spec.requester());
  if (c.required(spec.intent())) c.one_of(spec.intent(), {"Eviction", "Withdrawn"});
}

constexpr KindRules kKinds[] = {
    kKindRules<Eviction, check_eviction<Eviction>, kStatusSubresource | kGenerationOfSpec>,
    kKindRules<EvictionRequest, check_eviction_request, kStatusSubresource | kGenerationOfSpec>,
    kKindRules<Lease, check_lease>,
    kKindRules<LeaseCandidate, check_lease_candidate>,
    kKindRules<RuntimeClass, check_runtime_class>,
    kKindRules<PriorityClass, check_priority_class, kNoTraits, prepare_priority_class>,
    kKindRules<APIService, check_api_service, kStatusSubresource, prepare_api_service>,
    kKindRules<StorageVersion, check_storage_version, kStatusSubresource>,
    kMigrationRules<storagemigration::v1::StorageVersionMigration>,
    kMigrationRules<storagemigration::v1alpha1::StorageVersionMigration>,
};
constexpr Defaulter kDefaulters[] = {
    kDefaulter<PriorityClass, default_priority_class>,
    kDefaulter<apiregistration::v1::ServiceReference, default_service_reference>,
};
constexpr Conversion kConversions[] = {
    {coordination::v1alpha2::LeaseCandidate::kType, LeaseCandidate::kType},
    {storagemigration::v1beta1::StorageVersionMigration::kType, storagemigration::v1::StorageVersionMigration::kType},
};

}  // namespace

extern constexpr Group kClusterGroup{.kinds = kKinds, .defaulters = kDefaulters, .conversions = kConversions};

}  // namespace kubelith
