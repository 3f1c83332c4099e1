// Whatever compiles, with or without type checks, runs within its budget and gives the same result twice.
#include <cstdint>
#include <cstdlib>

#include "core/codec/json_reader.h"
#include "tests/core/cel/sample.h"

namespace kubelith::cel {
namespace {

constexpr uint64_t kLimit = 20'000;

void exercise(const Program& program) {
  if (program.error() != nullptr) return;
  Arena arena;
  const Datum self = Datum::of_document(arena, read_json(arena, sample::kJson), sample::kSelf);
  const Evaluation first = program.evaluate(arena, {&self, 1}, kLimit);
  const Evaluation second = program.evaluate(arena, {&self, 1}, kLimit);
  if (first.exceeded_limit != (first.cost > kLimit)) std::abort();
  if (first.value.kind() != second.value.kind() || first.cost != second.cost) std::abort();
}

}  // namespace
}  // namespace kubelith::cel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith::cel;
  Environment environment = sample::kEnvironment;
  environment.release = kubelith::kNewestRelease;
  environment.is_stored = environment.has_bind = true;
  const std::string_view expression(reinterpret_cast<const char*>(data), size);
  exercise(Program::compile(expression, environment));
  exercise(Program::compile_unchecked(expression, environment));
  return 0;
}
