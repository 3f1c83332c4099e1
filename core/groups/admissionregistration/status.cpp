// Writes to an admission policy's status.
#include "core/groups/status.h"

#include "core/gen/admissionregistration_v1.h"

namespace kubelith::subresources {
namespace {

using admissionregistration::v1::ValidatingAdmissionPolicy;

void check_policy_status(Checker& c, ValidatingAdmissionPolicy policy, ValidatingAdmissionPolicy /*previous*/) {
  check_conditions(c, policy.status().conditions());
  for (const auto warning : policy.status().type_checking().expression_warnings()) {
    c.required(warning.warning());
    if (trim_space(warning.field_ref()).empty())
      c.missing(warning.field_ref(), "required"_rule, "name the expression, as in spec.validations[0].expression");
  }
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<ValidatingAdmissionPolicy, check_policy_status, keep_spec_and_metadata<ValidatingAdmissionPolicy>>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kAdmissionRegistration = kRules;

}  // namespace kubelith::subresources
