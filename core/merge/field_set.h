// Sets of paths into an object, as managedFields holds them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/value.h"

namespace kubelith::merge {

// One step of a path. The kinds are in the order that the server writes them.
struct FieldStep {
  enum Kind : uint8_t {
    Field,  // the text is a member's name
    Key,    // the keys of a list's item, as an object in Go's JSON
    Item,   // an item of a set, in Go's JSON
    Index,  // a position; nothing makes these any more
  };
  Kind kind = Field;
  std::string_view text;

  bool operator==(const FieldStep&) const = default;
};

// Negative, zero or positive.
int compare_steps(const FieldStep& a, const FieldStep& b);

struct Branch;

// A tree in an arena that never changes, so sets share their parts. No branch is empty.
struct FieldSet {
  const Branch* first = nullptr;  // sorted by step
  uint32_t count = 0;
  bool has_self = false;  // whether the path that leads here is itself in the set

  bool empty() const { return !has_self && count == 0; }
  std::span<const Branch> branches() const;
  // Empty if there is no such branch.
  FieldSet below(const FieldStep& step) const;
  FieldSet below(std::string_view field) const { return below(FieldStep{FieldStep::Field, field}); }
};

struct Branch {
  FieldStep step;
  FieldSet set;
};

inline std::span<const Branch> FieldSet::branches() const { return {first, count}; }

inline constexpr FieldSet kOnlySelf{.has_self = true};

// Builds the sets of a walk over a tree: open() a level, add() its branches in any order, then close() it.
class FieldSetBuilder {
 public:
  explicit FieldSetBuilder(Arena& arena) : arena_(arena) { pending_.reserve(kUsualSize); }

  size_t open() const { return pending_.size(); }
  void add(const FieldStep& step, FieldSet set) {
    if (!set.empty()) pending_.push_back({step, set});
  }
  FieldSet close(size_t level, bool has_self);

 private:
  static constexpr size_t kUsualSize = 24;

  Arena& arena_;
  std::vector<Branch> pending_;
};

// The set of one path of field names.
FieldSet set_of_path(Arena& arena, std::span<const std::string_view> fields);
inline FieldSet set_of_path(Arena& arena, std::initializer_list<std::string_view> fields) {
  return set_of_path(arena, std::span(fields.begin(), fields.size()));
}

FieldSet united(Arena& arena, FieldSet a, FieldSet b);
// For many sets, which one after another would take quadratic time.
FieldSet united(Arena& arena, std::span<const FieldSet> sets);
FieldSet common(Arena& arena, FieldSet a, FieldSet b);
FieldSet without(Arena& arena, FieldSet a, FieldSet b);
// Also without all that lies below a path of `b`.
FieldSet without_subtrees(Arena& arena, FieldSet a, FieldSet b);
bool same_paths(FieldSet a, FieldSet b);

// Calls `visit(steps)` for each path, in order.
template <class Visit>
void for_each_path(FieldSet set, std::vector<FieldStep>& steps, Visit&& visit) {
  if (set.has_self) visit(std::span<const FieldStep>(steps));
  for (const Branch& branch : set.branches()) {
    steps.push_back(branch.step);
    for_each_path(branch.set, steps, visit);
    steps.pop_back();
  }
}

// As the server names a path in a conflict: .spec.containers[name="app"].image
std::string spell_path(std::span<const FieldStep> steps);

// From and to the `fieldsV1` of an entry of managedFields. Reading throws merge::Error, and borrows from `fields`.
FieldSet read_fields(Arena& arena, Value fields);
Value write_fields(Arena& arena, FieldSet set);

}  // namespace kubelith::merge
