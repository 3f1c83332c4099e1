// StorageVersion.
// Answers to pkg/apis/apiserverinternal/validation and pkg/registry/apiserverinternal.
#include "core/gen/apiserverinternal_v1alpha1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

using apiserverinternal::v1alpha1::StorageVersion;

bool is_storage_version_name(std::string_view name) {
  const size_t dot = name.rfind('.');
  return dot != std::string_view::npos && is_dns1123_subdomain(name.substr(0, dot)) &&
         is_dns1035_label(name.substr(dot + 1));
}
constexpr Format kStorageVersionName{is_storage_version_name, "storage-version-name"_rule,
                                     "a group and a resource, such as apps.deployments"};

void check_storage_version(Checker& c, StorageVersion version, StorageVersion previous) {
  if (!previous.is_set()) check_metadata_and_finalizers(c, version.metadata(), Scope::Cluster, kStorageVersionName);
}

constexpr KindRules kKinds[] = {
    kKindRules<StorageVersion, check_storage_version, kStatusSubresource>,
};

}  // namespace

extern constexpr Group kApiServerInternalGroup{.kinds = kKinds};

}  // namespace kubelith
