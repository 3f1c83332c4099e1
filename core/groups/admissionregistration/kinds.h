// The rules of each kind. Every version is converted to v1 first.
#pragma once

#include "core/gen/admissionregistration_v1.h"
#include "core/rules/checker.h"

namespace kubelith::admissionregistration {

void check_validating_webhooks(Checker& c, v1::ValidatingWebhookConfiguration object,
                               v1::ValidatingWebhookConfiguration previous);
void check_mutating_webhooks(Checker& c, v1::MutatingWebhookConfiguration object,
                             v1::MutatingWebhookConfiguration previous);
void check_validating_policy(Checker& c, v1::ValidatingAdmissionPolicy object, v1::ValidatingAdmissionPolicy previous);
void check_mutating_policy(Checker& c, v1::MutatingAdmissionPolicy object, v1::MutatingAdmissionPolicy previous);
void check_validating_binding(Checker& c, v1::ValidatingAdmissionPolicyBinding object,
                              v1::ValidatingAdmissionPolicyBinding previous);
void check_mutating_binding(Checker& c, v1::MutatingAdmissionPolicyBinding object,
                            v1::MutatingAdmissionPolicyBinding previous);

// What all six kinds ask of their metadata.
void check_admission_metadata(Checker& c, meta::v1::ObjectMeta metadata, bool is_update);

}  // namespace kubelith::admissionregistration
