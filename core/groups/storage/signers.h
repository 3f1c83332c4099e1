// The names of certificate signers and of their trust bundles.
#pragma once

#include <string_view>

#include "core/rules/checker.h"

namespace kubelith {

// Required, Invalid or TooLong: "example.com/signer".
void check_signer_name(Checker& c, String name);
bool is_kubernetes_signer(std::string_view name);
// A DNS name, perhaps after a signer's name written with ':' for '/'.
bool is_trust_bundle_name(std::string_view name);

}  // namespace kubelith
