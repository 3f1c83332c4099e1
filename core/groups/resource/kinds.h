#pragma once

#include "core/gen/resource_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith::resource {

void prepare_claim(Editor& e, v1::ResourceClaim claim, v1::ResourceClaim previous);
void prepare_claim_template(Editor& e, v1::ResourceClaimTemplate claim_template, v1::ResourceClaimTemplate previous);
void check_claim(Checker& c, v1::ResourceClaim claim, v1::ResourceClaim previous);
void check_claim_template(Checker& c, v1::ResourceClaimTemplate claim_template, v1::ResourceClaimTemplate previous);
void check_slice(Checker& c, v1::ResourceSlice slice, v1::ResourceSlice previous);
// Of a device that allows multiple allocations.
void check_request_policy(Checker& c, v1::DeviceCapacity capacity);

}  // namespace kubelith::resource
