#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/text.h"
#include "core/codec/json_pieces.h"
#include "core/codec/json_reader.h"
#include "core/codec/writer.h"

namespace kubelith {
namespace {

using Kind = Value::Kind;

using Put = std::function<void(std::string_view)>;

template <class Word>
Word load_word(const char* at) {
  Word word;
  std::memcpy(&word, at, sizeof(word));
  return word;
}

// Whether any of eight bytes is a control character, a quote or a backslash.
bool word_needs_escape(uint64_t word) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const uint64_t borrows = (word - kOnes * ' ') | ((word ^ kOnes * '"') - kOnes) | ((word ^ kOnes * '\\') - kOnes);
  return (borrows & ~word & kOnes * 0x80) != 0;
}

// Copies `text` to `out` a word at a time, and gives up at a character that needs an escape.
[[gnu::always_inline]] inline bool copy_plain_text(char* out, std::string_view text) {
  const size_t size = text.size();
  const auto copy_word = [&](size_t at) {
    const auto word = load_word<uint64_t>(text.data() + at);
    std::memcpy(out + at, &word, sizeof(word));
    return !word_needs_escape(word);
  };
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8) {
      if (!copy_word(at)) return false;
    }
    return copy_word(size - 8);
  }
  if (size >= 4) {
    const auto head = load_word<uint32_t>(text.data());
    const auto tail = load_word<uint32_t>(text.data() + size - 4);
    std::memcpy(out, &head, 4);
    std::memcpy(out + size - 4, &tail, 4);
    return !word_needs_escape(uint64_t{head} << 32 | tail);
  }
  for (const char c : text) {
    if (static_cast<uint8_t>(c) < ' ' || c == '"' || c == '\\') return false;
    *out++ = c;
  }
  return true;
}

class JsonWriter {
 public:
  JsonWriter(const Put& put, int indent) : put_(put), indent_(indent) {}

  void write(Value value) {
    switch (value.kind()) {
      case Kind::Absent:
      case Kind::Null: add("null"); break;
      case Kind::Bool: add(value.as_bool() ? "true" : "false"); break;
      case Kind::Int: write_integer(value.as_int()); break;
      case Kind::Double: write_double(value); break;
      case Kind::String: write_string(value.as_string()); break;
      case Kind::List: write_list(value); break;
      case Kind::Map:
      case Kind::Record: write_object(value); break;
      case Kind::Raw: write_raw(value.raw_json());
    }
  }

  [[gnu::noinline]] void flush() {
    put_({buffer_.data(), next_});
    next_ = buffer_.data();
  }

 private:
  size_t room() const { return buffer_.data() + buffer_.size() - next_; }

  void add(char c) {
    if (room() == 0) [[unlikely]]
      flush();
    *next_++ = c;
  }

  void add(std::string_view text) {
    if (text.size() > room()) flush();
    if (text.size() > room()) {
      put_(text);
    } else {
      next_ = std::copy(text.begin(), text.end(), next_);
    }
  }

  [[gnu::always_inline]] void write_string(std::string_view text) {
    char* const out = next_;
    if (text.size() + 2 > room() || !copy_plain_text(out + 1, text)) [[unlikely]] {
      write_any_string(text);
      return;
    }
    out[0] = out[text.size() + 1] = '"';
    next_ = out + text.size() + 2;
  }

  [[gnu::noinline]] void write_any_string(std::string_view text) {
    escaped_.clear();
    append_json_string(escaped_, text);
    add(escaped_);
  }

  [[gnu::noinline]] void write_integer(int64_t integer) {
    char digits[20];
    add({digits, std::to_chars(digits, std::end(digits), integer).ptr});
  }

  [[gnu::noinline]] void write_double(Value value) {
    if (value.number_literal().empty()) {
      add(format_double(value.as_double()));
    } else {
      add(value.number_literal());
    }
  }

  [[gnu::noinline]] void write_raw(std::string_view json) {
    constexpr auto kNone = std::string_view::npos;
    if (indent_ == 0 && json.find(' ') == kNone && json.find('\n') == kNone && json.find('\r') == kNone) {
      add(json);
      return;
    }
    Arena arena;
    write(read_json(arena, json));
  }

  void write_list(Value list) {
    char lead = '[';
    ++depth_;
    for (const Value item : list.items()) {
      start_child(lead);
      write(item);
    }
    close(lead, ']');
  }

  [[gnu::noinline]] void write_object(Value object) {
    char lead = '{';
    ++depth_;
    object.for_each_member([&](std::string_view name, Value member) {
      if (member.is_absent()) return;
      start_child(lead);
      write_string(name);
      add(':');
      if (indent_ > 0) add(' ');
      member.is(Kind::String) ? write_string(member.as_string()) : write(member);
    });
    close(lead, '}');
  }

  // `lead` is the opening bracket until a child has been written, and a comma from then on.
  void start_child(char& lead) {
    add(lead);
    lead = ',';
    if (indent_ > 0) break_line();
  }

  void close(char lead, char bracket) {
    --depth_;
    if (lead != ',') {
      add(lead);
    } else if (indent_ > 0) {
      break_line();
    }
    add(bracket);
  }

  [[gnu::noinline]] void break_line() {
    constexpr std::string_view kSpaces = "                                ";
    add('\n');
    for (size_t left = depth_ * indent_; left > 0; left -= std::min(left, kSpaces.size())) add(kSpaces.substr(0, left));
  }

  const Put& put_;
  int indent_;
  size_t depth_ = 0;
  std::string escaped_;
  std::array<char, 8 << 10> buffer_;
  char* next_ = buffer_.data();
};

// What each byte of a string takes in the JSON that Go writes.
constexpr std::array<uint8_t, 256> kEscapedSizes = [] {
  std::array<uint8_t, 256> sizes{};
  for (size_t c = 0; c < sizes.size(); ++c) sizes[c] = c < ' ' || c == '<' || c == '>' || c == '&' ? 6 : 1;
  for (const char c : {'"', '\\', '\b', '\f', '\n', '\r', '\t'}) sizes[static_cast<uint8_t>(c)] = 2;
  return sizes;
}();

size_t string_size(std::string_view text) {
  size_t size = 2;
  for (const char c : text) size += kEscapedSizes[static_cast<uint8_t>(c)];
  // Go also escapes the separators of lines and paragraphs, U+2028 and U+2029.
  for (size_t at = text.find('\xE2'); at != std::string_view::npos; at = text.find('\xE2', at + 1)) {
    if (text.substr(at, 3) == "\u2028" || text.substr(at, 3) == "\u2029") size += 3;
  }
  return size;
}

}  // namespace

void write_json_pieces(const Put& put, Value value, int indent) {
  JsonWriter writer(put, indent);
  writer.write(value);
  writer.flush();
}

void write_json(std::string& out, Value value, int indent) {
  write_json_pieces([&](std::string_view piece) { out += piece; }, value, indent);
}

size_t json_size(Value value) {
  size_t children = 0;  // each with the comma or bracket after it
  switch (value.kind()) {
    case Kind::Absent:
    case Kind::Null: return 4;
    case Kind::Bool: return value.as_bool() ? 4 : 5;
    case Kind::Int: return std::to_string(value.as_int()).size();
    case Kind::Double: return format_double(value.as_double()).size();
    case Kind::String: return string_size(value.as_string());
    case Kind::Raw: {
      Arena arena;
      return json_size(read_json(arena, value.raw_json()));
    }
    case Kind::List:
      for (const Value item : value.items()) children += json_size(item) + 1;
      break;
    case Kind::Map:
    case Kind::Record:
      value.for_each_member([&](std::string_view name, Value member) {
        if (!member.is_absent()) children += string_size(name) + 1 + json_size(member) + 1;
      });
  }
  return children == 0 ? 2 : children + 1;
}

}  // namespace kubelith
