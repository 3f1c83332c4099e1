// Writes to a CRD's status.
#include "core/groups/status.h"

#include "core/gen/apiextensions_v1.h"
#include "core/groups/apiextensions/schemas.h"

namespace kubelith::subresources {
namespace {

using apiextensions::v1::CustomResourceDefinition;

void check_definition_status(Checker& c, CustomResourceDefinition crd, CustomResourceDefinition /*previous*/) {
  apiextensions::check_names(c, crd.status().accepted_names());
}

constexpr SubresourceRules kRules[] = {kStatusRules<CustomResourceDefinition, check_definition_status>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kApiExtensions = kRules;

}  // namespace kubelith::subresources
