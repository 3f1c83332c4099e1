#pragma once

#include <cstddef>
#include <string_view>

#include "core/base/arena.h"

namespace kubelith {

// For finding repeats and references in users' lists: no allocation while small, a hash table in `arena` after that.
// It borrows its strings.
class StringSet {
 public:
  explicit StringSet(Arena& arena) : arena_(arena) {}

  // False if `text` was there already.
  bool insert(std::string_view text);
  bool contains(std::string_view text) const { return position(text) != kNotFound; }
  // How many strings had been inserted before `text`, or kNotFound. This makes the set an index into a list.
  size_t position(std::string_view text) const;
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  static constexpr size_t kNotFound = ~size_t{0};

 private:
  static constexpr size_t kInline = 8;
  struct Slot {
    const char* data;
    unsigned size;
    unsigned rank;  // position + 1; 0 in a free slot
    std::string_view text() const { return {data, size}; }
  };

  Slot* probe(std::string_view text) const;
  void grow();

  Arena& arena_;
  size_t size_ = 0;
  size_t capacity_ = 0;  // of `table_`
  Slot* table_ = nullptr;
  Slot inline_[kInline];
};

}  // namespace kubelith
