// Eviction and EvictionRequest.
// Answers to pkg/apis/lifecycle/validation and pkg/registry/lifecycle.
#include "core/gen/lifecycle_v1alpha1.h"
#include "core/groups/common/scheduling.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

using lifecycle::v1alpha1::Eviction;
using lifecycle::v1alpha1::EvictionRequest;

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
  check_generated_metadata(c, eviction.metadata(), Scope::Namespaced);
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
};

}  // namespace

extern constexpr Group kLifecycleGroup{.kinds = kKinds};

}  // namespace kubelith
