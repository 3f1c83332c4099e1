// Writes to an autoscaler's status.
#include "core/groups/status.h"

#include "core/gen/autoscaling_v2.h"

namespace kubelith::subresources {
namespace {

using autoscaling::v2::HorizontalPodAutoscaler;

void check_autoscaler_status(Checker& c, HorizontalPodAutoscaler autoscaler, HorizontalPodAutoscaler /*previous*/) {
  check_finalizer_names(c, autoscaler.metadata());
  c.non_negative(autoscaler.status().current_replicas());
  c.non_negative(autoscaler.status().desired_replicas());
}

constexpr SubresourceRules kRules[] = {kStatusRules<HorizontalPodAutoscaler, check_autoscaler_status>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kAutoscaling = kRules;

}  // namespace kubelith::subresources
