// Testing the bytes of a text sixteen at a time. Nothing outside the text is read.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace kubelith {

// Comparing two gives a third, whose bytes are all ones or all zeros. Bytes past ASCII are negative.
using ByteVector [[gnu::vector_size(16)]] = signed char;

inline ByteVector is_between(ByteVector bytes, signed char least, signed char most) {
  return (bytes >= least) & (bytes <= most);
}

inline bool has_any(ByteVector answers) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(answers);
  return (halves[0] | halves[1]) != 0;
}

// How many of a comparison's answers are yes.
inline uint32_t count_answers(ByteVector answers) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(answers & 1);
  return static_cast<uint32_t>((halves[0] + halves[1]) * 0x0101010101010101 >> 56);
}

template <class Word>
Word load(const char* at) {
  Word word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// Each of `size` bytes, from 1 to 16, at least once and in places that depend only on `size`.
[[gnu::always_inline]] inline ByteVector load_repeating(const char* at, size_t size) {
  using Halves [[gnu::vector_size(16)]] = uint64_t;
  using Quarters [[gnu::vector_size(16)]] = uint32_t;
  if (size >= 8) return std::bit_cast<ByteVector>(Halves{load<uint64_t>(at), load<uint64_t>(at + size - 8)});
  if (size >= 4) {
    const auto first = load<uint32_t>(at);
    const auto last = load<uint32_t>(at + size - 4);
    return std::bit_cast<ByteVector>(Quarters{first, last, first, last});
  }
  const auto byte = [&](size_t index) -> uint32_t { return load<uint8_t>(at + index); };
  const uint32_t all = byte(0) | byte(size / 2) << 8 | byte(size - 1) * 0x01010000;
  return std::bit_cast<ByteVector>(Quarters{all, all, all, all});
}

// Whether `test(bytes, others)` holds of any of `size` bytes, where `others` are those `distance` further on.
template <class Test>
[[gnu::always_inline]] inline bool any_pair(const char* at, size_t size, size_t distance, const Test& test) {
  if (size == 0) return false;
  if (size <= sizeof(ByteVector)) return has_any(test(load_repeating(at, size), load_repeating(at + distance, size)));
  const char* last = at + size - sizeof(ByteVector);
  ByteVector answers = test(load<ByteVector>(last), load<ByteVector>(last + distance));
  for (; at < last; at += sizeof(ByteVector)) answers |= test(load<ByteVector>(at), load<ByteVector>(at + distance));
  return has_any(answers);
}

// Whether `test(bytes)` holds of any byte.
template <class Test>
[[gnu::always_inline]] inline bool any_byte(std::string_view text, const Test& test) {
  return any_pair(text.data(), text.size(), 0, [&](ByteVector bytes, ByteVector /*same*/) { return test(bytes); });
}

// Whether `test(bytes, next)` holds of any byte but the last, with the one after it.
template <class Test>
[[gnu::always_inline]] inline bool any_neighbours(std::string_view text, const Test& test) {
  return !text.empty() && any_pair(text.data(), text.size() - 1, 1, test);
}

}  // namespace kubelith
