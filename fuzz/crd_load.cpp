// The input is a stream of CRDs and objects. The CRDs are loaded, and then every object is judged: as a create, and as
// an update of the object before it.
#include <cstdlib>

#include "fuzz/manifest_mutator.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const fuzz::Documents documents = fuzz::read_all(text);
  ValidatorOptions options = fuzz::options_of(fuzz::setting_of(text));
  for (const auto& document : documents) add_schemas(options, "input", document, document->objects, true);

  const Validator validator(options);
  Subject previous;
  for (const auto& document : documents) {
    for (const Object& object : document->objects) {
      const Subject subject{document.get(), &object};
      Arena scratch;
      Value stored;
      const bool is_valid = validator.dry_run(scratch, subject, {}, stored).errors.empty();
      if (is_valid == stored.is_absent()) std::abort();
      if (previous) validator.check(scratch, subject, previous);
      previous = subject;
    }
  }
  return 0;
}
