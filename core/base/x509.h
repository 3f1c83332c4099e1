// The outline of certificates, signing requests and public keys in DER. No signature is verified.
#pragma once

#include <optional>
#include <string_view>

#include "core/base/der.h"

namespace kubelith {

// These borrow the bytes that they were read from.
struct PublicKeyInfo {
  std::string_view algorithm;  // an object id, as DER writes it
  std::string_view bits;
};

struct Certificate {
  PublicKeyInfo key;
  bool is_authority;
};

std::optional<PublicKeyInfo> parse_public_key(std::string_view der);
std::optional<Certificate> parse_certificate(std::string_view der);
// PKCS #10.
bool is_signing_request(std::string_view der);

// A block of the type CERTIFICATE, with no headers, that holds one.
bool is_certificate(const PemBlock& block);

}  // namespace kubelith
