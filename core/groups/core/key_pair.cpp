// Whether a TLS Secret's key belongs to its certificate.
// Answers to the warnings of pkg/registry/core/secret.
#include "core/groups/core/key_pair.h"

#include <algorithm>
#include <optional>

#include "core/base/x509.h"

namespace kubelith {
namespace {

// Object ids, as DER writes them.
constexpr std::string_view kRsa = "\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";
constexpr std::string_view kEllipticCurve = "\x2a\x86\x48\xce\x3d\x02\x01";
constexpr std::string_view kEd25519 = "\x2b\x65\x70";

struct PublicKey {
  std::string_view algorithm;
  std::string_view identity;  // an RSA modulus or a curve's point; empty if not known
};

std::optional<PublicKey> key_of_certificate(std::string_view der) {
  const std::optional<Certificate> certificate = parse_certificate(der);
  if (!certificate) return std::nullopt;
  const auto [algorithm, bits] = certificate->key;
  if (algorithm != kRsa) return PublicKey{algorithm, bits};
  return PublicKey{kRsa, DerReader(bits.substr(1)).enter(kDerSequence).take(kDerInteger).value_or("")};
}

// PKCS #1 or SEC 1, from after the version.
std::optional<PublicKey> key_of_bare(DerReader fields) {
  if (const auto modulus = fields.take(kDerInteger)) return PublicKey{kRsa, *modulus};
  if (!fields.take(kDerOctetString)) return std::nullopt;
  fields.take(kDerContext0);
  return PublicKey{kEllipticCurve, fields.enter(kDerContext1).take(kDerBitString).value_or("")};
}

DerReader fields_after_version(std::string_view der) {
  DerReader fields = DerReader(der).enter(kDerSequence);
  return fields.take(kDerInteger) ? fields : DerReader("");
}

std::optional<PublicKey> key_of_private(std::string_view der) {
  DerReader fields = fields_after_version(der);
  // PKCS #8 names the algorithm, and wraps a bare key.
  const auto algorithm = fields.enter(kDerSequence).take(kDerObjectId);
  if (!algorithm) return key_of_bare(fields);
  if (*algorithm == kEd25519) return PublicKey{kEd25519, ""};
  if (*algorithm != kRsa && *algorithm != kEllipticCurve) return std::nullopt;
  return key_of_bare(fields_after_version(fields.take(kDerOctetString).value_or("")));
}

}  // namespace

std::string_view key_pair_problem(std::string_view certificate_pem, std::string_view key_pem) {
  const std::vector<PemBlock> certificates = pem_blocks(certificate_pem);
  const auto leaf = std::find_if(certificates.begin(), certificates.end(),
                                 [](const PemBlock& block) { return block.type == "CERTIFICATE"; });
  if (leaf == certificates.end()) return "tls.crt has no PEM block of type CERTIFICATE";
  const std::vector<PemBlock> keys = pem_blocks(key_pem);
  const auto key = std::find_if(keys.begin(), keys.end(), [](const PemBlock& block) {
    return block.type == "PRIVATE KEY" || block.type.ends_with(" PRIVATE KEY");
  });
  if (key == keys.end()) return "tls.key has no PEM block with a private key";

  const auto certified = key_of_certificate(leaf->bytes);
  if (!certified) return "the first certificate of tls.crt is damaged";
  const auto held = key_of_private(key->bytes);
  if (!held) return "tls.key is damaged or encrypted, or is not an RSA, ECDSA or Ed25519 key";
  if (held->algorithm != certified->algorithm || (!held->identity.empty() && held->identity != certified->identity)) {
    return "tls.key is not the key of the first certificate of tls.crt";
  }
  return "";
}

}  // namespace kubelith
