// Myers' algorithm: "An O(ND) Difference Algorithm and Its Variations", 1986.
#include "core/merge/alignment.h"

#include <algorithm>

namespace kubelith::merge {
namespace {

constexpr size_t kMaxEdits = 1000;

// How far into the first sequence a path gets with some edits, by the number of those that are removals.
using Reach = std::vector<size_t>;

bool ends_in_removal(const Reach& before, size_t removals) {
  return removals == before.size() || (removals > 0 && before[removals - 1] >= before[removals]);
}

std::vector<Edit> trace_back(const std::vector<Reach>& reaches, size_t removals) {
  std::vector<Edit> edits;
  for (size_t count = reaches.size() - 1; count > 0; --count) {
    const Reach& before = reaches[count - 1];
    const size_t removed = ends_in_removal(before, removals) ? 1 : 0;
    removals -= removed;
    const size_t from = before[removals];
    Edit edit{from, removed, from + (count - 1) - 2 * removals, 1 - removed};
    if (!edits.empty() && edits.back().from == edit.from + edit.removed && edits.back().to == edit.to + edit.added) {
      edit.removed += edits.back().removed;
      edit.added += edits.back().added;
      edits.pop_back();
    }
    edits.push_back(edit);
  }
  std::reverse(edits.begin(), edits.end());
  return edits;
}

}  // namespace

std::vector<Edit> align(std::span<const std::string_view> from, std::span<const std::string_view> to) {
  while (!from.empty() && !to.empty() && from.back() == to.back()) {
    from = from.first(from.size() - 1);
    to = to.first(to.size() - 1);
  }
  std::vector<Reach> reaches;
  for (size_t count = 0; count <= kMaxEdits; ++count) {
    reaches.emplace_back(count + 1);
    for (size_t removals = 0; removals <= count; ++removals) {
      size_t x = 0;
      if (count > 0) {
        const Reach& before = reaches[count - 1];
        x = ends_in_removal(before, removals) ? before[removals - 1] + 1 : before[removals];
      }
      size_t y = x + count - 2 * removals;
      for (; x < from.size() && y < to.size() && from[x] == to[y]; ++x) ++y;
      reaches[count][removals] = x;
      if (x == from.size() && y == to.size()) return trace_back(reaches, removals);
    }
  }
  const size_t start = reaches[0][0];
  return {{start, from.size() - start, start, to.size() - start}};
}

}  // namespace kubelith::merge
