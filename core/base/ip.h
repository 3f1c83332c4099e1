#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kubelith {

enum class IpFamily : uint8_t { kV4 = 4, kV6 = 6 };

// An IPv4 or IPv6 address, without a zone. The default is 0.0.0.0.
class IpAddress {
 public:
  // As Go's netip.ParseAddr, except that a zone is refused.
  static std::optional<IpAddress> parse(std::string_view text);
  // As the older fields of Kubernetes, which also take leading zeros: "010.0.0.1" is 10.0.0.1.
  // They treat "::ffff:10.0.0.1" as IPv4 too: call unmapped() for that.
  static std::optional<IpAddress> parse_sloppy(std::string_view text);

  // As written, so "::ffff:10.0.0.1" is IPv6.
  IpFamily family() const { return family_; }
  bool is_v4() const { return family_ == IpFamily::kV4; }
  bool is_v6() const { return family_ == IpFamily::kV6; }
  int bit_count() const { return is_v4() ? 32 : 128; }
  bool is_v4_mapped() const;
  IpAddress unmapped() const;

  // In network order. An IPv4 address fills the first four.
  const std::array<uint8_t, 16>& bytes() const { return bytes_; }
  // With all but the first `prefix_length` bits cleared.
  IpAddress masked(int prefix_length) const;
  // The canonical text of RFC 5952.
  std::string to_string() const;

  // These look through an IPv4-mapped address.
  bool is_unspecified() const;
  bool is_loopback() const;
  bool is_multicast() const;
  bool is_link_local_unicast() const;
  bool is_link_local_multicast() const;
  bool is_global_unicast() const;

  std::strong_ordering operator<=>(const IpAddress& other) const;
  bool operator==(const IpAddress&) const = default;

 private:
  static std::optional<IpAddress> read(std::string_view text, bool sloppy);

  IpFamily family_ = IpFamily::kV4;
  std::array<uint8_t, 16> bytes_{};
};

// "10.1.2.3/8". The address is as written, host bits included.
struct Cidr {
  IpAddress address;
  int prefix_length = 0;

  // As Go's netip.ParsePrefix.
  static std::optional<Cidr> parse(std::string_view text);
  // With leading zeros allowed in the address and the length.
  static std::optional<Cidr> parse_sloppy(std::string_view text);

  IpFamily family() const { return address.family(); }
  Cidr masked() const { return {address.masked(prefix_length), prefix_length}; }
  bool has_host_bits() const { return masked().address != address; }
  // False across families.
  bool contains(const IpAddress& other) const { return other.masked(prefix_length) == masked().address; }
  bool contains(const Cidr& other) const { return prefix_length <= other.prefix_length && contains(other.address); }
  bool overlaps(const Cidr& other) const { return contains(other) || other.contains(*this); }
  std::string to_string() const;

  bool operator==(const Cidr&) const = default;
};

}  // namespace kubelith
