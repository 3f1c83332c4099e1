#include <algorithm>

#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "core/codec/writer.h"

namespace kubelith {
namespace {

using Kind = Value::Kind;

constexpr size_t kLongestImplicitKey = 1000;

// The length of the character that starts `text` if it must be escaped, else zero. Those are the control characters,
// what YAML 1.1 takes for a line break, the byte order mark and the two that are not characters.
size_t unprintable_length(std::string_view text) {
  const auto first = static_cast<uint8_t>(text[0]);
  if (first < 0x80) return first < ' ' || first == 0x7F ? 1 : 0;
  if (first == 0xC2) return text.size() > 1 && static_cast<uint8_t>(text[1]) < 0xA0 ? 2 : 0;
  const std::string_view three = text.substr(0, 3);
  return three == "\u2028" || three == "\u2029" || three == "\uFEFF" || three == "\uFFFE" || three == "\uFFFF" ? 3 : 0;
}

bool is_printable(std::string_view text, std::string_view also = {}) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] >= ' ' && text[i] <= '~') continue;
    if (unprintable_length(text.substr(i)) != 0 && also.find(text[i]) == std::string_view::npos) return false;
  }
  return true;
}

bool is_reserved_word(std::string_view text) {
  if (text.size() > 5) return false;
  constexpr std::string_view kWords[] = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  return std::any_of(std::begin(kWords), std::end(kWords), [&](std::string_view word) {
    return std::equal(text.begin(), text.end(), word.begin(), word.end(),
                      [](char a, char b) { return ascii_lower(a) == b; });
  });
}

// Errs on the side of quoting, since readers differ on what is a number, a date or a boolean.
bool can_be_plain(std::string_view text) {
  if (text.empty() || text.back() == ' ' || text.back() == ':') return false;
  const size_t dashes = text.starts_with("--") ? 2 : text.starts_with('-') ? 1 : 0;
  if (dashes == text.size()) return false;
  if (is_ascii_digit(text[0])) {
    if (text.find_first_not_of("0123456789abcdefABCDEFxXoOtTzZ_.,:+- ") == std::string_view::npos) return false;
  } else if (text[0] != '/' && (!is_ascii_letter(text[dashes]) || is_reserved_word(text))) {
    return false;
  }
  return is_printable(text) && text.find(": ") == std::string_view::npos && text.find(" #") == std::string_view::npos;
}

// A block takes its indentation from its first line, which must therefore start with text.
bool can_be_block(std::string_view text) {
  return text.find('\n') != std::string_view::npos && text.find_first_not_of(" \t\n") == 0 &&
         is_printable(text, "\t\n");
}

bool has_children(Value value) {
  if (value.is(Kind::List)) return !value.items().empty();
  if (!value.is(Kind::Map) && !value.is(Kind::Record)) return false;
  bool found = false;
  value.for_each_member([&](std::string_view, Value member) { found = found || !member.is_absent(); });
  return found;
}

class YamlWriter {
 public:
  // What the line holds so far.
  enum class After : uint8_t { Nothing, Dash, Key };

  explicit YamlWriter(std::string& out) : out_(out) {}

  // `indent` is that of the dash or key. The value ends its last line.
  void write(Value value, After after, size_t indent) {
    if (value.is(Kind::Raw)) return write_raw(value, after, indent);
    if (after != After::Nothing) out_ += after == After::Key && has_children(value) ? '\n' : ' ';
    if (!has_children(value)) return write_leaf(value, after, indent);
    // As kubectl writes it, a list stands in the same column as its key.
    if (after == After::Dash || (after == After::Key && !value.is(Kind::List))) indent += 2;
    for (const Value item : value.items()) {
      start_line(indent);
      out_ += '-';
      write(item, After::Dash, indent);
    }
    value.for_each_member([&](std::string_view name, Value member) {
      if (member.is_absent()) return;
      write_key(name, indent);
      write(member, After::Key, indent);
    });
  }

 private:
  void write_raw(Value value, After after, size_t indent) {
    Arena arena;
    write(read_json(arena, value.raw_json()), after, indent);
  }

  void start_line(size_t indent) {
    if (indent > 0 && out_.back() == '\n') out_.append(indent, ' ');
  }

  void write_key(std::string_view name, size_t indent) {
    start_line(indent);
    const size_t begin = out_.size();
    write_string(name);
    if (out_.size() - begin > kLongestImplicitKey) {
      out_.insert(begin, "? ");
      out_ += '\n';
      start_line(indent);
    }
    out_ += ':';
  }

  void write_leaf(Value value, After after, size_t indent) {
    if (value.is(Kind::String)) {
      if (after != After::Nothing && can_be_block(value.as_string())) return write_block(value.as_string(), indent + 2);
      write_string(value.as_string());
    } else {
      const size_t begin = out_.size();
      write_json(out_, value);
      if (value.is(Kind::Double)) mend_exponent(begin);
    }
    out_ += '\n';
  }

  // To YAML 1.1, `1e3` is a string and `1.0e+3` a number.
  void mend_exponent(size_t number) {
    const size_t exponent = out_.find_first_of("eE", number);
    if (exponent == std::string_view::npos) return;
    if (is_ascii_digit(out_[exponent + 1])) out_.insert(exponent + 1, "+");
    if (out_.find('.', number) == std::string_view::npos) out_.insert(exponent, ".0");
  }

  void write_string(std::string_view text) {
    if (can_be_plain(text)) {
      out_ += text;
      return;
    }
    out_ += '"';
    for (size_t i = 0; i < text.size(); ++i) {
      if (const size_t length = unprintable_length(text.substr(i)); length != 0) {
        write_escape(text.substr(i, length));
        i += length - 1;
        continue;
      }
      if (text[i] == '"' || text[i] == '\\') out_ += '\\';
      out_ += text[i];
    }
    out_ += '"';
  }

  void write_escape(std::string_view character) {
    out_ += '\\';
    if (const size_t known = std::string_view("\n\r\t").find(character); known != std::string_view::npos) {
      out_ += "nrt"[known];
      return;
    }
    size_t start = 0;
    const char32_t code = next_character(character, start);
    out_ += 'u';
    for (int shift = 12; shift >= 0; shift -= 4) out_ += "0123456789ABCDEF"[code >> shift & 15];
  }

  void write_block(std::string_view text, size_t indent) {
    out_ += text.ends_with("\n\n") ? "|+\n" : text.ends_with('\n') ? "|\n" : "|-\n";
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      if (!line.empty()) start_line(indent);
      out_ += line;
      out_ += '\n';
      text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
  }

  std::string& out_;
};

}  // namespace

void write_yaml(std::string& out, Value value) { YamlWriter(out).write(value, YamlWriter::After::Nothing, 0); }

}  // namespace kubelith
