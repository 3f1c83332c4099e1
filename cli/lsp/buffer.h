// The text of a file that is open in the editor, and positions in it as the protocol counts them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/json_writer.h"
#include "cli/library.h"
#include "cli/outline.h"

namespace kubelith::cli::lsp {

enum class Encoding : uint8_t { Utf8, Utf16, Utf32 };

class Buffer {
 public:
  Buffer(std::string text, Encoding encoding);

  const std::string& text() const { return text_; }
  // An item of `contentChanges`.
  void change(Value change);

  // What lies past the end of a line or of the text is that end.
  size_t offset_of(Value position) const;
  Span span_of(Value range) const;
  // Of a finding: both count from 1, and columns count characters.
  size_t offset_of(uint32_t line, uint32_t column) const;
  // Counted from 0, and without its line break.
  size_t line_of(size_t offset) const;
  Span line(size_t number) const;

  void write_range(JsonWriter& json, Span span) const;

 private:
  // How long the text before `offset` is, in each encoding.
  struct Mark {
    size_t offset = 0;
    std::array<size_t, 3> units{};
  };

  // Adds the starts of the lines whose breaks end in `span`.
  void find_line_starts(Span span, std::vector<size_t>& starts) const;
  const std::vector<Mark>& marks() const;
  size_t units_before(size_t offset, Encoding encoding) const;
  size_t units_in(Span span, Encoding encoding) const;
  size_t advance(Span line, size_t units, Encoding encoding) const;
  void write_position(JsonWriter& json, size_t offset) const;

  std::string text_;
  Encoding encoding_;
  std::vector<size_t> line_starts_;
  mutable std::vector<Mark> marks_;  // made for a long line, so that no position in it is counted from its start
};

}  // namespace kubelith::cli::lsp
