// Which of a node's taints a pod puts up with.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/gen/core_v1.h"
#include "core/schema/feature_gates.h"

namespace kubelith {

struct TaintText {
  std::string_view key;
  std::string_view value;
  std::string_view effect;

  static TaintText of(core::v1::Taint taint) { return {taint.key(), taint.value(), taint.effect()}; }
  // "key=value:effect"
  std::string spelt() const;
};

// What `spec.unschedulable` acts as.
inline constexpr TaintText kCordon{"node.kubernetes.io/unschedulable", "", "NoSchedule"};

class Tolerations {
 public:
  struct Eviction {
    TaintText taint;
    int64_t after_seconds;
  };

  // A DaemonSet's pods also have those that its controller adds.
  Tolerations(const FeatureGates& gates, core::v1::PodSpec spec, bool is_of_daemon_set);

  bool tolerate(const TaintText& taint) const { return first_for(taint) != nullptr; }
  // For a taint that is not tolerated.
  std::string describe_miss(const TaintText& taint) const;
  // Nothing if the pod, were it running on the node, could stay.
  std::optional<Eviction> eviction_from(core::v1::Node node) const;

 private:
  struct Text {
    std::string_view key;
    std::string_view operation;
    std::string_view value;
    std::string_view effect;
    std::optional<int64_t> seconds;
  };

  bool matches_value(const Text& toleration, std::string_view value) const;
  // The first that matches, whose tolerationSeconds is the one that counts.
  const Text* first_for(const TaintText& taint) const;

  bool can_compare_;
  std::vector<Text> tolerations_;
};

}  // namespace kubelith
