#include "cli/lsp/buffer.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith::cli::lsp {
namespace {

constexpr std::string_view kLeadingMark = "\xEF\xBB\xBF";

// Moves `at` past one character.
size_t units_of_next(std::string_view text, size_t& at, Encoding encoding) {
  const size_t start = at;
  const char32_t character = next_character(text, at);
  if (encoding == Encoding::Utf8) return at - start;
  return encoding == Encoding::Utf16 && character > 0xFFFF ? 2 : 1;
}

size_t count_from(Value value) { return static_cast<size_t>(std::max<int64_t>(number_of(value), 0)); }

}  // namespace

int64_t number_of(Value value) {
  int64_t number = 0;
  return kl_value_int(value.handle, &number) == KL_OK ? number : 0;
}

Buffer::Buffer(std::string text, Encoding encoding) : text_(std::move(text)), encoding_(encoding) { index_lines(); }

void Buffer::index_lines() {
  line_starts_.assign(1, 0);
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) line_starts_.push_back(i + 1);
  }
}

void Buffer::change(Value change) {
  const Span span = change["range"].is_map() ? span_of(change["range"]) : Span{0, text_.size()};
  text_.replace(span.begin, span.end - span.begin, change["text"].text());
  index_lines();
}

size_t Buffer::line_of(size_t offset) const {
  return static_cast<size_t>(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) -
                             line_starts_.begin()) -
         1;
}

Span Buffer::line(size_t number) const {
  if (number >= line_starts_.size()) return {text_.size(), text_.size()};
  Span span{line_starts_[number], number + 1 < line_starts_.size() ? line_starts_[number + 1] : text_.size()};
  while (!span.empty() && (text_[span.end - 1] == '\n' || text_[span.end - 1] == '\r')) --span.end;
  return span;
}

size_t Buffer::advance(Span line, size_t units, Encoding encoding) const {
  size_t at = line.begin;
  for (size_t counted = 0; counted < units && at < line.end;) counted += units_of_next(text_, at, encoding);
  return at;
}

size_t Buffer::offset_of(Value position) const {
  return advance(line(count_from(position["line"])), count_from(position["character"]), encoding_);
}

Span Buffer::span_of(Value range) const {
  const size_t begin = offset_of(range["start"]);
  return {begin, std::max(begin, offset_of(range["end"]))};
}

size_t Buffer::offset_of(uint32_t line, uint32_t column) const {
  Span span = this->line(std::max(line, 1U) - 1);
  if (span.begin == 0 && text_.starts_with(kLeadingMark)) span.begin = kLeadingMark.size();
  return advance(span, std::max(column, 1U) - 1, Encoding::Utf32);
}

void Buffer::write_position(JsonWriter& json, size_t offset) const {
  const size_t number = line_of(offset);
  size_t units = 0;
  for (size_t at = line_starts_[number]; at < offset;) units += units_of_next(text_, at, encoding_);
  json.open_object();
  json.key("line").number(static_cast<int64_t>(number));
  json.key("character").number(static_cast<int64_t>(units));
  json.close();
}

void Buffer::write_range(JsonWriter& json, Span span) const {
  json.open_object();
  write_position(json.key("start"), span.begin);
  write_position(json.key("end"), span.end);
  json.close();
}

}  // namespace kubelith::cli::lsp
