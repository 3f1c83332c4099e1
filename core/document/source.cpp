#include "core/document/source.h"

#include <algorithm>
#include <cstring>

namespace kubelith {
namespace {

constexpr size_t kCheckpointStep = 4096;

uint32_t characters_in(std::string_view text) {
  // Eight bytes at a time, since a whole list of objects may be one line.
  constexpr uint64_t kLowBits = 0x0101010101010101;
  size_t continuations = 0;
  size_t i = 0;
  for (uint64_t word = 0; i + sizeof word <= text.size(); i += sizeof word) {
    std::memcpy(&word, text.data() + i, sizeof word);
    continuations += ((word >> 7 & ~word >> 6 & kLowBits) * kLowBits) >> 56;
  }
  for (; i < text.size(); ++i) continuations += (text[i] & 0xc0) == 0x80 ? 1 : 0;
  return static_cast<uint32_t>(text.size() - continuations);
}

}  // namespace

Position Position::after(std::string_view text) const {
  Position position = *this;
  for (size_t line_break = 0; (line_break = text.find('\n')) != std::string_view::npos;) {
    position = {position.line + 1, 1};
    text.remove_prefix(line_break + 1);
  }
  position.column += characters_in(text);
  return position;
}

Position Source::position(uint32_t offset) const {
  if (!marks.empty()) {
    const auto next =
        std::partition_point(marks.begin() + 1, marks.end(), [&](const Mark& mark) { return mark.offset <= offset; });
    return next[-1].position;
  }
  if (offset < kCheckpointStep) return start.after(json.substr(0, offset));
  const std::lock_guard lock(checkpoints_mutex_);
  if (checkpoints_.empty()) checkpoints_.push_back(start);
  const size_t step = offset / kCheckpointStep;
  while (checkpoints_.size() <= step) {
    checkpoints_.push_back(
        checkpoints_.back().after(json.substr((checkpoints_.size() - 1) * kCheckpointStep, kCheckpointStep)));
  }
  return checkpoints_[step].after(json.substr(step * kCheckpointStep, offset % kCheckpointStep));
}

}  // namespace kubelith
