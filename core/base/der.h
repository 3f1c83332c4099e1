// PEM and DER, as far as it takes to look inside certificates and keys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kubelith {

struct PemBlock {
  std::string_view type;  // "CERTIFICATE"
  bool has_headers;
  std::string bytes;
};

// As Go's encoding/pem: other text, and blocks that are malformed, are passed over.
std::vector<PemBlock> pem_blocks(std::string_view text);

enum DerTag : uint8_t {
  kDerInteger = 0x02,
  kDerBitString = 0x03,
  kDerOctetString = 0x04,
  kDerObjectId = 0x06,
  kDerSequence = 0x30,
  kDerContext0 = 0xa0,
  kDerContext1 = 0xa1,
};

// Reads elements one after another. It borrows its bytes.
class DerReader {
 public:
  explicit DerReader(std::string_view bytes) : rest_(bytes) {}

  // The contents of the next element, if it has this tag and is whole. If not, nothing is consumed.
  std::optional<std::string_view> take(uint8_t tag);
  // The same as a reader, which is empty if there is no such element.
  DerReader enter(uint8_t tag) { return DerReader(take(tag).value_or("")); }
  bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace kubelith
