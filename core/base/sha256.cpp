// FIPS 180-4, whose names it uses.
#include "core/base/sha256.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace kubelith {
namespace {

constexpr size_t kBlockBytes = 64;
constexpr size_t kRounds = 64;
using HashState = std::array<uint32_t, 8>;

std::vector<int> first_primes(size_t count) {
  std::vector<int> primes;
  for (int number = 2; primes.size() < count; ++number) {
    if (std::none_of(primes.begin(), primes.end(), [&](int prime) { return number % prime == 0; }))
      primes.push_back(number);
  }
  return primes;
}

// The constants are the first 32 bits after the point in the roots of primes.
uint32_t fraction_bits(double root) { return static_cast<uint32_t>((root - std::floor(root)) * 0x1p32); }

void add_block(HashState& state, std::string_view block, const std::vector<int>& primes) {
  using std::rotr;
  std::array<uint32_t, kRounds> w{};
  for (size_t i = 0; i < kBlockBytes; ++i) w[i / 4] = w[i / 4] << 8 | static_cast<unsigned char>(block[i]);
  for (size_t t = 16; t < kRounds; ++t) {
    const uint32_t sigma0 = rotr(w[t - 15], 7) ^ rotr(w[t - 15], 18) ^ w[t - 15] >> 3;
    const uint32_t sigma1 = rotr(w[t - 2], 17) ^ rotr(w[t - 2], 19) ^ w[t - 2] >> 10;
    w[t] = sigma1 + w[t - 7] + sigma0 + w[t - 16];
  }
  HashState working = state;
  for (size_t t = 0; t < kRounds; ++t) {
    const auto [a, b, c, d, e, f, g, h] = working;
    const uint32_t choice = (e & f) ^ (~e & g);
    const uint32_t majority = (a & b) ^ (a & c) ^ (b & c);
    const uint32_t k = fraction_bits(std::cbrt(primes[t]));
    const uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + choice + k + w[t];
    const uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + majority;
    working = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (size_t i = 0; i < state.size(); ++i) state[i] += working[i];
}

std::string padded_to_blocks(std::string_view text) {
  std::string padded = std::string(text) + '\x80';
  while ((padded.size() + sizeof(uint64_t)) % kBlockBytes != 0) padded += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) padded += static_cast<char>(uint64_t{text.size()} * 8 >> shift);
  return padded;
}

}  // namespace

std::string sha256_in_hex(std::string_view text) {
  const std::vector<int> primes = first_primes(kRounds);
  HashState state{};
  for (size_t i = 0; i < state.size(); ++i) state[i] = fraction_bits(std::sqrt(primes[i]));
  const std::string padded = padded_to_blocks(text);
  for (size_t at = 0; at < padded.size(); at += kBlockBytes)
    add_block(state, std::string_view(padded).substr(at, kBlockBytes), primes);
  std::string hex;
  for (const uint32_t word : state) {
    for (int shift = 28; shift >= 0; shift -= 4) hex += "0123456789abcdef"[word >> shift & 15];
  }
  return hex;
}

}  // namespace kubelith
