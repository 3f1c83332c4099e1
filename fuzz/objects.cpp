// The last object of the input is judged as a create, and as an update of the object before it.
#include <cstdlib>
#include <deque>

#include "fuzz/manifest_mutator.h"

namespace kubelith::fuzz {
namespace {

void judge(const Validator& validator, Subject subject, Subject previous) {
  Arena scratch;
  Value stored;
  const Report report = validator.dry_run(scratch, subject, previous, stored);
  if (report.errors.empty() == stored.is_absent()) std::abort();
  for (const Finding& error : report.errors) {
    if (error.message.empty() || error.position.line == 0) std::abort();
  }
  if (stored.is_absent()) return;
  // What would be stored can be written and read again.
  std::string text;
  write_json(text, stored);
  Reader(text, nullptr, InputMode::Server).next();
}

void exercise(std::string_view text) {
  static std::deque<Validator> validators;
  while (validators.size() < kSettings) validators.emplace_back(options_of(validators.size()));
  const Documents documents = read_all(text);
  Subject previous;
  Subject last;
  for (const auto& document : documents) {
    for (const Object& object : document->objects) previous = std::exchange(last, {document.get(), &object});
  }
  if (last) judge(validators[setting_of(text)], last, {});
  if (previous) judge(validators[setting_of(text)], last, previous);
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kubelith::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
