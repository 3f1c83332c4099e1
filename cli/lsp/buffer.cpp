#include "cli/lsp/buffer.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith::cli::lsp {
namespace {

constexpr std::string_view kLeadingMark = "\xEF\xBB\xBF";
constexpr size_t kBytesBetweenMarks = 1024;

// Moves `at` past one character.
size_t units_of_next(std::string_view text, size_t& at, Encoding encoding) {
  const size_t start = at;
  const char32_t character = next_character(text, at);
  if (encoding == Encoding::Utf8) return at - start;
  return encoding == Encoding::Utf16 && character > 0xFFFF ? 2 : 1;
}

size_t count_from(Value value) { return static_cast<size_t>(std::max<int64_t>(value.integer(), 0)); }

}  // namespace

Buffer::Buffer(std::string text, Encoding encoding) : text_(std::move(text)), encoding_(encoding), line_starts_{0} {
  find_line_starts({0, text_.size()}, line_starts_);
}

void Buffer::find_line_starts(Span span, std::vector<size_t>& starts) const {
  for (size_t i = span.begin; i < span.end; ++i) {
    if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) starts.push_back(i + 1);
  }
}

void Buffer::change(Value change) {
  const Span span = change["range"].is_map() ? span_of(change["range"]) : Span{0, text_.size()};
  const std::string_view added = change["text"].text();
  text_.replace(span.begin, span.end - span.begin, added);
  marks_.clear();
  // A carriage return just before the change may have gained or lost its line feed.
  const size_t from = span.begin - std::min<size_t>(span.begin, 1);
  std::vector<size_t> starts;
  find_line_starts({from, span.begin + added.size()}, starts);
  const auto first = std::upper_bound(line_starts_.begin(), line_starts_.end(), from);
  const auto last = std::upper_bound(first, line_starts_.end(), span.end);
  for (auto later = last; later != line_starts_.end(); ++later) *later = *later - span.end + span.begin + added.size();
  line_starts_.insert(line_starts_.erase(first, last), starts.begin(), starts.end());
}

const std::vector<Buffer::Mark>& Buffer::marks() const {
  if (!marks_.empty()) return marks_;
  marks_.emplace_back();
  for (Mark mark; mark.offset < text_.size();) {
    const size_t pairs = units_of_next(text_, mark.offset, Encoding::Utf16);
    mark.units = {mark.offset, mark.units[1] + pairs, mark.units[2] + 1};
    if (mark.offset - marks_.back().offset >= kBytesBetweenMarks) marks_.push_back(mark);
  }
  return marks_;
}

size_t Buffer::units_before(size_t offset, Encoding encoding) const {
  const auto is_before = [&](const Mark& mark) { return mark.offset <= offset; };
  const Mark& mark = *(std::partition_point(marks().begin(), marks().end(), is_before) - 1);
  return mark.units[static_cast<size_t>(encoding)] + units_in({mark.offset, offset}, encoding);
}

size_t Buffer::units_in(Span span, Encoding encoding) const {
  size_t units = 0;
  for (size_t at = span.begin; at < span.end;) units += units_of_next(text_, at, encoding);
  return units;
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
  if (units > kBytesBetweenMarks && line.end - line.begin > kBytesBetweenMarks) {
    const auto index = static_cast<size_t>(encoding);
    const size_t wanted = units_before(line.begin, encoding) + std::min(units, line.end - line.begin);
    const auto is_before = [&](const Mark& mark) { return mark.units[index] <= wanted && mark.offset <= line.end; };
    const Mark& mark = *(std::partition_point(marks().begin(), marks().end(), is_before) - 1);
    at = mark.offset;
    units = wanted - mark.units[index];
  }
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
  const size_t start = line_starts_[number];
  const size_t units = offset - start > kBytesBetweenMarks
                           ? units_before(offset, encoding_) - units_before(start, encoding_)
                           : units_in({start, offset}, encoding_);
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
