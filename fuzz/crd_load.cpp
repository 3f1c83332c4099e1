// The input is a stream of CRDs and objects. The CRDs are loaded, and then every object is judged: as a create, and as
// an update of the object before it.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/codec/reader.h"
#include "core/pipeline/schema_files.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith;
  std::vector<std::shared_ptr<const Document>> documents;
  ValidatorOptions options;
  options.release = static_cast<Release>(kOldestRelease + size % (kNewestRelease - kOldestRelease + 1));
  try {
    Reader reader(std::string_view(reinterpret_cast<const char*>(data), size), nullptr, InputMode::Kubectl);
    while (std::shared_ptr<const Document> document = reader.next()) {
      add_schemas(options, "input", document, document->objects, true);
      documents.push_back(std::move(document));
    }
  } catch (const ReadError&) {
    return 0;
  }

  const Validator validator(options);
  Subject previous;
  for (const auto& document : documents) {
    for (const Object& object : document->objects) {
      const Subject subject{document.get(), &object};
      Arena scratch;
      Value stored;
      const bool is_valid = validator.dry_run(scratch, subject, {}, stored).errors.empty();
      if (is_valid == stored.is_absent()) __builtin_trap();
      if (previous) validator.check(scratch, subject, previous);
      previous = subject;
    }
  }
  return 0;
}
