#include "core/base/quantity.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/text.h"

namespace kubelith {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
constexpr int64_t kSmallest = std::numeric_limits<int64_t>::min();
constexpr int64_t kNano = -9;
constexpr std::string_view kDecimalSuffixes = "num kMGTPE";  // Powers of 1000 from 10^-9; the space is 10^0.
constexpr std::string_view kBinarySuffixes = "KMGTPE";
// A sum is exact unless this many zeros would stand between its terms, as in 1e2000000000 + 1.
constexpr int64_t kWidestGap = 4096;

int64_t length(std::string_view text) { return static_cast<int64_t>(text.size()); }

// number * 10^power, for a power that is not negative.
std::optional<int64_t> shifted(int64_t number, int64_t power) {
  for (; power > 0 && number != 0; --power) {
    if (__builtin_mul_overflow(number, 10, &number)) return std::nullopt;
  }
  return number;
}

}  // namespace

// sign * digits * 10^exponent. After trim(), digits neither starts nor ends with 0, and is empty for zero.
struct Quantity::Decimal {
  std::string digits;
  int64_t exponent = 0;
  int sign = 0;

  int64_t top() const { return exponent + length(digits); }

  int digit(int64_t power) const {
    return power < exponent || power >= top() ? 0 : digits[static_cast<size_t>(top() - 1 - power)] - '0';
  }

  void trim() {
    digits.erase(0, digits.find_first_not_of('0'));
    for (; digits.ends_with('0'); ++exponent) digits.pop_back();
    if (digits.empty()) *this = {};
  }

  void multiply_by_1024() {
    int carry = 0;
    for (size_t i = digits.size(); i-- > 0; carry /= 10) {
      carry += (digits[i] - '0') * 1024;
      digits[i] = static_cast<char>('0' + carry % 10);
    }
    if (carry > 0) digits.insert(0, std::to_string(carry));
  }

  // Divides a whole number whose exponent is 0, if nothing would be left over.
  bool divide_by_1024() {
    std::string quotient = digits;
    int rest = 0;
    for (char& c : quotient) {
      rest = rest * 10 + (c - '0');
      c = static_cast<char>('0' + rest / 1024);
      rest %= 1024;
    }
    if (rest == 0) digits = quotient.substr(quotient.find_first_not_of('0'));
    return rest == 0;
  }

  void extend_to(int64_t power) {
    digits.append(static_cast<size_t>(exponent - power), '0');
    exponent = power;
  }

  void round_up(int64_t power) {
    if (sign == 0 || exponent >= power) return;
    digits.resize(static_cast<size_t>(std::max<int64_t>(top() - power, 0)));
    for (exponent = power; digits.ends_with('9'); ++exponent) digits.pop_back();
    if (digits.empty()) digits = "0";
    ++digits.back();
  }

  std::strong_ordering compare_size(const Decimal& other) const {
    if (sign == 0 || other.sign == 0) return (sign != 0) <=> (other.sign != 0);
    return top() != other.top() ? top() <=> other.top() : digits.compare(other.digits) <=> 0;
  }

  static Decimal sum(Decimal large, Decimal small) {
    if (large.compare_size(small) < 0) std::swap(large, small);
    if (small.sign == 0) return large;
    small.exponent += std::max<int64_t>(large.exponent - small.top() - kWidestGap, 0);
    Decimal result{{}, std::min(large.exponent, small.exponent), large.sign};
    int carry = 0;
    for (int64_t power = result.exponent; power < large.top() || carry > 0; ++power) {
      const int column = large.digit(power) + large.sign * small.sign * small.digit(power) + carry + 10;
      result.digits += static_cast<char>('0' + column % 10);
      carry = column / 10 - 1;
    }
    std::reverse(result.digits.begin(), result.digits.end());
    result.trim();
    return result;
  }
};

struct Quantity::Syntax {
  std::string_view whole;  // Without leading zeros.
  std::string_view fraction;
  int64_t power = 0;  // Of 1024 in the binary format, else of 10.
  Format format = Format::kDecimal;
  bool negative = false;
  bool has_digits = false;

  bool read(std::string_view text) {
    if (text.empty()) return false;
    negative = take_char(text, '-');
    if (!negative) take_char(text, '+');
    whole = take_digits(text);
    if (take_char(text, '.')) fraction = take_digits(text);
    has_digits = !whole.empty() || !fraction.empty();
    while (whole.starts_with('0')) whole.remove_prefix(1);
    return text.empty() || read_suffix(text);
  }

  bool read_suffix(std::string_view suffix) {
    if (suffix.size() == 1) {
      const size_t index = kDecimalSuffixes.find(suffix[0]);
      if (index == suffix.npos || suffix[0] == ' ') return false;
      power = static_cast<int64_t>(index) * 3 + kNano;
      return true;
    }
    if (suffix.size() == 2 && suffix[1] == 'i') {
      format = Format::kBinary;
      power = static_cast<int64_t>(kBinarySuffixes.find(suffix[0]) + 1);
      return power > 0;
    }
    const std::optional<int64_t> exponent = parse_int64(suffix.substr(1));
    format = Format::kExponent;
    power = static_cast<int32_t>(exponent.value_or(0));  // The server keeps only the low 32 bits.
    return ascii_lower(suffix[0]) == 'e' && exponent;
  }
};

Quantity::Quantity(Decimal amount, Format format)
    : text_(std::move(amount.digits)),
      mantissa_(amount.sign),
      exponent_(amount.exponent),
      format_(format),
      wide_(true) {}

Quantity Quantity::from_int(int64_t number, Format format) { return {number, 0, format}; }

Quantity Quantity::from_milli(int64_t thousandths, Format format) { return {thousandths, -3, format}; }

std::optional<Quantity> Quantity::parse(std::string_view text) {
  Syntax syntax;
  if (!syntax.read(text)) return std::nullopt;
  if (std::optional<Quantity> narrow = parse_narrow(syntax, text)) return narrow;
  if (!syntax.has_digits) return std::nullopt;
  return parse_wide(syntax);
}

// Which amounts are narrow shows in as_int64() and in the spelling kept, so these bounds are the server's.
std::optional<Quantity> Quantity::parse_narrow(const Syntax& syntax, std::string_view text) {
  const bool binary = syntax.format == Format::kBinary;
  const int64_t digits = std::max<int64_t>(length(syntax.whole), 1) + length(syntax.fraction);
  const int64_t exponent = binary ? 0 : syntax.power - length(syntax.fraction);
  if (binary ? !syntax.fraction.empty() || digits + 3 * syntax.power > 14 : digits > 18 || exponent < kNano) {
    return std::nullopt;
  }
  int64_t number = 0;
  for (const char c : syntax.whole) number = number * 10 + (c - '0');
  for (const char c : syntax.fraction) number = number * 10 + (c - '0');
  const bool keeps_spelling =
      binary ? number % 8 != 0 : exponent % 3 == 0 && number % 1000 != 0 && !syntax.whole.empty();
  if (binary) number <<= 10 * syntax.power;
  Quantity result(syntax.negative ? -number : number, exponent, syntax.format);
  if (keeps_spelling) result.text_ = text;
  return result;
}

Quantity Quantity::parse_wide(const Syntax& syntax) {
  Format format = syntax.format;
  Decimal amount{concat(syntax.whole, syntax.fraction), -length(syntax.fraction), syntax.negative ? -1 : 1};
  if (format == Format::kBinary) {
    for (int64_t i = 0; i < syntax.power; ++i) amount.multiply_by_1024();
  } else {
    amount.exponent += syntax.power;
  }
  amount.trim();
  amount.round_up(kNano);
  if (format == Format::kBinary && amount.sign != 0) {
    const Decimal cap = from_int(amount.sign * kLargest).decimal();
    if (amount.compare_size(cap) > 0) amount = cap;
    if (amount.top() <= 0) format = Format::kDecimal;
  }
  return {std::move(amount), format};
}

bool Quantity::is_canonical(std::string_view text) {
  if (text == "0") return true;
  const std::string_view digits = take_digits(text);
  if (digits.empty() || digits.size() > 18 || digits[0] == '0') return false;
  if (text.size() == 2 && text[1] == 'i') {
    const size_t power = kBinarySuffixes.find(text[0]);
    return power < 4 && digits.size() + 3 * power <= 15 && parse_int64(digits).value_or(0) % 1024 != 0;
  }
  const bool plain_suffix = text.size() == 1 && std::string_view("mkMGTPE").find(text[0]) != text.npos;
  return (text.empty() || plain_suffix) && !digits.ends_with("000");
}

Quantity::Decimal Quantity::decimal() const {
  if (wide_) return {text_, exponent_, sign()};
  Decimal amount{std::to_string(mantissa_).substr(mantissa_ < 0 ? 1 : 0), exponent_, sign()};
  amount.trim();
  return amount;
}

std::string Quantity::to_string() const {
  if (!wide_ && !text_.empty()) return text_;
  if (is_zero()) return "0";
  Decimal amount = decimal();
  const std::string_view minus = amount.sign < 0 ? "-" : "";
  if (format_ == Format::kBinary && amount.exponent >= 0 && amount.compare_size({"1024", 0, 1}) >= 0) {
    amount.extend_to(0);
    size_t power = 0;
    while (power < kBinarySuffixes.size() && amount.divide_by_1024()) ++power;
    return power == 0 ? concat(minus, amount.digits) : concat(minus, amount.digits, kBinarySuffixes[power - 1], 'i');
  }
  amount.extend_to(amount.exponent - (amount.exponent % 3 + 3) % 3);
  if (amount.exponent == 0) return concat(minus, amount.digits);
  if (format_ == Format::kExponent) return concat(minus, amount.digits, 'e', amount.exponent);
  // Past "E" there is no suffix, and the server writes none: 1000E comes back as 1.
  const size_t index = std::min(static_cast<size_t>((amount.exponent - kNano) / 3), kDecimalSuffixes.size());
  return concat(minus, amount.digits, kDecimalSuffixes.substr(index, 1));
}

Quantity Quantity::round_up(int64_t exponent) const {
  if (exponent_ >= exponent) return *this;
  if (wide_) {
    Decimal amount = decimal();
    amount.round_up(exponent);
    return {std::move(amount), format_};
  }
  const int64_t unit = shifted(1, exponent - exponent_).value_or(kLargest);
  return {mantissa_ / unit + (mantissa_ % unit != 0 ? sign() : 0), exponent, format_};
}

int64_t Quantity::scaled_value(int64_t exponent) const {
  if (exponent_ < exponent) return round_up(exponent).scaled_value(exponent);
  if (is_zero()) return 0;
  std::optional<int64_t> number = wide_ ? parse_int64(concat(mantissa_ < 0 ? '-' : '+', text_)) : mantissa_;
  if (number) number = shifted(*number, exponent_ - exponent);
  return number.value_or(mantissa_ < 0 ? kSmallest : kLargest);
}

std::optional<int64_t> Quantity::as_int64() const {
  return wide_ || exponent_ < 0 ? std::nullopt : shifted(mantissa_, exponent_);
}

double Quantity::approximate() const {
  if (is_zero()) return 0;
  int64_t mantissa = mantissa_;
  int64_t exponent = exponent_;
  if (wide_) {
    const std::string_view leading = std::string_view(text_).substr(0, 18);
    mantissa *= parse_int64(leading).value_or(0);
    exponent += length(text_) - length(leading);
  }
  return static_cast<double>(mantissa) * std::pow(10.0, static_cast<double>(exponent));
}

std::strong_ordering Quantity::operator<=>(const Quantity& other) const {
  if (sign() != other.sign()) return sign() <=> other.sign();
  if (!wide_ && !other.wide_) {
    const int64_t exponent = std::min(exponent_, other.exponent_);
    const std::optional<int64_t> left = shifted(mantissa_, exponent_ - exponent);
    const std::optional<int64_t> right = shifted(other.mantissa_, other.exponent_ - exponent);
    if (left && right) return *left <=> *right;
  }
  return sign() < 0 ? other.decimal().compare_size(decimal()) : decimal().compare_size(other.decimal());
}

Quantity Quantity::operator+(const Quantity& other) const {
  const Format format = is_zero() ? other.format_ : format_;
  if (!wide_ && !other.wide_) {
    if (other.is_zero()) return {mantissa_, exponent_, format};
    if (is_zero()) return {other.mantissa_, other.exponent_, format};
    const int64_t exponent = std::min(exponent_, other.exponent_);
    const std::optional<int64_t> left = shifted(mantissa_, exponent_ - exponent);
    const std::optional<int64_t> right = shifted(other.mantissa_, other.exponent_ - exponent);
    if (int64_t sum = 0; left && right && !__builtin_add_overflow(*left, *right, &sum)) return {sum, exponent, format};
  }
  const Decimal sum = Decimal::sum(decimal(), other.decimal());
  // The binary format is written out in full, which must not take gigabytes.
  return {sum, format == Format::kBinary && sum.exponent > kWidestGap ? Format::kExponent : format};
}

Quantity Quantity::operator-() const {
  if (!wide_ && mantissa_ != kSmallest) return {-mantissa_, exponent_, format_};
  Decimal amount = decimal();
  amount.sign = -amount.sign;
  return {std::move(amount), format_};
}

}  // namespace kubelith
