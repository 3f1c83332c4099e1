#include "core/groups/groups.h"

// Each folder of core/groups/ defines one `extern constexpr Group`, and has a line here.
#define KUBELITH_GROUPS(GROUP)       \
  GROUP(kCertificatesGroup)          \
  GROUP(kApiRegistrationGroup)       \
  GROUP(kApiServerInternalGroup)     \
  GROUP(kCoordinationGroup)          \
  GROUP(kLifecycleGroup)             \
  GROUP(kNodeGroup)                  \
  GROUP(kStorageMigrationGroup)      \
  GROUP(kFlowControlGroup)           \
  GROUP(kSchedulingGroup)            \
  GROUP(kRbacGroup)                  \
  GROUP(kReviewsGroup)               \
  GROUP(kApiExtensionsGroup)         \
  GROUP(kPodGroup)                   \
  GROUP(kCoreGroup)                  \
  GROUP(kStorageGroup)               \
  GROUP(kAppsGroup)                  \
  GROUP(kAutoscalingGroup)           \
  GROUP(kBatchGroup)                 \
  GROUP(kNetworkingGroup)            \
  GROUP(kPolicyGroup)                \
  GROUP(kAdmissionRegistrationGroup) \
  GROUP(kResourceGroup)              \
  GROUP(kStatusGroup)                \
  /* end of list */

namespace kubelith {

#define KUBELITH_DECLARE(name) extern const Group name;
KUBELITH_GROUPS(KUBELITH_DECLARE)

std::span<const Group* const> all_groups() {
#define KUBELITH_ADDRESS(name) &(name),
  static constexpr const Group* kGroups[] = {KUBELITH_GROUPS(KUBELITH_ADDRESS) nullptr};
  return {kGroups, std::size(kGroups) - 1};
}

}  // namespace kubelith
