#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kubelith {

// An amount such as "100m" or "1.5Gi": exact, of any size, and no finer than 1n. The default is zero.
class Quantity {
 public:
  // Which suffixes to_string() uses: "k", "Ki" or "e3".
  enum class Format : uint8_t { kDecimal, kBinary, kExponent };

  Quantity() = default;

  // The server trims white space from a JSON string before it parses; this does not.
  static std::optional<Quantity> parse(std::string_view text);
  static Quantity from_int(int64_t number, Format format = Format::kDecimal);
  static Quantity from_milli(int64_t thousandths, Format format = Format::kDecimal);

  // A quick test that `text` parses, is written back unchanged, and is left alone by round_up_to_milli().
  // False says nothing.
  static bool is_canonical(std::string_view text);

  // As the server writes it back.
  std::string to_string() const;

  Format format() const { return format_; }
  int sign() const { return (mantissa_ > 0) - (mantissa_ < 0); }
  bool is_zero() const { return mantissa_ == 0; }

  // Rounded away from zero, and held within int64.
  int64_t value() const { return scaled_value(0); }
  int64_t milli_value() const { return scaled_value(-3); }

  // Rounded away from zero to a multiple of 1m, as the server defaults resource lists.
  [[nodiscard]] Quantity round_up_to_milli() const { return round_up(-3); }

  // Like Kubernetes, this goes by how the amount was written: "1k" is an integer, "1000m" and "1.5Gi" are not.
  std::optional<int64_t> as_int64() const;
  double approximate() const;

  std::strong_ordering operator<=>(const Quantity& other) const;
  bool operator==(const Quantity& other) const { return (*this <=> other) == 0; }

  // The result has the format of the left side, unless that is zero.
  Quantity operator+(const Quantity& other) const;
  Quantity operator-(const Quantity& other) const { return *this + -other; }
  Quantity operator-() const;
  Quantity& operator+=(const Quantity& other) { return *this = *this + other; }
  Quantity& operator-=(const Quantity& other) { return *this = *this - other; }

 private:
  struct Decimal;
  struct Syntax;
  Quantity(int64_t mantissa, int64_t exponent, Format format)
      : mantissa_(mantissa), exponent_(exponent), format_(format) {}
  Quantity(Decimal amount, Format format);
  static std::optional<Quantity> parse_narrow(const Syntax& syntax, std::string_view text);
  static Quantity parse_wide(const Syntax& syntax);
  Decimal decimal() const;
  Quantity round_up(int64_t exponent) const;
  int64_t scaled_value(int64_t exponent) const;

  // Narrow: the amount is mantissa_ * 10^exponent_, and text_ is the spelling to keep, if any.
  // Wide: mantissa_ is the sign alone, and text_ holds the digits.
  std::string text_;
  int64_t mantissa_ = 0;
  int64_t exponent_ = 0;
  Format format_ = Format::kDecimal;
  bool wide_ = false;
};

}  // namespace kubelith
