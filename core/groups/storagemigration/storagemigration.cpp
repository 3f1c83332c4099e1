// StorageVersionMigration.
// Answers to pkg/apis/storagemigration/validation and pkg/registry/storagemigration.
#include "core/gen/storagemigration_v1.h"
#include "core/gen/storagemigration_v1alpha1.h"
#include "core/gen/storagemigration_v1beta1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

using namespace storagemigration;

void check_migration(Checker& c, v1::StorageVersionMigration migration, v1::StorageVersionMigration previous) {
  check_metadata_and_finalizers(c, migration.metadata(), Scope::Cluster);
  const auto resource = migration.spec().resource();
  if (c.required(resource.resource())) c.format(resource.resource(), kDns1035Label);
  c.format(resource.group(), kDnsSubdomain);
  if (previous.is_set()) c.immutable(migration.spec(), previous.spec());
}

void check_alpha_migration(Checker& c, v1alpha1::StorageVersionMigration migration,
                           v1alpha1::StorageVersionMigration previous) {
  check_metadata_and_finalizers(c, migration.metadata(), Scope::Cluster);
  const auto resource = migration.spec().resource();
  const auto before = previous.spec().resource();
  c.required(resource.resource());
  c.required(resource.version());
  if (!previous.is_set()) return;
  // The server's paths hold only the last name.
  const Rename bare(c, resource, Path(resource).up(2));
  c.immutable(resource.group(), before.group());
  c.immutable(resource.resource(), before.resource());
  c.immutable(resource.version(), before.version());
}

constexpr KindRules kKinds[] = {
    kKindRules<v1::StorageVersionMigration, check_migration, kStatusSubresource>,
    kKindRules<v1alpha1::StorageVersionMigration, check_alpha_migration, kStatusSubresource>,
};
constexpr Conversion kConversions[] = {
    {v1beta1::StorageVersionMigration::kType, v1::StorageVersionMigration::kType},
};

}  // namespace

extern constexpr Group kStorageMigrationGroup{.kinds = kKinds, .conversions = kConversions};

}  // namespace kubelith
