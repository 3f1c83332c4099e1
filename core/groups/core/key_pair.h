#pragma once

#include <string_view>

namespace kubelith {

// Why a PEM certificate and a PEM private key do not make a pair, or "" if they seem to. It quotes neither.
// This does no arithmetic, so it cannot match a key that does not carry its public half, such as one for Ed25519.
std::string_view key_pair_problem(std::string_view certificate_pem, std::string_view key_pem);

}  // namespace kubelith
