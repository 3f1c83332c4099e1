// What stands in for the C and C++ libraries on other systems agrees with those of this one.
// The input's first line is read as a number, and looked for in the rest.
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "core/system/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith::system;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string_view line = input.substr(0, input.find('\n'));
  const std::string_view rest = input.substr(line.size());
  if (find_bytes_portably(rest, line) != rest.find(line)) std::abort();

  // Callers spell out infinity and NaN themselves, and libstdc++ is wrong to take two signs.
  if (line.find_first_of("iInN") != std::string_view::npos || has_bytes(line, "+-")) return 0;
  for (const std::chars_format format : {std::chars_format::general, std::chars_format::hex}) {
    double ours = 0;
    double theirs = 0;
    if (read_double_portably(line, ours, format) != std::from_chars(line.begin(), line.end(), theirs, format) ||
        std::bit_cast<uint64_t>(ours) != std::bit_cast<uint64_t>(theirs))
      std::abort();
  }
  return 0;
}
