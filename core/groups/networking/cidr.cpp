// Answers to the address checks of pkg/util/validation in k8s.io/apimachinery.
#include "core/groups/networking/cidr.h"

#include "core/gen/gates.h"

namespace kubelith {
namespace {

constexpr int kMappedPrefixBits = 96;

std::string canonical_text(const Cidr& range) {
  const Cidr network = range.masked();
  if (!network.address.is_v4_mapped()) return network.to_string();
  return Cidr{network.address.unmapped(), network.prefix_length - kMappedPrefixBits}.to_string();
}

bool is_unambiguous(std::string_view text) {
  const auto range = Cidr::parse(text);
  return range && !range->address.is_v4_mapped() && !range->has_host_bits();
}

}  // namespace

bool check_legacy_cidr(Checker& c, const Path& at, std::string_view text) {
  const auto range = Cidr::parse_sloppy(text);
  if (!range) {
    c.invalid(at, "cidr"_rule, concat(quote(text), " is not an address range, such as 10.0.0.0/8 or 2001:db8::/64"));
    return false;
  }
  if (!c.enabled(Gate::StrictIPCIDRValidation) || is_unambiguous(text)) return true;
  c.invalid(
      at, "cidr-ambiguous"_rule,
      concat("programs read ", quote(text), " in different ways; for the whole range, write ", canonical_text(*range)));
  return false;
}

void warn_of_cidr(Checker& c, String field) {
  const auto range = Cidr::parse_sloppy(field);
  if (!range || is_canonical_cidr(field)) return;
  c.warn(field, "cidr-not-canonical"_rule,
         concat(quote(field), " is not canonical; for the whole range, write ", canonical_text(*range)));
}

bool is_canonical_cidr(std::string_view text) {
  const auto range = Cidr::parse(text);
  return range && is_unambiguous(text) && (range->address.is_v4() || range->to_string() == text);
}

bool is_canonical_ip(std::string_view text) {
  const auto address = IpAddress::parse(text);
  return address && (address->is_v4() || (!address->is_v4_mapped() && address->to_string() == text));
}

std::string_view family_name(std::string_view text) {
  const auto address = IpAddress::parse_sloppy(text);
  if (!address) return {};
  return address->unmapped().is_v4() ? "IPv4" : "IPv6";
}

void check_reachable(Checker& c, String address) {
  const auto ip = IpAddress::parse_sloppy(address);
  if (!ip) return;
  if (ip->is_unspecified() || ip->is_loopback() || ip->is_link_local_unicast() || ip->is_link_local_multicast()) {
    c.invalid(
        address, "ip-unreachable"_rule,
        concat(quote(address), " is an unspecified, loopback or link-local address; use one that nodes can reach"));
  }
}

}  // namespace kubelith
