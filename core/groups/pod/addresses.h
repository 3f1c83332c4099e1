// IP addresses in the fields that are older than Kubernetes' strict rules for them.
#pragma once

#include "core/rules/checker.h"

namespace kubelith {

// Invalid, even if unset. Leading zeros and IPv4-mapped addresses pass unless StrictIPCIDRValidation is on.
bool check_legacy_ip(Checker& c, String address);
// Warns of an address that is not written the standard way.
void warn_of_ip(Checker& c, String address);

}  // namespace kubelith
