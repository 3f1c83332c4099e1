// Address ranges, and the addresses that traffic can be sent to.
#pragma once

#include <string_view>

#include "core/base/ip.h"
#include "core/rules/checker.h"

namespace kubelith {

// The older fields take leading zeros, mapped addresses and host bits, unless StrictIPCIDRValidation is on.
bool check_legacy_cidr(Checker& c, const Path& at, std::string_view text);
inline bool check_legacy_cidr(Checker& c, String field) { return check_legacy_cidr(c, field, field); }
// Of a range that such a field takes, but that is not canonical.
void warn_of_cidr(Checker& c, String field);

// The newer fields take only these.
bool is_canonical_cidr(std::string_view text);
bool is_canonical_ip(std::string_view text);
inline constexpr Format kCanonicalIp{is_canonical_ip, "ip-canonical"_rule,
                                     "an IP address in its canonical form, such as 10.0.0.1 or 2001:db8::1"};

// "IPv4" or "IPv6", as the older fields read `text`; empty if it is no address.
std::string_view family_name(std::string_view text);

// Reports an address that means nothing beyond one machine or link. Passes over one that is not well-formed.
void check_reachable(Checker& c, String address);

inline bool check_protocol(Checker& c, String protocol) { return c.one_of(protocol, {"SCTP", "TCP", "UDP"}); }

}  // namespace kubelith
