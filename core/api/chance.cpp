#include "core/api/chance.h"

#include <chrono>
#include <random>

namespace kubelith::api {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

std::mt19937_64& generator() {
  thread_local std::mt19937_64 seeded = [] {
    std::random_device entropy;
    return std::mt19937_64(uint64_t{entropy()} << 32 | entropy());
  }();
  return seeded;
}

void append_hex(std::string& out, uint64_t bits, int digits) {
  for (; digits > 0; --digits, bits >>= 4) out += kHexDigits[bits & 15];
}

}  // namespace

Timestamp now() { return {std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()), 0}; }

uint64_t random_below(uint64_t limit) { return generator()() % limit; }

std::string new_uid() {
  std::string uid;
  append_hex(uid, generator()(), 16);
  append_hex(uid, generator()(), 16);
  // The version and variant of a random UUID.
  uid[12] = '4';
  uid[16] = kHexDigits[8 + random_below(4)];
  for (const size_t position : {8, 13, 18, 23}) uid.insert(position, 1, '-');
  return uid;
}

std::string new_name_suffix() {
  // With no vowels, a suffix spells no word.
  constexpr std::string_view kLetters = "bcdfghjklmnpqrstvwxz2456789";
  std::string suffix(5, ' ');
  for (char& letter : suffix) letter = kLetters[random_below(kLetters.size())];
  return suffix;
}

std::string new_token() {
  std::random_device entropy;
  std::string token;
  while (token.size() < 48) append_hex(token, entropy(), 8);
  return token;
}

}  // namespace kubelith::api
