// The kinds of admissionregistration.k8s.io: their defaults and versions.
// Answers to pkg/apis/admissionregistration and pkg/registry/admissionregistration.
#include "core/gen/admissionregistration_v1alpha1.h"
#include "core/gen/admissionregistration_v1beta1.h"
#include "core/gen/gates.h"
#include "core/groups/admissionregistration/kinds.h"
#include "core/rules/generation.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace admissionregistration {
namespace {

using namespace v1;

template <class T>
void default_matching(Editor& e, T owner) {
  e.default_text(owner.match_policy(), "Equivalent");
  e.ensure(owner.namespace_selector());
  e.ensure(owner.object_selector());
}

template <class T>
void default_failure_policy(Editor& e, T owner) {
  e.default_text(owner.failure_policy(), "Fail");
}

template <class Webhook>
void default_webhook(Editor& e, Webhook webhook) {
  default_matching(e, webhook);
  default_failure_policy(e, webhook);
  e.default_number(webhook.timeout_seconds(), 10);
}

void default_mutating_webhook(Editor& e, MutatingWebhook webhook) {
  default_webhook(e, webhook);
  e.default_text(webhook.reinvocation_policy(), "Never");
}

template <class T>
void default_scope(Editor& e, T rule) {
  e.default_text(rule.scope(), "*");
}

void default_service(Editor& e, ServiceReference service) { e.default_number(service.port(), 443); }

// Later versions require the field.
void default_alpha_binding(Editor& e, View /*original*/, View converted) {
  const ParamRef params = MutatingAdmissionPolicyBinding(converted.slot()).spec().param_ref();
  if (params.is_set()) e.default_text(params.parameter_not_found_action(), "Deny");
}

template <class Configuration>
void prepare_webhooks(Editor& e, Configuration object, Configuration previous) {
  set_generation(e, object.metadata(), previous.metadata(), !same(object.webhooks(), previous.webhooks()));
}

constexpr KindRules kKinds[] = {
    kKindRules<ValidatingWebhookConfiguration, check_validating_webhooks, kNoTraits, prepare_webhooks>,
    kKindRules<MutatingWebhookConfiguration, check_mutating_webhooks, kNoTraits, prepare_webhooks>,
    kKindRules<ValidatingAdmissionPolicy, check_validating_policy, kStatusSubresource | kGenerationOfSpec>,
    kKindRules<ValidatingAdmissionPolicyBinding, check_validating_binding, kGenerationOfSpec>,
    kKindRules<MutatingAdmissionPolicy, check_mutating_policy, kGenerationOfSpec>,
    kKindRules<MutatingAdmissionPolicyBinding, check_mutating_binding, kGenerationOfSpec>,
};

constexpr Defaulter kDefaulters[] = {
    kDefaulter<ValidatingWebhook, default_webhook>,
    kDefaulter<MutatingWebhook, default_mutating_webhook>,
    kDefaulter<RuleWithOperations, default_scope>,
    kDefaulter<NamedRuleWithOperations, default_scope>,
    kDefaulter<ServiceReference, default_service>,
    kDefaulter<MatchResources, default_matching>,
    kDefaulter<ValidatingAdmissionPolicySpec, default_failure_policy>,
    kDefaulter<MutatingAdmissionPolicySpec, default_failure_policy>,
};

template <class Version, class Hub>
constexpr Conversion kSameShape{.type = Version::kType, .hub = Hub::kType, .defaults_of_hub = true};

constexpr Conversion kConversions[] = {
    kSameShape<v1beta1::ValidatingAdmissionPolicy, ValidatingAdmissionPolicy>,
    kSameShape<v1beta1::ValidatingAdmissionPolicyBinding, ValidatingAdmissionPolicyBinding>,
    kSameShape<v1beta1::MutatingAdmissionPolicy, MutatingAdmissionPolicy>,
    kSameShape<v1beta1::MutatingAdmissionPolicyBinding, MutatingAdmissionPolicyBinding>,
    kSameShape<v1alpha1::MutatingAdmissionPolicy, MutatingAdmissionPolicy>,
    {.type = v1alpha1::MutatingAdmissionPolicyBinding::kType,
     .hub = MutatingAdmissionPolicyBinding::kType,
     .to_hub = default_alpha_binding,
     .defaults_of_hub = true},
};

}  // namespace

void check_admission_metadata(Checker& c, meta::v1::ObjectMeta metadata, bool is_update) {
  check_metadata(c, metadata, Scope::Cluster);
  if (c.before(Change::StaticAdmissionNames) || !metadata.name().value().ends_with(".static.k8s.io")) return;
  const bool is_refused = !is_update && c.enabled(Gate::ManifestBasedAdmissionControlConfig);
  c.report(metadata.name(), is_refused ? Reason::Invalid : Reason::Warning, "admission-static-name"_rule,
           "names that end in .static.k8s.io are for what the server loads from files; choose another");
}

}  // namespace admissionregistration

extern constexpr Group kAdmissionRegistrationGroup{.kinds = admissionregistration::kKinds,
                                                   .defaulters = admissionregistration::kDefaulters,
                                                   .conversions = admissionregistration::kConversions};

}  // namespace kubelith
