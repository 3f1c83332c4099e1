#include "core/base/der.h"

#include <utility>

#include "core/base/base64.h"

namespace kubelith {
namespace {

// Without white space at its end.
std::string_view take_line(std::string_view& text) {
  const size_t end = text.find('\n');
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

// What stands between `opening` and the closing dashes.
std::optional<std::string_view> boundary_type(std::string_view line, std::string_view opening) {
  constexpr std::string_view kDashes = "-----";
  if (!line.starts_with(opening) || !line.ends_with(kDashes)) return std::nullopt;
  return line.substr(opening.size(), line.size() - opening.size() - kDashes.size());
}

}  // namespace

std::vector<PemBlock> pem_blocks(std::string_view text) {
  std::vector<PemBlock> blocks;
  std::string_view open_type;
  bool is_open = false;
  bool has_headers = false;
  std::string encoded;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (const auto type = boundary_type(line, "-----BEGIN ")) {
      open_type = *type;
      is_open = true;
      has_headers = false;
      encoded.clear();
    } else if (const auto closed_type = boundary_type(line, "-----END ")) {
      auto bytes = is_open && closed_type == open_type ? base64_decode(encoded) : std::nullopt;
      if (bytes) blocks.push_back({*closed_type, has_headers, std::move(*bytes)});
      is_open = false;
    } else if (encoded.empty() && line.find(':') != std::string_view::npos) {
      has_headers = true;
    } else {
      for (const char c : line) {
        if (c != ' ' && c != '\t') encoded += c;
      }
    }
  }
  return blocks;
}

std::optional<std::string_view> DerReader::take(uint8_t tag) {
  const auto byte = [this](size_t index) { return static_cast<uint8_t>(rest_[index]); };
  if (rest_.size() < 2 || byte(0) != tag) return std::nullopt;
  size_t header = 2;
  size_t length = byte(1);
  if (length >= 0x80) {
    header += length - 0x80;
    if (header > 6 || header > rest_.size()) return std::nullopt;
    length = 0;
    for (size_t i = 2; i < header; ++i) length = length << 8 | byte(i);
    // DER has only the shortest form of a length.
    if (length < 0x80 || byte(2) == 0) return std::nullopt;
  }
  if (length > rest_.size() - header) return std::nullopt;
  const std::string_view contents = rest_.substr(header, length);
  rest_.remove_prefix(header + length);
  return contents;
}

}  // namespace kubelith
