// Writes to a storage migration's status.
#include "core/groups/status.h"

#include "core/gen/storagemigration_v1.h"
#include "core/gen/storagemigration_v1alpha1.h"

namespace kubelith::subresources {
namespace {

using storagemigration::v1::StorageVersionMigration;
using AlphaMigration = storagemigration::v1alpha1::StorageVersionMigration;

template <class Migration>
void check_progress(Checker& c, Migration migration, Migration previous) {
  const String version = migration.status().resource_version();
  if (!version.empty() && parse_int64(version).value_or(-1) < 0)
    c.invalid(version, "migration-progress"_rule,
              concat(quote(version), " is not a resource version, which is a number"));
  if (!previous.status().resource_version().empty()) c.immutable(version, previous.status().resource_version());

  const auto conditions = migration.status().conditions();
  size_t states = 0;
  for (const std::string_view state : {"Running", "Succeeded", "Failed"}) {
    const bool holds = has_condition(conditions, state);
    states += holds ? 1 : 0;
    if (!holds && state != "Running" && has_condition(previous.status().conditions(), state))
      c.invalid(conditions, "migration-progress"_rule, concat("once true, ", state, " stays true"));
  }
  if (states > 1)
    c.invalid(conditions, "migration-progress"_rule, "only one of Running, Succeeded and Failed can be true");
}

void check_migration_status(Checker& c, StorageVersionMigration migration, StorageVersionMigration previous) {
  check_conditions(c, migration.status().conditions());
  check_progress(c, migration, previous);
}

void check_alpha_migration_status(Checker& c, AlphaMigration migration, AlphaMigration previous) {
  StringSet types(c.arena());
  for (const auto condition : migration.status().conditions()) {
    check_listed_once(c, types, condition.type(), condition.type());
    check_condition_status(c, condition.status());
    c.required(condition.reason());
  }
  check_progress(c, migration, previous);
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<StorageVersionMigration, check_migration_status, keep_spec_and_metadata<StorageVersionMigration>>,
    kStatusRules<AlphaMigration, check_alpha_migration_status, keep_spec_and_metadata<AlphaMigration>>,
};

}  // namespace

extern constexpr std::span<const SubresourceRules> kStorageMigration = kRules;

}  // namespace kubelith::subresources
