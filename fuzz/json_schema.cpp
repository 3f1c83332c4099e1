// The first document is a JSON Schema, and the others are checked by it. They are also the files that it refers to.
#include "core/json_schema/json_schema.h"

#include <cstdlib>
#include <stdexcept>

#include "fuzz/manifest_mutator.h"

namespace kubelith::fuzz {
namespace {

void check(const json_schema::JsonSchema& schema, Value object) {
  for (const Finding& finding : schema.check(object)) {
    if (finding.message.empty() || finding.path.size() > kMaxDepth + 1) std::abort();
  }
}

void exercise(std::string_view text) {
  const Documents documents = read_all(text);
  if (documents.empty()) return;
  size_t fetched = 0;
  const auto fetch = [&](const std::string&) {
    // With no end of files, most of the time would go on reaching the limit of 1,000.
    if (fetched == 2 * documents.size()) throw std::invalid_argument("no such file");
    std::string json;
    write_json(json, documents[fetched++ % documents.size()]->root);
    return json;
  };
  try {
    const json_schema::JsonSchema schema("schemas/first.json", fetch);
    for (const auto& document : std::span(documents).subspan(1)) check(schema, document->root);
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kubelith::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
