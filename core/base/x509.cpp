#include "core/base/x509.h"

namespace kubelith {
namespace {

// Certificates and requests alike are a body, an algorithm and a signature.
std::optional<DerReader> signed_body(std::string_view der) {
  DerReader whole(der);
  DerReader parts = whole.enter(kDerSequence);
  const auto body = parts.take(kDerSequence);
  if (!body || !parts.take(kDerSequence) || !parts.take(kDerBitString) || !whole.empty()) return std::nullopt;
  return DerReader(*body);
}

std::optional<PublicKeyInfo> take_public_key(DerReader& reader) {
  DerReader key = reader.enter(kDerSequence);
  const auto algorithm = key.enter(kDerSequence).take(kDerObjectId);
  const auto bits = key.take(kDerBitString);
  if (!algorithm || !bits || bits->empty()) return std::nullopt;
  return PublicKeyInfo{*algorithm, *bits};
}

bool names_an_authority(DerReader extensions) {
  constexpr uint8_t kBoolean = 0x01;
  constexpr std::string_view kBasicConstraints = "\x55\x1d\x13";
  while (const auto content = extensions.take(kDerSequence)) {
    DerReader extension(*content);
    if (extension.take(kDerObjectId) != kBasicConstraints) continue;
    extension.take(kBoolean);  // whether it is critical
    return extension.enter(kDerOctetString).enter(kDerSequence).take(kBoolean) == "\xff";
  }
  return false;
}

}  // namespace

std::optional<PublicKeyInfo> parse_public_key(std::string_view der) {
  DerReader reader(der);
  const std::optional<PublicKeyInfo> key = take_public_key(reader);
  return reader.empty() ? key : std::nullopt;
}

std::optional<Certificate> parse_certificate(std::string_view der) {
  constexpr uint8_t kExtensions = 0xa3;
  std::optional<DerReader> body = signed_body(der);
  if (!body) return std::nullopt;
  body->take(kDerContext0);  // the version
  // The serial number, the signature's algorithm, the issuer, the validity and the subject.
  for (const DerTag tag : {kDerInteger, kDerSequence, kDerSequence, kDerSequence, kDerSequence}) {
    if (!body->take(tag)) return std::nullopt;
  }
  const std::optional<PublicKeyInfo> key = take_public_key(*body);
  if (!key) return std::nullopt;
  return Certificate{*key, names_an_authority(body->enter(kExtensions).enter(kDerSequence))};
}

bool is_signing_request(std::string_view der) {
  // The version, the subject, the key and the attributes.
  std::optional<DerReader> body = signed_body(der);
  return body && body->take(kDerInteger) && body->take(kDerSequence) && take_public_key(*body) &&
         body->take(kDerContext0);
}

bool is_certificate(const PemBlock& block) {
  return block.type == "CERTIFICATE" && !block.has_headers && parse_certificate(block.bytes);
}

}  // namespace kubelith
