// How many pods a workload makes and removes when it is created or changed, and what that takes of a quota.
#pragma once

#include "core/base/quantity.h"
#include "core/gen/core_v1.h"
#include "core/store/store.h"

namespace kubelith::admission {

struct Rollout {
  int64_t made = 0;     // pods of the new template
  int64_t removed = 0;  // pods of the previous one
  // How many old pods may go before the first new one is there. Each new one then lets another go.
  int64_t removed_ahead = INT32_MAX;
  bool is_passing = false;  // its pods come and go, as those of a CronJob do

  // What the quota's use changes by in the end, if a new pod takes `each_new` and an old one `each_old`.
  Quantity lasting(const Quantity& each_new, const Quantity& each_old) const;
  // The least room with which the rollout gets to its end. With less than its full surge it is only slower.
  Quantity peak(const Quantity& each_new, const Quantity& each_old) const;
};

// `previous` is unset on a create. Unless `is_live`, it is a manifest, whose status tells nothing.
// `pod` is one that the workload would make.
Rollout rollout_of(const store::Store& store, View workload, View previous, bool is_live, core::v1::PodSpec pod);

// How many of the claims that a StatefulSet needs from one template the cluster does not have yet.
// `last_name` is that of the last pod's claim.
int64_t missing_claims(const store::Store& store, View stateful_set, View previous, std::string_view last_name);

}  // namespace kubelith::admission
