// simdjson's first stage, run on one cache-sized window of a text at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace kubelith {

inline constexpr ptrdiff_t kWindowBytes = 32 << 10;

// Called along the walk of one window, this has the next one in cache by the time that it is indexed.
inline void prefetch_next_window(const char* at) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(at) + kWindowBytes), 0, 3);
}

// A stretch of JSON that begins and ends outside any string. It is valid UTF-8, and its strings are
// closed and free of control characters. Nothing else about it has been checked.
struct Window {
  const char* begin = nullptr;
  const char* end = nullptr;
  // Where each token starts, counted from `begin`. *last_token is the window's length.
  const uint32_t* first_token = nullptr;
  const uint32_t* last_token = nullptr;
  // If the window ends early because of what follows: where the fault is, and what it is.
  const char* fault = nullptr;
  const char* fault_rule = nullptr;
  const char* fault_message = nullptr;
  // It is empty, because its first token is longer than was allowed.
  bool is_too_long = false;
};

class StructuralIndex {
 public:
  StructuralIndex();
  ~StructuralIndex();

  // The window that starts at `begin`. It is valid until the next call.
  Window next_window(const char* begin, const char* text_end, size_t longest_token);

 private:
  struct Kernel;
  bool index(Window& window);

  std::unique_ptr<Kernel> kernel_;
};

}  // namespace kubelith
