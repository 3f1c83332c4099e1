// The input is a stream of CRDs and objects. The CRDs are loaded, and then every object is judged: as a create, and as
// an update of the object before it. Last, the kinds are explained and their classes generated.
#include <cstdlib>
#include <stdexcept>

#include "core/typed/explain.h"
#include "core/typed/go.h"
#include "core/typed/kinds.h"
#include "core/typed/python.h"
#include "fuzz/manifest_mutator.h"

namespace {

void describe_kinds(const kubelith::Validator& validator) {
  using namespace kubelith::typed;
  kubelith::Arena arena;
  try {
    const std::string source = python_source(validator) + go_source(validator, "widgets");
    if (source.find('\0') != std::string::npos) std::abort();
    python_classes(arena, validator);
    for (const KnownKind& kind : custom_kinds(validator)) {
      explain(arena, validator, {kind.name, kind.api_version, "", -1});
      explain(arena, validator, {kubelith::concat(kind.plural, ".spec"), "", "", 1});
    }
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace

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
  describe_kinds(validator);
  return 0;
}
