// Answers to the address checks of pkg/util/validation in k8s.io/apimachinery.
#include "core/groups/pod/addresses.h"

#include "core/base/ip.h"
#include "core/gen/gates.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

// Programs disagree on what leading zeros and IPv4-mapped addresses mean.
bool is_ambiguous(std::string_view text) {
  const auto strict = IpAddress::parse(text);
  return !strict || strict->is_v4_mapped();
}

std::string ambiguity(std::string_view text, const IpAddress& address) {
  return concat(quote(text), " is read differently by different programs: write it as ",
                address.unmapped().to_string());
}

}  // namespace

bool check_legacy_ip(Checker& c, String address) {
  const auto parsed = IpAddress::parse_sloppy(address);
  if (!parsed) {
    c.invalid(address, "ip-address"_rule, concat(quote(address), " is not an IP address, such as 10.0.0.1 or fd00::1"));
    return false;
  }
  if (c.enabled(Gate::StrictIPCIDRValidation) && is_ambiguous(address)) {
    c.invalid(address, "ip-ambiguous"_rule, ambiguity(address, *parsed));
    return false;
  }
  return true;
}

void warn_of_ip(Checker& c, String address) {
  const auto parsed = IpAddress::parse_sloppy(address);
  if (!parsed || c.before(Change::AmbiguousAddressWarnings)) return;
  if (is_ambiguous(address)) {
    c.warn(address, "ip-ambiguous"_rule, ambiguity(address, *parsed));
  } else if (parsed->is_v6() && parsed->to_string() != address.value()) {
    c.warn(address, "ip-not-canonical"_rule, concat("write ", quote(address), " as ", parsed->to_string()));
  }
}

}  // namespace kubelith
