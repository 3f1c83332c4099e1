// What a cluster's API server is told by its flags, and no object shows.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kubelith::admission {

struct Request;

enum class SecurityLevel : uint8_t { Privileged, Baseline, Restricted };

// Nothing unless `name` is "privileged", "baseline" or "restricted".
std::optional<SecurityLevel> security_level_named(std::string_view name);
std::string_view name_of(SecurityLevel level);

struct PortRange {
  int64_t first = 30000;
  int64_t last = 32767;
};

// "30000-32767". Nothing if it is not such a range.
std::optional<PortRange> parse_port_range(std::string_view text);

struct Settings {
  // Enforced in a namespace that has no label for it.
  SecurityLevel pod_security = SecurityLevel::Privileged;
  PortRange node_ports;
  // CIDRs, the primary family's first. With none, the store's ServiceCIDRs say, and else no range is checked.
  std::vector<std::string> service_ranges;
  // Whether controllers run: they give each namespace its `default` ServiceAccount, and each quota its status.
  bool has_controllers = true;
  // Off for a caller that hands out node ports and addresses itself.
  bool checks_allocations = true;
  std::vector<std::string> disabled_plugins;  // by the server's names for them
  // For a server that does call webhooks. Without these, the chain says which would be called.
  std::function<void(Request&)> call_mutating_webhooks;
  std::function<void(Request&)> call_validating_webhooks;
};

}  // namespace kubelith::admission
