#include "core/base/ip.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/base/text.h"

namespace kubelith {
namespace {

using Bytes = std::array<uint8_t, 16>;
constexpr uint8_t kMappedPrefix[12] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

std::optional<int> take_decimal(std::string_view& text, int largest, bool sloppy) {
  const std::string_view digits = take_digits(text);
  const std::optional<int64_t> number = parse_int64(digits);
  if (!number || *number > largest || (!sloppy && digits.size() > 1 && digits[0] == '0')) return std::nullopt;
  return static_cast<int>(*number);
}

bool read_v4(std::string_view text, bool sloppy, uint8_t* out) {
  for (int i = 0; i < 4; ++i) {
    if (i > 0 && !take_char(text, '.')) return false;
    const std::optional<int> octet = take_decimal(text, 255, sloppy);
    if (!octet) return false;
    out[i] = static_cast<uint8_t>(*octet);
  }
  return text.empty();
}

// Reads groups with single colons between them, and returns how many bytes they fill.
std::optional<size_t> read_groups(std::string_view text, bool sloppy, bool may_end_in_v4, Bytes& out) {
  size_t size = 0;
  while (!text.empty()) {
    if (size == out.size() || (size > 0 && !take_char(text, ':'))) return std::nullopt;
    uint16_t group = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), group, 16);
    const auto digits = static_cast<size_t>(end - text.data());
    if (text.substr(digits).starts_with('.')) {
      if (!may_end_in_v4 || size > 12 || !read_v4(text, sloppy, &out[size])) return std::nullopt;
      return size + 4;
    }
    if (error != std::errc() || (!sloppy && digits > 4)) return std::nullopt;
    out[size++] = static_cast<uint8_t>(group >> 8);
    out[size++] = static_cast<uint8_t>(group);
    text.remove_prefix(digits);
  }
  return size;
}

bool read_v6(std::string_view text, bool sloppy, Bytes& out) {
  const size_t gap = text.find("::");
  if (gap == text.npos) return read_groups(text, sloppy, true, out) == out.size();
  Bytes ending{};
  const std::optional<size_t> before = read_groups(text.substr(0, gap), sloppy, false, out);
  const std::optional<size_t> after = read_groups(text.substr(gap + 2), sloppy, true, ending);
  if (!before || !after || *before + *after >= out.size()) return false;
  std::copy_n(ending.data(), *after, out.data() + (out.size() - *after));
  return true;
}

std::optional<Cidr> read_cidr(std::string_view text, bool sloppy) {
  const std::string_view written = text.substr(0, text.find('/'));
  const std::optional<IpAddress> address = sloppy ? IpAddress::parse_sloppy(written) : IpAddress::parse(written);
  text.remove_prefix(written.size());
  if (!address || !take_char(text, '/')) return std::nullopt;
  const std::optional<int> length = take_decimal(text, address->bit_count(), sloppy);
  if (!length || !text.empty()) return std::nullopt;
  return Cidr{*address, *length};
}

}  // namespace

std::optional<IpAddress> IpAddress::read(std::string_view text, bool sloppy) {
  IpAddress address;
  if (text.find(':') != text.npos) address.family_ = IpFamily::kV6;
  if (address.is_v4() ? read_v4(text, sloppy, address.bytes_.data()) : read_v6(text, sloppy, address.bytes_)) {
    return address;
  }
  return std::nullopt;
}

std::optional<IpAddress> IpAddress::parse(std::string_view text) { return read(text, false); }

std::optional<IpAddress> IpAddress::parse_sloppy(std::string_view text) { return read(text, true); }

bool IpAddress::is_v4_mapped() const {
  return is_v6() && std::memcmp(bytes_.data(), kMappedPrefix, sizeof kMappedPrefix) == 0;
}

IpAddress IpAddress::unmapped() const {
  if (!is_v4_mapped()) return *this;
  IpAddress address;
  std::copy_n(&bytes_[sizeof kMappedPrefix], 4, address.bytes_.data());
  return address;
}

IpAddress IpAddress::masked(int prefix_length) const {
  IpAddress address = *this;
  for (uint8_t& byte : address.bytes_) {
    byte &= static_cast<uint8_t>(0xFF00 >> std::clamp(prefix_length, 0, 8));
    prefix_length -= 8;
  }
  return address;
}

std::string IpAddress::to_string() const {
  if (is_v4()) return concat(bytes_[0], '.', bytes_[1], '.', bytes_[2], '.', bytes_[3]);
  if (is_v4_mapped()) return concat("::ffff:", unmapped().to_string());
  const auto group = [this](size_t i) { return (bytes_[2 * i] << 8) | bytes_[2 * i + 1]; };
  size_t gap = 8;
  size_t gap_size = 1;
  for (size_t i = 0, zeros = 0; i < 8; ++i) {
    zeros = group(i) == 0 ? zeros + 1 : 0;
    if (zeros > gap_size) {
      gap = i + 1 - zeros;
      gap_size = zeros;
    }
  }
  std::string out;
  for (size_t i = 0; i < 8; i += i == gap ? gap_size : 1) {
    if (i == gap) {
      out += "::";
      continue;
    }
    if (i > 0 && out.back() != ':') out += ':';
    char digits[4];
    out.append(digits, std::to_chars(digits, digits + sizeof digits, group(i), 16).ptr);
  }
  return out;
}

bool IpAddress::is_unspecified() const { return unmapped().bytes_ == Bytes{}; }

bool IpAddress::is_loopback() const {
  const IpAddress ip = unmapped();
  return ip.is_v4() ? ip.bytes_[0] == 127 : bytes_[15] == 1 && masked(120).is_unspecified();
}

bool IpAddress::is_multicast() const {
  const IpAddress ip = unmapped();
  return ip.is_v4() ? (ip.bytes_[0] & 0xF0) == 0xE0 : bytes_[0] == 0xFF;
}

bool IpAddress::is_link_local_unicast() const {
  const IpAddress ip = unmapped();
  return ip.is_v4() ? ip.bytes_[0] == 169 && ip.bytes_[1] == 254 : bytes_[0] == 0xFE && (bytes_[1] & 0xC0) == 0x80;
}

bool IpAddress::is_link_local_multicast() const {
  const IpAddress ip = unmapped();
  return ip.is_v4() ? ip.masked(24).bytes_ == Bytes{224} : bytes_[0] == 0xFF && (bytes_[1] & 0x0F) == 2;
}

bool IpAddress::is_global_unicast() const {
  const IpAddress ip = unmapped();
  const bool broadcast = ip.is_v4() && ip.bytes_ == Bytes{255, 255, 255, 255};
  return !broadcast && !is_unspecified() && !is_loopback() && !is_multicast() && !is_link_local_unicast();
}

std::strong_ordering IpAddress::operator<=>(const IpAddress& other) const {
  if (family_ != other.family_) return family_ <=> other.family_;
  return std::memcmp(bytes_.data(), other.bytes_.data(), bytes_.size()) <=> 0;
}

std::optional<Cidr> Cidr::parse(std::string_view text) { return read_cidr(text, false); }

std::optional<Cidr> Cidr::parse_sloppy(std::string_view text) { return read_cidr(text, true); }

std::string Cidr::to_string() const { return concat(address.to_string(), '/', prefix_length); }

}  // namespace kubelith
