// The only file that includes simdjson. It reaches the index through members that simdjson calls private, so their
// types are asserted here, and fuzz/json_reader.cpp compares the reader built on them with simdjson's DOM.
#include "core/codec/structural_index.h"

#include <simdjson.h>

#include <algorithm>
#include <new>
#include <type_traits>

#include "core/base/text.h"

namespace kubelith {
namespace {

using Stage1 = simdjson::internal::dom_parser_implementation;
static_assert(std::is_same_v<decltype(Stage1::structural_indexes), std::unique_ptr<uint32_t[]>>);
static_assert(std::is_same_v<decltype(Stage1::n_structural_indexes), uint32_t>);

// For text with few keys and line breaks. Returns `begin` if no token ends within `longest_token` bytes.
const char* find_cut_between_tokens(const char* begin, const char* text_end, size_t longest_token) {
  const size_t size = text_end - begin;
  size_t cut = 0;
  bool in_string = false;
  for (size_t at = 0; at < size; ++at) {
    const char c = begin[at];
    if (cut >= kWindowBytes || at > longest_token) return begin + cut;
    if (c == '\\') {
      ++at;
    } else if (c == '"') {
      in_string = !in_string;
    } else if (c == '\n' || (!in_string && (c == ',' || c == ':' || c == '[' || c == '{' || c == ' ' || c == '\t'))) {
      cut = at + 1;
    }
  }
  return text_end;
}

// In valid JSON no string holds a line break, and a quote after a letter or digit can only close a string.
const char* find_cut(const char* begin, const char* text_end, size_t longest_token) {
  if (text_end - begin <= kWindowBytes) return text_end;
  const char* limit = begin + std::min(text_end - begin, 8 * kWindowBytes);
  for (const char* at = begin + kWindowBytes; at != limit; ++at) {
    if (*at == '\n' || (*at == '"' && (is_ascii_letter(at[-1]) || is_ascii_digit(at[-1])))) return at + 1;
  }
  return find_cut_between_tokens(begin, text_end, longest_token);
}

bool ends_inside_character(const Window& window) {
  const auto from_end = [&](ptrdiff_t n) { return window.end - window.begin < n ? 0 : window.end[-n] & 0xff; };
  return from_end(1) >= 0xc0 || from_end(2) >= 0xe0 || from_end(3) >= 0xf0;
}

// simdjson does not say where a fault is. This finds it, and ends the window before the string that holds it.
void cut_at_fault(Window& window) {
  const char* open_quote = nullptr;
  const auto stop = [&](const char* at, const char* rule, const char* message) {
    window.end = open_quote != nullptr ? open_quote : at;
    window.fault = at;
    window.fault_rule = rule;
    window.fault_message = message;
  };
  bool escaped = false;
  for (const char* at = window.begin; at < window.end; ++at) {
    const auto byte = static_cast<unsigned char>(*at);
    if (byte >= 0x80) {
      const ptrdiff_t length = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2;
      if (length > window.end - at || !simdjson::validate_utf8(at, length)) {
        return stop(at, "encoding", "this is not valid UTF-8; save the file as UTF-8");
      }
      at += length - 1;
    } else if (open_quote != nullptr && byte < 0x20) {
      return stop(at, "json-syntax",
                  byte == '\n' || byte == '\r'
                      ? "a string runs past the end of its line; close it, or write the line break as \\n"
                      : "a string holds a control character; write it as an escape, such as \\t");
    } else if (byte == '"' && !escaped) {
      open_quote = open_quote == nullptr ? at : nullptr;
    }
    escaped = byte == '\\' && !escaped;
  }
  stop(open_quote != nullptr ? open_quote : window.begin, "json-syntax", "this string is never closed");
}

}  // namespace

struct StructuralIndex::Kernel {
  std::unique_ptr<Stage1> stage1;
};

StructuralIndex::StructuralIndex() : kernel_(std::make_unique<Kernel>()) {}
StructuralIndex::~StructuralIndex() = default;

Window StructuralIndex::next_window(const char* begin, const char* text_end, size_t longest_token) {
  Window window{.begin = begin, .end = find_cut(begin, text_end, longest_token)};
  window.is_too_long = window.end == begin;
  while (!index(window)) cut_at_fault(window);
  return window;
}

bool StructuralIndex::index(Window& window) {
  const auto size = static_cast<size_t>(window.end - window.begin);
  if (size == 0) return true;
  std::unique_ptr<Stage1>& stage1 = kernel_->stage1;
  if (stage1 == nullptr || stage1->capacity() < size) {
    stage1.reset();
    // The spare room saves growing again for the next window, which is about as long.
    if (simdjson::get_active_implementation()->create_dom_parser_implementation(size + 1024, 1, stage1) != 0) {
      stage1.reset();
      throw std::bad_alloc();
    }
  }
  // Unlike the rest of simdjson, stage 1 needs no padding, except that its portable kernel finishes a character.
  if (ends_inside_character(window)) return false;
  const auto error =
      stage1->stage1(reinterpret_cast<const uint8_t*>(window.begin), size, simdjson::stage1_mode::regular);
  if (error == simdjson::EMPTY) return true;
  if (error != simdjson::SUCCESS) return false;
  stage1->structural_indexes[stage1->n_structural_indexes] = static_cast<uint32_t>(size);
  window.first_token = stage1->structural_indexes.get();
  window.last_token = window.first_token + stage1->n_structural_indexes;
  return true;
}

}  // namespace kubelith
