#include "core/base/base64.h"

#include <array>
#include <cstdint>

namespace kubelith {
namespace {

constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNoDigit = 64;

constexpr std::array<uint8_t, 256> kDigits = [] {
  std::array<uint8_t, 256> digits{};
  digits.fill(kNoDigit);
  for (uint8_t i = 0; i < kNoDigit; ++i) digits[static_cast<unsigned char>(kAlphabet[i])] = i;
  return digits;
}();

uint8_t digit(char c) { return kDigits[static_cast<unsigned char>(c)]; }

}  // namespace

std::optional<size_t> base64_decoded_size(std::string_view text) {
  size_t digits = 0;
  size_t padding = 0;
  for (const char c : text) {
    if (digit(c) != kNoDigit && padding == 0) {
      ++digits;
    } else if (c == '=') {
      ++padding;
    } else if (c != '\n' && c != '\r') {
      return std::nullopt;
    }
  }
  if (padding > 2 || (digits + padding) % 4 != 0) return std::nullopt;
  return digits * 3 / 4;
}

std::optional<std::string> base64_decode(std::string_view text) {
  const std::optional<size_t> size = base64_decoded_size(text);
  if (!size) return std::nullopt;
  std::string bytes;
  bytes.reserve(*size);
  uint32_t bits = 0;
  int held = 0;
  for (const char c : text) {
    if (digit(c) == kNoDigit) continue;
    bits = (bits << 6) | digit(c);
    held += 6;
    if (held >= 8) {
      held -= 8;
      bytes += static_cast<char>(bits >> held);
    }
  }
  return bytes;
}

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  size_t written = 0;
  uint32_t bits = 0;
  int held = 0;
  for (const char byte : bytes) {
    bits = (bits << 8) | static_cast<unsigned char>(byte);
    for (held += 8; held >= 6; held -= 6) text[written++] = kAlphabet[(bits >> (held - 6)) & 63];
  }
  if (held > 0) text[written] = kAlphabet[(bits << (6 - held)) & 63];
  return text;
}

}  // namespace kubelith
