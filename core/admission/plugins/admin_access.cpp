// Only a namespace that is labelled for it may claim devices with admin access.
#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/gen/resource_v1.h"
#include "core/schema/changes.h"

namespace kubelith::admission {
namespace {

// 1.33 had the label under another domain.
constexpr Release kAdminLabelRenamed = 34;

}  // namespace

void check_admin_access(Request& request) {
  const auto claim = created<resource::v1::ResourceClaim>(request);
  const auto spec = claim.is_set() ? claim.spec() : created<resource::v1::ResourceClaimTemplate>(request).spec().spec();
  const auto requests = spec.devices().requests();
  size_t first = 0;
  while (first < requests.size() && !requests[first].exactly().admin_access().value()) ++first;
  if (first == requests.size() || request.checker().before(Change::AdminAccessByNamespace)) return;

  const std::string_view label = request.editor.release() < kAdminLabelRenamed ? "resource.k8s.io/admin-access"
                                                                               : "resource.kubernetes.io/admin-access";
  const auto space = stored<core::v1::Namespace>(request, kNamespaceKind, {}, request.space);
  if (!space.is_set() || space.metadata().labels()[label] == "true") return;
  const std::string field = concat("spec.devices.requests[", first, "].adminAccess");
  request.refuse(Path(requests[first].exactly().admin_access()).as(field), "admin-access-not-allowed"_rule,
                 concat("this needs the label ", label, "=true on the namespace ", quote(request.space)), 422);
}

}  // namespace kubelith::admission
