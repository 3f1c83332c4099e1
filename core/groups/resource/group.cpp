// resource.k8s.io: its defaults, its versions, and the rules of its small kinds.
// Answers to pkg/apis/resource/validation and pkg/registry/resource.
#include "core/rules/group.h"

#include "core/gen/resource_v1alpha3.h"
#include "core/gen/resource_v1beta1.h"
#include "core/gen/resource_v1beta2.h"
#include "core/groups/common/resources.h"
#include "core/groups/resource/common.h"
#include "core/groups/resource/kinds.h"
#include "core/groups/resource/versions.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace resource {
namespace {

using v1alpha3::DeviceTaintRule;
using v1alpha3::ResourcePoolStatusRequest;

constexpr Format kExtendedResource{is_extended_resource, "device-extended-resource"_rule,
                                   "an extended resource: write DOMAIN/NAME, with a domain outside kubernetes.io"};

void check_class(Checker& c, v1::DeviceClass device_class, v1::DeviceClass previous) {
  const v1::DeviceClassSpec spec = device_class.spec();
  check_generated_metadata(c, device_class.metadata(), Scope::Cluster);
  check_selectors(c, spec.selectors(), previous.is_set() && same(spec.selectors(), previous.spec().selectors()));
  if (check_size(c, spec.config(), 32)) {
    const bool is_stored = previous.is_set() && same(spec.config(), previous.spec().config());
    for (const v1::DeviceClassConfiguration configuration : spec.config()) {
      check_opaque(c, configuration.opaque(), is_stored);
    }
  }
  c.format(spec.extended_resource_name(), kExtendedResource);
}

void check_taint_rule(Checker& c, DeviceTaintRule rule, DeviceTaintRule previous) {
  check_cluster_metadata(c, rule.metadata(), previous.is_set());
  const v1alpha3::DeviceTaintSelector selector = rule.spec().device_selector();
  c.format(selector.device_class_name(), kDnsSubdomain);
  if (selector.driver().is_set()) check_driver_name(c, selector.driver());
  if (selector.pool().is_set()) check_pool_name(c, selector.pool());
  c.format(selector.device(), kDnsLabel);
  check_selectors(c, selector.selectors(),
                  previous.is_set() && same(selector.selectors(), previous.spec().device_selector().selectors()));
  check_taint(c, rule.spec().taint(), previous.spec().taint());
}

void prepare_status_request(Editor& e, ResourcePoolStatusRequest request, ResourcePoolStatusRequest previous) {
  if (!previous.is_set()) e.clear(request.status());
}

void check_status_request(Checker& c, ResourcePoolStatusRequest request, ResourcePoolStatusRequest previous) {
  const v1alpha3::ResourcePoolStatusRequestSpec spec = request.spec();
  check_cluster_metadata(c, request.metadata(), previous.is_set());
  if (previous.is_set()) {
    c.immutable(spec, previous.spec());
    return;
  }
  check_driver_name(c, spec.driver());
  if (!spec.pool_name().empty()) {
    check_pool_name(c, spec.pool_name());
  } else if (spec.pool_name().is_set()) {
    c.invalid(spec.pool_name(), "device-pool-name"_rule, "name a pool, or remove this to ask about all of them");
  }
  c.in_range(spec.limit(), 1, 1000);
  if (const String name = spec.default_partition_type_attribute(); name.is_set()) check_full_attribute_name(c, name);
}

template <class Request>
void default_count(Editor& e, Request request) {
  e.default_text(request.allocation_mode(), "ExactCount");
  if (request.allocation_mode() == "ExactCount") e.default_number(request.count(), 1);
}

// Once there is firstAvailable, a request without a class may be one that has alternatives.
template <class Request>
void default_flat_request(Editor& e, Request request) {
  if (request.device_class_name().is_set() || e.before(Change::RequestAlternatives)) default_count(e, request);
}

constexpr KindRules kKinds[] = {
    kKindRules<v1::DeviceClass, check_class, kGenerationOfSpec>,
    kKindRules<v1::ResourceClaim, check_claim, kStatusSubresource, prepare_claim>,
    kKindRules<v1::ResourceClaimTemplate, check_claim_template, kNoTraits, prepare_claim_template>,
    kKindRules<v1::ResourceSlice, check_slice, kGenerationOfSpec>,
    kKindRules<DeviceTaintRule, check_taint_rule, kStatusSubresource | kGenerationOfSpec>,
    kKindRules<ResourcePoolStatusRequest, check_status_request, kStatusSubresource, prepare_status_request>,
};

// The server also gives a taint the time of day as its timeAdded, which a dry run leaves out.
constexpr Defaulter kDefaulters[] = {
    kDefaulter<v1::ExactDeviceRequest, default_count>,         kDefaulter<v1::DeviceSubRequest, default_count>,
    kDefaulter<v1beta1::DeviceRequest, default_flat_request>,  kDefaulter<v1beta1::DeviceSubRequest, default_count>,
    kDefaulter<v1alpha3::DeviceRequest, default_flat_request>, kDefaulter<v1alpha3::DeviceSubRequest, default_count>,
};

constexpr GatedField kGatedFields[] = {
    {v1::DeviceConstraint::kType, "distinctAttribute", kNoGate},
    {v1::ExactDeviceRequest::kType, "tolerations", kNoGate},
    {v1::DeviceSubRequest::kType, "tolerations", kNoGate},
};

constexpr Conversion same_shape(schema::TypeId type, schema::TypeId hub) {
  return {.type = type, .hub = hub, .defaults_of_hub = true};
}

// The hub of DeviceTaintRule is v1alpha3, since only that version has all the fields that the kind ever had.
constexpr Conversion kConversions[] = {
    same_shape(v1beta2::DeviceClass::kType, v1::DeviceClass::kType),
    same_shape(v1beta1::DeviceClass::kType, v1::DeviceClass::kType),
    same_shape(v1alpha3::DeviceClass::kType, v1::DeviceClass::kType),
    same_shape(v1beta2::ResourceClaim::kType, v1::ResourceClaim::kType),
    {v1beta1::ResourceClaim::kType, v1::ResourceClaim::kType, nest_requests, flatten_requests},
    {v1alpha3::ResourceClaim::kType, v1::ResourceClaim::kType, nest_requests, flatten_requests},
    same_shape(v1beta2::ResourceClaimTemplate::kType, v1::ResourceClaimTemplate::kType),
    {v1beta1::ResourceClaimTemplate::kType, v1::ResourceClaimTemplate::kType, nest_requests, flatten_requests},
    {v1alpha3::ResourceClaimTemplate::kType, v1::ResourceClaimTemplate::kType, nest_requests, flatten_requests},
    same_shape(v1beta2::ResourceSlice::kType, v1::ResourceSlice::kType),
    {v1beta1::ResourceSlice::kType, v1::ResourceSlice::kType, flatten_devices, nest_devices},
    {v1alpha3::ResourceSlice::kType, v1::ResourceSlice::kType, flatten_devices, nest_devices},
    same_shape(v1::DeviceTaintRule::kType, DeviceTaintRule::kType),
    same_shape(v1beta2::DeviceTaintRule::kType, DeviceTaintRule::kType),
};

}  // namespace
}  // namespace resource

extern constexpr Group kResourceGroup{.kinds = resource::kKinds,
                                      .defaulters = resource::kDefaulters,
                                      .gated_fields = resource::kGatedFields,
                                      .conversions = resource::kConversions};

}  // namespace kubelith
