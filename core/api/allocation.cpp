#include "core/api/allocation.h"

#include <algorithm>
#include <set>

#include "core/api/chance.h"
#include "core/api/cluster.h"
#include "core/base/ip.h"

namespace kubelith::api {
namespace {

std::vector<std::string> holdings_of(const Tree& service) {
  std::vector<std::string> held;
  for (const std::string_view address : texts_at(service.root(), "spec.clusterIPs")) {
    if (address != "None") held.emplace_back(address);
  }
  const auto add_port = [&](Value port) {
    if (port.as_int() != 0) held.push_back(std::to_string(port.as_int()));
  };
  for (const Value port : service["spec.ports"].items()) add_port(port.get("nodePort"));
  add_port(service[kHealthCheckPort]);
  return held;
}

// Of a vast range, only the start is used.
uint64_t size_of(const Cidr& range) {
  return uint64_t{1} << std::min(range.address.bit_count() - range.prefix_length, 32);
}

std::string address_in(const Cidr& range, uint64_t offset) {
  std::array<uint8_t, 16> bytes = range.masked().address.bytes();
  const size_t size = range.address.bit_count() / 8;
  for (size_t i = size; offset != 0; offset >>= 8) bytes[--i] |= offset & 0xff;
  if (range.address.is_v4()) return concat(+bytes[0], '.', +bytes[1], '.', +bytes[2], '.', +bytes[3]);
  std::string text;
  for (size_t i = 0; i < size; ++i) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    text += concat(i > 0 && i % 2 == 0 ? ":" : "", kDigits[bytes[i] >> 4], kDigits[bytes[i] & 15]);
  }
  return IpAddress::parse(text).value_or(IpAddress()).to_string();
}

// A free number from `first` to `last`. As on the server the low ones go last, so that a Service can name one of those
// with little risk that another has got it by chance.
template <class IsFree>
std::optional<uint64_t> pick_free(uint64_t first, uint64_t last, uint64_t reserved, const IsFree& is_free) {
  if (first > last) return std::nullopt;
  const uint64_t split = std::min(first + reserved, last + 1);
  for (const auto& [from, count] : {std::pair(split, last + 1 - split), std::pair(first, split - first)}) {
    const uint64_t start = count > 0 ? random_below(count) : 0;
    for (uint64_t i = 0; i < count; ++i) {
      if (is_free(from + (start + i) % count)) return from + (start + i) % count;
    }
  }
  return std::nullopt;
}

}  // namespace

class Allocator::Filling {
 public:
  Filling(const Allocator& allocator, const Cluster& cluster, Tree& service, const Stored* previous, bool is_dry_run)
      : allocator_(allocator),
        cluster_(cluster),
        service_(service),
        is_new_(previous == nullptr),
        is_dry_run_(is_dry_run) {
    if (previous == nullptr) return;
    const Tree before = previous->tree();
    for (std::string& held : holdings_of(before)) kept_.insert(std::move(held));
    settled_addresses_ = before["spec.clusterIPs"].items().size();
  }

  void addresses() {
    const std::vector<std::string_view> families = texts_at(service_.root(), "spec.ipFamilies");
    const std::vector<std::string_view> given = texts_at(service_.root(), "spec.clusterIPs");
    const bool is_headless = !given.empty() && given[0] == "None";
    if (is_headless && service_["spec.selector"].entries().empty()) return;
    std::vector<std::string> addresses(given.begin(), given.end());
    for (size_t i = 0; i < families.size(); ++i) {
      // A change of address is for validation to refuse.
      if (i < given.size() && (i < settled_addresses_ || kept_.contains(addresses[i]))) continue;
      const std::vector<Cidr> ranges = ranges_of(families[i]);
      if (ranges.empty()) {
        const bool needs_both = i > 0 && service_["spec.ipFamilyPolicy"].as_string() == "RequireDualStack";
        refuse(needs_both ? "spec.ipFamilyPolicy" : concat("spec.ipFamilies[", i, ']'),
               concat("this cluster has no ", families[i], " range for Services"));
      }
      if (is_headless) continue;
      i < given.size() ? check_address(addresses[i], ranges) : addresses.push_back(free_address(ranges));
    }
    if (addresses.empty()) return;
    service_.set("spec.clusterIP", addresses[0]);
    service_.set("spec.clusterIPs", Json::list_of(addresses));
  }

  void node_ports() {
    const std::string_view type = service_["spec.type"].as_string();
    if (type != "NodePort" && type != "LoadBalancer") return;
    const std::span<Value> ports = service_["spec.ports"].items();
    for (size_t i = 0; i < ports.size(); ++i)
      check_port(ports[i].get("nodePort").as_int(), concat("spec.ports[", i, "].nodePort"));
    check_port(service_[kHealthCheckPort].as_int(), kHealthCheckPort);

    // In a new Service, ports of one number share a node port.
    std::map<int64_t, int64_t> by_number;
    const bool allocates = type == "NodePort" || service_["spec.allocateLoadBalancerNodePorts"].as_bool();
    for (Value& port : ports) {
      if (!allocates || port.get("nodePort").as_int() != 0) continue;
      int64_t& shared = by_number[port.get("port").as_int()];
      if (shared == 0 || !is_new_) shared = free_port();
      service_.set_in(port, "nodePort", shared);
    }
    const bool has_health_check =
        type == "LoadBalancer" && service_["spec.externalTrafficPolicy"].as_string() == "Local";
    if (has_health_check && service_[kHealthCheckPort].as_int() == 0) service_.set(kHealthCheckPort, free_port());
  }

 private:
  [[noreturn]] void refuse(std::string_view field, std::string_view why) const {
    if (field == kHealthCheckPort) throw internal_error(concat(field, ": ", why));
    throw invalid({"", "Service", std::string(service_["metadata.name"].as_string())},
                  {cause(Reason::Invalid, field, why)});
  }

  bool is_free(const std::string& holding) const {
    return !allocator_.taken_.contains(holding) && !chosen_.contains(holding);
  }

  std::vector<Cidr> ranges_of(std::string_view family) const {
    std::vector<Cidr> ranges;
    for (const StoredPtr& object : cluster_.storage.all({"networking.k8s.io", "ServiceCIDR"})) {
      const Tree listed = object->tree();
      for (const std::string_view text : texts_at(listed.root(), "spec.cidrs")) {
        const std::optional<Cidr> range = Cidr::parse(text);
        if (range && !object->is_deleting && range->address.is_v4() == (family == "IPv4")) ranges.push_back(*range);
      }
    }
    return ranges;
  }

  void check_address(const std::string& text, const std::vector<Cidr>& ranges) const {
    const IpAddress address = IpAddress::parse_sloppy(text).value_or(IpAddress());
    const auto holds = [&](const Cidr& range) {
      const bool is_broadcast = address.is_v4() && text == address_in(range, size_of(range) - 1);
      return range.contains(address) && address != range.masked().address && !is_broadcast;
    };
    if (std::none_of(ranges.begin(), ranges.end(), holds))
      refuse("spec.clusterIPs", concat("failed to allocate IP ", text, ": take one in ", ranges[0].to_string()));
    if (!is_dry_run_ && !is_free(text))
      refuse("spec.clusterIPs", concat("failed to allocate IP ", text, ": provided IP is already allocated"));
  }

  std::string free_address(const std::vector<Cidr>& ranges) const {
    if (is_dry_run_) return address_in(ranges[0], 0);
    for (const Cidr& range : ranges) {
      const uint64_t size = size_of(range);
      const std::optional<uint64_t> offset =
          size < 4 ? std::nullopt : pick_free(1, size - 2, std::clamp<uint64_t>(size / 16, 16, 256), [&](uint64_t one) {
            return is_free(address_in(range, one));
          });
      if (offset) return address_in(range, *offset);
    }
    throw internal_error("no address is left for a Service: range is full");
  }

  void check_port(int64_t port, std::string_view field) {
    const std::string text = std::to_string(port);
    if (port == 0 || kept_.contains(text) || !chosen_.insert(text).second) return;
    const admission::PortRange range = cluster_.settings.admission.node_ports;
    highest_ = std::max(highest_, port);
    if (!is_dry_run_ && (port < range.first || port > range.last))
      refuse(field, concat("take a port from ", range.first, " to ", range.last));
    if (allocator_.taken_.contains(text)) refuse(field, concat(port, ": provided port is already allocated"));
  }

  int64_t free_port() {
    constexpr int64_t kBeforeMadeUpPorts = 32768;
    if (is_dry_run_) return highest_ = (highest_ != 0 ? highest_ : kBeforeMadeUpPorts) + 1;
    const admission::PortRange range = cluster_.settings.admission.node_ports;
    const uint64_t reserved = std::clamp<int64_t>((range.last - range.first + 1) / 32, 16, 128);
    const std::optional<uint64_t> port =
        pick_free(range.first, range.last, reserved, [&](uint64_t one) { return is_free(std::to_string(one)); });
    if (!port) throw internal_error("no node port is left: range is full");
    chosen_.insert(std::to_string(*port));
    return static_cast<int64_t>(*port);
  }

  const Allocator& allocator_;
  const Cluster& cluster_;
  Tree& service_;
  const bool is_new_;
  const bool is_dry_run_;
  size_t settled_addresses_ = 0;
  std::set<std::string> kept_;    // what the Service had
  std::set<std::string> chosen_;  // the ports that it gains
  int64_t highest_ = 0;           // of those
};

void Allocator::fill(const Cluster& cluster, Tree& service, const Stored* previous, bool is_dry_run) const {
  if (service["spec.type"].as_string() == "ExternalName") return;
  Filling filling(*this, cluster, service, previous, is_dry_run);
  filling.addresses();
  filling.node_ports();
}

void Allocator::note(const Change& change) {
  if (!change.after->key.is("", "Service")) return;
  if (change.before != nullptr) {
    for (const std::string& held : holdings_of(change.before->tree())) taken_.erase(held);
  }
  if (change.is_deletion) return;
  for (std::string& held : holdings_of(change.after->tree())) taken_.insert(std::move(held));
}

}  // namespace kubelith::api
