// A long list, read as many short ones: threads can share the work, and only a part is in memory at a time.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "core/codec/reader.h"

namespace kubelith {

// The text is cut where an item seems to start, and each part is read between the list's own head and tail. A part
// that starts at an item can only be read if it also ends at one. So if all parts can be read, they hold just the
// items that reading the whole in kubectl mode would give.
class ListParts {
 public:
  struct Part {
    std::shared_ptr<Document> document;  // null if there is no item in it
    Position begin;                      // where the part starts and ends in that document's text
    Position end;
  };

  static constexpr size_t kLeastPartBytes = 1 << 10;

  // Nothing unless `text`, which is borrowed, has the look of one long list.
  static std::optional<ListParts> of(std::string_view text, StreamPlace::Syntax syntax, size_t part_bytes = 96 << 10);

  size_t size() const;
  // The parts in [first, last), as one. Nothing if they are not whole items, or need the rest of the list.
  std::optional<Part> read(size_t first, size_t last) const;
  // Roughly the text of those parts.
  std::string_view text_of(size_t first, size_t last) const;

 private:
  bool find_json_items();
  bool find_yaml_items();
  size_t start_in(size_t index) const;
  size_t start_from(size_t index) const;
  std::shared_ptr<Document> read_between_ends(std::string_view items) const;

  std::string_view text_;
  size_t part_bytes_ = 0;
  bool is_json_ = false;
  size_t begin_ = 0;  // of the items in text_
  size_t end_ = 0;
  std::string_view opening_;  // how the first item starts
  size_t member_count_ = 0;   // of the list itself
};

}  // namespace kubelith
