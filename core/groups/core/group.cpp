// The kinds of the core group that hold no pod, volume or address. The smallest are checked here.
// Answers to pkg/apis/core/validation and pkg/registry/core.
#include "core/rules/group.h"

#include "core/groups/core/configuration.h"
#include "core/groups/core/events.h"
#include "core/groups/core/limits.h"
#include "core/groups/core/node.h"
#include "core/rules/metadata.h"

namespace kubelith {

using namespace core::v1;

namespace {

void default_namespace(Editor& e, Namespace space) {
  const String name = space.metadata().name();
  if (!name.empty()) e.set_entry(space.metadata().labels(), "kubernetes.io/metadata.name", name.value());
  e.default_text(space.status().phase(), "Active");
}

void prepare_namespace(Editor& e, Namespace space, Namespace previous) {
  const List<String> finalizers = space.spec().finalizers();
  if (previous.is_set()) return e.copy(finalizers, previous.spec().finalizers());
  for (const String finalizer : finalizers) {
    if (finalizer == "kubernetes") return;
  }
  e.append(finalizers, Value::string(e.arena(), "kubernetes"));
}

void check_namespace(Checker& c, Namespace space, Namespace /*previous*/) {
  check_metadata_and_finalizers(c, space.metadata(), Scope::Cluster, kDnsLabel);
  for (const String finalizer : space.spec().finalizers()) {
    const Rename without_index(c, finalizer, Path(finalizer).up());
    check_finalizer_name(c, finalizer);
  }
}

// The server keeps only the names of an account's secrets.
void prepare_service_account(Editor& e, ServiceAccount account, ServiceAccount /*previous*/) {
  for (const ObjectReference secret : account.secrets()) {
    const Value name = secret.name().raw();
    e.reset(secret);
    e.put(secret.name(), name);
  }
}

void check_service_account(Checker& c, ServiceAccount account, ServiceAccount previous) {
  check_metadata_and_finalizers(c, account.metadata(), Scope::Namespaced);
  constexpr std::string_view kEnforce = "kubernetes.io/enforce-mountable-secrets";
  const String annotation = account.metadata().annotations()[kEnforce];
  if (annotation.is_set() && !previous.metadata().annotations().contains(kEnforce)) {
    c.warn(annotation, "deprecated-annotation"_rule,
           "this annotation is deprecated: keep Secrets from pods by putting them in another namespace");
  }
}

void check_binding(Checker& c, Binding binding, Binding /*previous*/) {
  c.required(binding.metadata().name());
  c.one_of(binding.target().kind(), {"Node"});
  c.required(binding.target().name());
}

constexpr KindRules kKinds[] = {
    kKindRules<Binding, check_binding, kNeverStored>,
    kKindRules<ConfigMap, check_config_map>,
    kKindRules<Event, check_core_event>,
    kKindRules<events::v1::Event, check_event>,
    kKindRules<LimitRange, check_limit_range, kNoTraits, prepare_limit_range>,
    kKindRules<Namespace, check_namespace, kStatusSubresource, prepare_namespace>,
    kKindRules<Node, check_node, kNoTraits, prepare_node>,
    kKindRules<ResourceQuota, check_quota, kStatusSubresource>,
    kKindRules<Secret, check_secret>,
    kKindRules<ServiceAccount, check_service_account, kNoTraits, prepare_service_account>,
};

constexpr Defaulter kDefaulters[] = {
    kDefaulter<LimitRangeItem, default_limit>, kDefaulter<Namespace, default_namespace>, kDefaulter<Node, default_node>,
    kDefaulter<ResourceQuota, default_quota>,  kDefaulter<Secret, default_secret>,
};

// runtimeHandlers stays or goes as a whole, in prepare_node.
constexpr GatedField kGatedFields[] = {
    {NodeStatus::kType, "runtimeHandlers", kNoGate},
    {NodeRuntimeHandlerFeatures::kType, "recursiveReadOnlyMounts", kNoGate},
    {NodeRuntimeHandlerFeatures::kType, "userNamespaces", kNoGate},
    {NodeSystemInfo::kType, "runningInUserNamespace", kNoGate},
};

}  // namespace

extern constexpr Group kCoreGroup{kKinds, kDefaulters, kGatedFields, {}};

}  // namespace kubelith
