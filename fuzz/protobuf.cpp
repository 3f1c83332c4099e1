// Any bytes as the message of a built-in kind. What can be read and written must come back the same.
#include "core/codec/protobuf.h"

#include <cstdlib>

using namespace kubelith;

namespace {

std::string rewritten(std::string_view bytes) {
  Arena arena;
  std::string written;
  write_protobuf(written, read_protobuf(arena, bytes));
  return written;
}

}  // namespace

// The first two bytes choose the kind, unless the input has an envelope of its own.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 2) return 0;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const schema::Kind& kind = schema::kKinds[(data[0] << 8 | data[1]) % schema::kKinds.size()];
  const std::string bytes = input.starts_with(kProtobufMagic)
                                ? std::string(input)
                                : protobuf::envelope(kind.api_version, kind.name, input.substr(2));
  std::string once;
  try {
    once = rewritten(bytes);
  } catch (const ReadError&) {
    return 0;
  }
  if (rewritten(once) != once) std::abort();
  return 0;
}
