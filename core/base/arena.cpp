#include "core/base/arena.h"

#include <algorithm>
#include <new>

namespace kubelith {
namespace {
constexpr size_t kFirstBlock = size_t{8} << 10;
constexpr size_t kLargestBlock = size_t{4} << 20;
}  // namespace

Arena::~Arena() { free_blocks(newest_); }

void Arena::free_blocks(Block* block) {
  while (block != nullptr) {
    Block* older = block->older;
    ::operator delete(block);
    block = older;
  }
}

void Arena::reset() {
  if (newest_ == nullptr) return;
  free_blocks(newest_->older);
  newest_->older = nullptr;
  next_ = reinterpret_cast<char*>(newest_ + 1);
}

void Arena::grow(size_t bytes) {
  const size_t size = std::max(bytes, newest_ == nullptr ? kFirstBlock : std::min(newest_->size * 2, kLargestBlock));
  newest_ = new (::operator new(sizeof(Block) + size)) Block{newest_, size};
  next_ = reinterpret_cast<char*>(newest_ + 1);
  end_ = next_ + size;
}

}  // namespace kubelith
