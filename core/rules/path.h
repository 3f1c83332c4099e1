#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>

#include "core/document/view.h"

namespace kubelith {

// What a finding is about. A view converts to its own path. Where the server names another field, edit the path:
//   Path(volume.downward_api()).up().child("downwarAPI")
// The line and column are always those of the view that it started from. A Path borrows its text, and nothing is
// worked out until a finding is made.
class Path {
 public:
  struct Edit {
    enum Kind : uint8_t { Up, Child, Index, Key, Replace } kind;
    uint32_t number;  // the index, or the text's size
    const char* data;
    std::string_view text() const { return {data, number}; }
  };

  Path(View view) : anchor_(view.slot()) {}
  template <class Derived>
  requires std::is_base_of_v<View, Derived> Path(Derived view) : anchor_(view.slot()) {}

  // Drops the last steps: a name, an index and a key are one each.
  Path up(uint32_t steps = 1) const { return with({Edit::Up, steps, nullptr}); }
  // Adds `.name`. The name may hold several steps, which then count as one.
  Path child(std::string_view name) const { return with(Edit::Child, name); }
  Path index(size_t position) const { return with({Edit::Index, static_cast<uint32_t>(position), nullptr}); }
  Path key(std::string_view name) const { return with(Edit::Key, name); }
  // Replaces the whole path.
  Path as(std::string_view field) const { return with(Edit::Replace, field); }

  const Value* anchor() const { return anchor_; }
  std::span<const Edit> edits() const { return {edits_, count_}; }

 private:
  static constexpr uint8_t kMaxEdits = 6;

  Path with(Edit::Kind kind, std::string_view text) const {
    return with({kind, static_cast<uint32_t>(text.size()), text.data()});
  }
  Path with(Edit edit) const {
    if (count_ == kMaxEdits) throw std::logic_error("a path has too many edits");
    Path longer = *this;
    longer.edits_[longer.count_++] = edit;
    return longer;
  }

  const Value* anchor_;
  uint8_t count_ = 0;
  Edit edits_[kMaxEdits] = {};
};

}  // namespace kubelith
