// Any text either compiles or is refused with a place in it. The first byte chooses the environment.
#include <cstdint>
#include <cstdlib>

#include "tests/core/cel/sample.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith::cel;
  if (size == 0) return 0;
  static constexpr Type kObject{.kind = Kind::Object, .name = "Object", .is_open = true, .is_constructible = true};
  static constexpr const Type* kNamedTypes[] = {&kObject};
  Environment environment = sample::kEnvironment;
  environment.release = kubelith::kOldestRelease + data[0] % 6;
  environment.is_stored = (data[0] & 8) != 0;
  environment.has_bind = environment.has_json_patch = (data[0] & 16) != 0;
  environment.named_types = kNamedTypes;
  if ((data[0] & 32) != 0) environment.size_root = nullptr;

  const Program program = Program::compile({reinterpret_cast<const char*>(data) + 1, size - 1}, environment);
  const CompileError* error = program.error();
  const bool is_sound = error != nullptr ? !error->message.empty() && error->line <= size && error->column <= size
                                         : !describe(program.result_type()).empty();
  if (!is_sound) std::abort();
  return 0;
}
