#include "cli/kubeconform/sha256.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace kubelith::cli::kubeconform {
namespace {

using State = std::array<uint32_t, 8>;

// The constants of FIPS 180-4 are the first 32 bits of the fractions of roots of the first primes.
uint32_t fraction_bits(double root) { return static_cast<uint32_t>(std::ldexp(root - std::floor(root), 32)); }

std::vector<int> first_primes(size_t count) {
  std::vector<int> primes;
  for (int n = 2; primes.size() < count; ++n) {
    if (std::all_of(primes.begin(), primes.end(), [&](int prime) { return n % prime != 0; })) primes.push_back(n);
  }
  return primes;
}

void compress(State& state, std::string_view block, const std::vector<int>& primes) {
  using std::rotr;
  std::array<uint32_t, 64> w{};
  for (size_t i = 0; i < 64; ++i) w[i / 4] = w[i / 4] << 8 | static_cast<uint8_t>(block[i]);
  for (size_t i = 16; i < 64; ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
  }
  State round = state;
  for (size_t i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = round;
    const uint32_t first = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) +
                           fraction_bits(std::cbrt(primes[i])) + w[i];
    const uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    round = {first + second, a, b, c, d + first, e, f, g};
  }
  for (size_t i = 0; i < state.size(); ++i) state[i] += round[i];
}

}  // namespace

std::string sha256_hex(std::string_view text) {
  std::string padded = std::string(text) + '\x80';
  while (padded.size() % 64 != 56) padded += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) padded += static_cast<char>(uint64_t{text.size()} * 8 >> shift);
  const std::vector<int> primes = first_primes(64);
  State state{};
  for (size_t i = 0; i < state.size(); ++i) state[i] = fraction_bits(std::sqrt(primes[i]));
  for (size_t at = 0; at < padded.size(); at += 64) compress(state, std::string_view(padded).substr(at), primes);
  std::string hex;
  for (const uint32_t word : state) {
    for (int shift = 28; shift >= 0; shift -= 4) hex += "0123456789abcdef"[word >> shift & 15];
  }
  return hex;
}

}  // namespace kubelith::cli::kubeconform
