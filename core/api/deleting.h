// Deletion: preconditions, finalizers and grace periods.
#pragma once

#include <optional>
#include <string>

#include "core/api/call.h"

namespace kubelith::api {

inline constexpr std::string_view kOrphanFinalizer = "orphan";
inline constexpr std::string_view kForegroundFinalizer = "foregroundDeletion";
inline constexpr std::string_view kDefinitionFinalizer = "customresourcecleanup.apiextensions.k8s.io";

struct DeleteOptions {
  // From a DeleteOptions object. Throws a Refusal.
  static DeleteOptions of(Value options);

  std::optional<int64_t> grace_seconds;
  std::optional<std::string> uid;
  std::optional<std::string> version;
  std::string propagation;  // "Orphan", "Foreground", "Background", or empty
  bool forbids_orphans_the_old_way = false;
  bool is_dry_run = false;
};

struct Deletion {
  StoredPtr object;  // in its last state
  bool is_gone;
};

// Under the storage's lock for writing, with no admission. Throws a Refusal if a precondition fails.
Deletion delete_stored(Cluster& cluster, Agenda& agenda, const StoredPtr& object, const DeleteOptions& options,
                       bool orphans_by_default = false);

// The call's object, after admission. It takes the lock itself.
Deletion admit_and_delete(Call& call, const Key& key, const DeleteOptions& options, const Json& options_as_sent);

void remove_finalizer(Cluster& cluster, Agenda& agenda, const StoredPtr& object, std::string_view path,
                      std::string_view finalizer);

}  // namespace kubelith::api
