#include "core/base/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace kubelith {
namespace {
constexpr size_t kFirstBlock = size_t{8} << 10;
constexpr size_t kHugeBlock = size_t{4} << 20;
constexpr size_t kLargestBlock = size_t{16} << 20;

// Faulting in small pages would take longer than filling them. This is only advice, so failure does not matter.
void ask_for_huge_pages([[maybe_unused]] char* begin, [[maybe_unused]] char* end) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t kHugePage = size_t{2} << 20;
  char* first = begin + (-reinterpret_cast<uintptr_t>(begin) & (kHugePage - 1));
  if (first < end) madvise(first, (end - first) & ~(kHugePage - 1), MADV_HUGEPAGE);
#endif
}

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
  if (size >= kHugeBlock) ask_for_huge_pages(next_, end_);
}

}  // namespace kubelith
