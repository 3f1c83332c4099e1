// StorageVersionMigration.
#include "core/gen/storagemigration_v1.h"
#include "core/gen/storagemigration_v1alpha1.h"
#include "core/gen/storagemigration_v1beta1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

template <class Migration>
void check_migration(Checker& c, Migration migration, Migration previous) {
  check_metadata_and_finalizers(c, migration.metadata(), Scope::Cluster);
  const auto resource = migration.spec().resource();
  const auto before = previous.spec().resource();
  c.required(resource.resource());
  constexpr bool kHasVersion = requires { resource.version(); };
  if constexpr (kHasVersion) c.required(resource.version());
  if (!previous.is_set()) return;
  // The server's paths hold only the last name.
  const Rename bare(c, resource, Path(resource).up(2));
  c.immutable(resource.group(), before.group());
  c.immutable(resource.resource(), before.resource());
  if constexpr (kHasVersion) c.immutable(resource.version(), before.version());
}

template <class Migration>
constexpr KindRules kMigrationRules = kKindRules<Migration, check_migration<Migration>, kStatusSubresource>;

constexpr KindRules kKinds[] = {
    kMigrationRules<storagemigration::v1::StorageVersionMigration>,
    kMigrationRules<storagemigration::v1alpha1::StorageVersionMigration>,
};
constexpr Conversion kConversions[] = {
    {storagemigration::v1beta1::StorageVersionMigration::kType, storagemigration::v1::StorageVersionMigration::kType},
};

}  // namespace

extern constexpr Group kStorageMigrationGroup{.kinds = kKinds, .conversions = kConversions};

}  // namespace kubelith
