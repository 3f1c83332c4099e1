#include "bindings/python/json_string.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "core/base/text.h"
#include "core/codec/json_pieces.h"

namespace kubelith::python {
namespace {

// Where the ASCII that starts at `at` ends.
size_t end_of_ascii(std::string_view text, size_t at) {
  for (uint64_t words[4]; at + sizeof(words) <= text.size(); at += sizeof(words)) {
    std::memcpy(words, text.data() + at, sizeof(words));
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0) break;
  }
  while (at < text.size() && static_cast<uint8_t>(text[at]) < 0x80) ++at;
  return at;
}

// Writes straight into the str, since touching a second buffer's pages would cost as much as the writing.
// No other thread knows of the str yet, so only changing its size needs the GIL.
class AsciiBuilder {
 public:
  void add(std::string_view json) {
    if (size_ != 0 && !released_) released_.emplace();
    for (size_t at = 0; at < json.size();) {
      const size_t begin = std::exchange(at, end_of_ascii(json, at));
      add_ascii(json.substr(begin, at - begin));
      if (at == json.size()) return;
      const char32_t character = next_character(json, at);
      if (character > 0xffff) add_escape(0xd800 + ((character - 0x10000) >> 10));
      add_escape(character > 0xffff ? 0xdc00 + (character & 0x3ff) : character);
    }
  }

  Ref take() {
    resize(size_);
    return std::move(string_);
  }

 private:
  // Room that is never written costs only addresses, and each step must wait for the GIL.
  static constexpr size_t kGrowth = 8;
  static constexpr size_t kLongestStep = size_t{256} << 20;

  void add_escape(char32_t unit) {
    constexpr std::string_view kHex = "0123456789abcdef";
    const char escape[] = {'\\', 'u', kHex[unit >> 12], kHex[unit >> 8 & 15], kHex[unit >> 4 & 15], kHex[unit & 15]};
    add_ascii({escape, sizeof(escape)});
  }

  void add_ascii(std::string_view text) {
    if (text.size() > capacity_ - size_) resize(size_ + text.size() + std::min(size_ * kGrowth, kLongestStep));
    std::copy(text.begin(), text.end(), data_ + size_);
    size_ += text.size();
  }

  void resize(size_t capacity) {
    released_.reset();
    const auto length = static_cast<Py_ssize_t>(capacity);
    PyObject* string = string_ ? string_.release() : PyUnicode_New(length, 0x7f);
    const int status = string != nullptr ? PyUnicode_Resize(&string, length) : 0;
    string_ = Ref::take(string);
    check(status);
    data_ = static_cast<char*>(PyUnicode_DATA(string));
    capacity_ = capacity;
  }

  Ref string_;
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::optional<WithoutGil> released_;  // last, so that the GIL is back before string_ goes
};

}  // namespace

Ref make_json_string(Value value, int indent) {
  AsciiBuilder builder;
  write_json_pieces([&](std::string_view piece) { builder.add(piece); }, value, indent);
  return builder.take();
}

}  // namespace kubelith::python
