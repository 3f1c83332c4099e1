// Writes to an APIService's status.
#include "core/groups/status.h"

#include "core/gen/apiregistration_v1.h"

namespace kubelith::subresources {
namespace {

using apiregistration::v1::APIService;

void check_api_service_status(Checker& c, APIService api, APIService /*previous*/) {
  for (const auto condition : api.status().conditions()) check_condition_status(c, condition.status());
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<APIService, check_api_service_status, keep_spec_and_metadata<APIService>>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kApiRegistration = kRules;

}  // namespace kubelith::subresources
