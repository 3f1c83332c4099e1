// Any bytes, in either mode, give documents or errors that name a line, and reading comes to an end.
// What the scanner of common YAML reads, libyaml reads the same.
#include <cstdint>
#include <cstdlib>

#include "core/codec/reader.h"
#include "tests/core/codec/yaml_agreement.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (const auto scanned = read_by_scanner(bytes); scanned && *scanned != read_by_libyaml(bytes)) std::abort();
  for (const InputMode mode : {InputMode::Kubectl, InputMode::Server}) {
    Reader reader(bytes, nullptr, mode);
    if (size % 2 == 0) reader.limit_objects();
    for (size_t results = 0;; ++results) {
      if (results > size) std::abort();
      try {
        const std::shared_ptr<Document> document = reader.next();
        if (!document) break;
        for (const Object& object : document->objects) {
          if (document->source.position(object.begin).line == 0) std::abort();
        }
      } catch (const ReadError& error) {
        if (error.position.line == 0) std::abort();
      }
    }
  }
  return 0;
}
