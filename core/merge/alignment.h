// Which elements two sequences have in common, for showing what changed between them.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace kubelith::merge {

// Elements of the first sequence that give way to elements of the second. One of the two runs may be empty.
struct Edit {
  size_t from;
  size_t removed;
  size_t to;
  size_t added;
};

// The fewest edits, in order. Sequences that differ in over a thousand elements give one edit for all between their
// common start and end.
std::vector<Edit> align(std::span<const std::string_view> from, std::span<const std::string_view> to);

}  // namespace kubelith::merge
