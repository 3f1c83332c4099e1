#include "core/decide/node_room.h"

#include <algorithm>
#include <limits>

#include "core/base/text.h"
#include "core/groups/common/resources.h"
#include "core/groups/pod/usage.h"

namespace kubelith {
namespace {

using namespace core::v1;

constexpr int64_t kMostOfAnything = std::numeric_limits<int64_t>::max();

int64_t scheduled_amount(std::string_view resource, const Quantity& quantity) {
  return resource == "cpu" ? quantity.milli_value() : quantity.value();
}

std::string spelt_amount(std::string_view resource, int64_t amount) {
  if (resource == "cpu") return Quantity::from_milli(amount).to_string();
  const bool is_in_bytes = resource == "memory" || resource == "ephemeral-storage" || is_huge_pages(resource);
  return is_in_bytes ? Quantity::from_int(amount, Quantity::Format::kBinary).to_string() : concat(amount);
}

}  // namespace

std::string Footprint::HostPort::spelt() const {
  return concat(number, '/', protocol, address.empty() ? "" : " on ", address);
}

Footprint::Footprint(const FeatureGates& gates, PodSpec spec, PodStatus status) {
  requests.push_back({"pods", 1});
  for (const auto& [resource, quantity] : requests_of_pod(gates, spec, status)) {
    if (quantity.sign() > 0) requests.push_back({resource, scheduled_amount(resource, quantity)});
  }
  const auto add_ports = [&](Container container) {
    for (const ContainerPort port : container.ports()) {
      const bool is_on_host = !port.host_port().is_set() && spec.host_network().value();
      const int64_t number = (is_on_host ? port.container_port() : port.host_port()).value();
      if (number <= 0) continue;
      host_ports.push_back({number, port.protocol(), port.host_ip() == "0.0.0.0" ? "" : port.host_ip().value()});
    }
  };
  for (const Container container : spec.init_containers()) {
    if (container.restart_policy() == "Always") add_ports(container);
  }
  for (const Container container : spec.containers()) add_ports(container);
}

NodeRoom::NodeRoom(Node node) : node_(node) {
  // Every real node says how many pods it takes. One that is written by hand and does not is not full for that.
  stocks_["pods"].allocatable = kMostOfAnything;
  for (const auto [resource, amount] : node.status().allocatable())
    stocks_[resource].allocatable = scheduled_amount(resource, quantity_of(amount));
}

bool NodeRoom::offers(std::string_view resource) const { return stock_of(resource, {}).allocatable > 0; }

void NodeRoom::add(const Occupant& occupant) {
  for (const Footprint::Request& request : occupant.footprint.requests) {
    int64_t& requested = stocks_[request.resource].requested;
    requested += std::min(request.amount, kMostOfAnything - requested);
  }
  for (const Footprint::HostPort& port : occupant.footprint.host_ports)
    held_ports_.emplace(port.number, HeldPort{&port, &occupant});
}

NodeRoom::Stock NodeRoom::stock_of(std::string_view resource, Leaving leaving) const {
  const auto found = stocks_.find(resource);
  if (found == stocks_.end()) return {};
  Stock stock = found->second;
  for (const Occupant* occupant : leaving) {
    for (const Footprint::Request& request : occupant->footprint.requests) {
      if (request.resource == resource) stock.requested -= std::min(request.amount, stock.requested);
    }
  }
  return stock;
}

bool NodeRoom::has_room_for(const Footprint::Request& request, Leaving leaving) const {
  const Stock stock = stock_of(request.resource, leaving);
  return stock.requested <= stock.allocatable && request.amount <= stock.allocatable - stock.requested;
}

std::string NodeRoom::describe_shortage(const Footprint::Request& request, Leaving leaving) const {
  const Stock stock = stock_of(request.resource, leaving);
  if (request.resource == "pods")
    return concat("the node takes ", stock.allocatable, " pods, and has ", stock.requested);
  const auto spelt = [&](int64_t amount) { return spelt_amount(request.resource, amount); };
  const std::string wanted = concat("the pod requests ", spelt(request.amount), " of ", request.resource);
  if (stock.allocatable <= 0) return wanted + ", and the node has none";
  return concat(wanted, ", and ", spelt(std::max<int64_t>(stock.allocatable - stock.requested, 0)), " of the node's ",
                spelt(stock.allocatable), " is free");
}

const Occupant* NodeRoom::holder_of(const Footprint::HostPort& port, Leaving leaving) const {
  for (auto [held, end] = held_ports_.equal_range(port.number); held != end; ++held) {
    const auto [other, holder] = held->second;
    const bool share_address = port.address.empty() || other->address.empty() || port.address == other->address;
    const bool is_leaving = std::find(leaving.begin(), leaving.end(), holder) != leaving.end();
    if (share_address && port.protocol == other->protocol && !is_leaving) return holder;
  }
  return nullptr;
}

}  // namespace kubelith
