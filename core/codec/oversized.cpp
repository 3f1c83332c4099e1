#include "core/codec/oversized.h"

#include <algorithm>
#include <cstdint>

namespace kubelith {
namespace {

constexpr size_t kNoStart = std::string_view::npos;
constexpr size_t kStep = size_t{2} << 20;
constexpr size_t kBlock = 1024;
constexpr size_t kLongestGap = 4096;

bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

size_t skip_blanks(std::string_view bytes, size_t at) {
  for (const size_t end = std::min(bytes.size(), at + kLongestGap); at < end && is_blank(bytes[at]);) ++at;
  return at;
}

size_t skip_blanks_before(std::string_view bytes, size_t at) {
  for (const size_t end = at - std::min(at, kLongestGap); at > end && is_blank(bytes[at - 1]);) --at;
  return at;
}

// Reads three bytes past the block. Compilers turn this into vector code, several times as fast as memmem.
bool block_has_separator(const char* block) {
  uint8_t closest = 0xFF;
  for (size_t i = 0; i < kBlock; ++i) {
    const auto difference =
        static_cast<uint8_t>((block[i] ^ '\n') | (block[i + 1] ^ '-') | (block[i + 2] ^ '-') | (block[i + 3] ^ '-'));
    closest = std::min(closest, difference);
  }
  return closest == 0;
}

// These two give the start of the last document whose predecessor has its last byte in [begin, end).

size_t after_last_separator(std::string_view bytes, size_t begin, size_t end) {
  for (; end > begin; end -= kBlock) {
    if (end + 3 <= bytes.size() && !block_has_separator(bytes.data() + end - kBlock)) continue;
    const size_t found = bytes.substr(end - kBlock, kBlock + 3).rfind("\n---");
    if (found == kNoStart) continue;
    const size_t line = end - kBlock + found + 1;
    return line + bytes.substr(line, kLongestGap).find('\n') + 1;
  }
  return kNoStart;
}

// In JSON, only the gap between two documents has a closing brace, an opening one and a key.
size_t after_last_json_gap(std::string_view bytes, size_t begin, size_t end) {
  const std::string_view text = bytes.substr(0, end);
  size_t last = kNoStart;
  for (size_t close = text.find('}', begin); close != kNoStart; close = text.find('}', close + 1)) {
    size_t open = close + 1;
    while (open < bytes.size() && is_blank(bytes[open])) ++open;
    if (bytes.substr(open).starts_with('{') && bytes.substr(skip_blanks(bytes, open + 1)).starts_with('"')) last = open;
  }
  return last;
}

class Search {
 public:
  Search(std::string_view bytes, const std::function<void(std::string_view)>& passed)
      : bytes_(bytes), passed_(passed), is_json_(bytes.substr(skip_blanks(bytes, 0)).starts_with('{')) {}

  std::optional<Oversized> run() const {
    const size_t end = is_json_ ? skip_blanks_before(bytes_, bytes_.size()) : bytes_.size();
    for (size_t start = is_json_ ? skip_blanks(bytes_, 0) : 0; start + kMaxDocumentBytes < end;) {
      const size_t later = last_start_in_reach(start);
      if (later == kNoStart) return Oversized{start, too_large(position_of(start))};
      start = later;
    }
    return std::nullopt;
  }

 private:
  // Backwards, so that a stream of small documents is hardly touched.
  size_t last_start_in_reach(size_t start) const {
    for (size_t end = start + kMaxDocumentBytes; end > start; end -= kStep) {
      size_t found = after_last_separator(bytes_, end - kStep, end);
      if (found == kNoStart && is_json_) found = after_last_json_gap(bytes_, end - kStep, end);
      // Looking past the end of this step has touched the one after it again.
      if (passed_) passed_(bytes_.substr(end - kStep, 3 * kStep));
      if (found != kNoStart) return found;
    }
    return kNoStart;
  }

  Position position_of(size_t offset) const {
    Position position{1, 1};
    for (size_t at = 0; at < offset; at += kStep) {
      const std::string_view part = bytes_.substr(at, std::min(kStep, offset - at));
      position = position.after(part);
      if (passed_) passed_(part);
    }
    return position;
  }

  std::string_view bytes_;
  const std::function<void(std::string_view)>& passed_;
  bool is_json_;
};

}  // namespace

std::optional<Oversized> find_oversized(std::string_view bytes, const std::function<void(std::string_view)>& passed) {
  // UTF-16 is measured once it is UTF-8.
  if (bytes.size() <= kMaxDocumentBytes || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return std::nullopt;
  }
  return Search(bytes, passed).run();
}

ReadError too_large(Position start) {
  return {"too-large", start, "this document is over the limit of 2 GiB; split it into a stream of documents"};
}

ReadError object_too_large(Position start) {
  return {"object-too-large", start,
          "this object is too large to read for judging; the server's limit for a request is 3 MiB, so split it up"};
}

bool is_object_too_large(const ReadError& error) { return std::string_view(error.rule) == "object-too-large"; }

}  // namespace kubelith
