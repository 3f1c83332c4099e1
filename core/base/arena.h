#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

namespace kubelith {

// Hands out memory that is freed all at once. Nothing in it is ever destructed.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Uninitialised room for `count` objects, aligned to 8.
  template <class T>
  T* allocate(size_t count = 1) {
    static_assert(alignof(T) <= kAlignment);
    const size_t bytes = (count * sizeof(T) + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > static_cast<size_t>(end_ - next_)) grow(bytes);
    void* memory = next_;
    next_ += bytes;
    return static_cast<T*>(memory);
  }

  std::string_view copy(std::string_view text) {
    if (text.empty()) return "";
    return {static_cast<char*>(std::memcpy(allocate<char>(text.size()), text.data(), text.size())), text.size()};
  }

  // Forgets all that was allocated, and keeps the newest block for what comes next.
  void reset();

 private:
  static constexpr size_t kAlignment = 8;
  struct Block {
    Block* older;
    size_t size;
  };

  void grow(size_t bytes);
  static void free_blocks(Block* block);

  Block* newest_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace kubelith
