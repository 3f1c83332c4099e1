#include <array>
#include <charconv>

#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "core/codec/writer.h"

namespace kubelith {
namespace {

using Kind = Value::Kind;

class JsonWriter {
 public:
  JsonWriter(std::string& out, int indent) : out_(out), indent_(indent) {}

  void write(Value value) {
    switch (value.kind()) {
      case Kind::Absent:
      case Kind::Null: out_ += "null"; break;
      case Kind::Bool: out_ += value.as_bool() ? "true" : "false"; break;
      case Kind::Int: write_integer(value.as_int()); break;
      case Kind::Double: write_double(value); break;
      case Kind::String: append_json_string(out_, value.as_string()); break;
      case Kind::List: write_list(value); break;
      case Kind::Map:
      case Kind::Record: write_object(value); break;
      case Kind::Raw: write_raw(value.raw_json());
    }
  }

 private:
  void write_integer(int64_t integer) {
    char digits[20];
    out_.append(digits, std::to_chars(digits, std::end(digits), integer).ptr - digits);
  }

  void write_double(Value value) {
    if (value.number_literal().empty()) {
      out_ += format_double(value.as_double());
    } else {
      out_ += value.number_literal();
    }
  }

  void write_raw(std::string_view json) {
    constexpr auto kNone = std::string_view::npos;
    if (indent_ == 0 && json.find(' ') == kNone && json.find('\n') == kNone && json.find('\r') == kNone) {
      out_ += json;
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

  void write_object(Value object) {
    char lead = '{';
    ++depth_;
    object.for_each_member([&](std::string_view name, Value member) {
      if (member.is_absent()) return;
      start_child(lead);
      append_json_string(out_, name);
      out_ += ':';
      if (indent_ > 0) out_ += ' ';
      write(member);
    });
    close(lead, '}');
  }

  // `lead` is the opening bracket until a child has been written, and a comma from then on.
  void start_child(char& lead) {
    out_ += lead;
    lead = ',';
    break_line();
  }

  void close(char lead, char bracket) {
    --depth_;
    if (lead == ',') {
      break_line();
    } else {
      out_ += lead;
    }
    out_ += bracket;
  }

  void break_line() {
    if (indent_ <= 0) return;
    out_ += '\n';
    out_.append(depth_ * indent_, ' ');
  }

  std::string& out_;
  int indent_;
  size_t depth_ = 0;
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

void write_json(std::string& out, Value value, int indent) { JsonWriter(out, indent).write(value); }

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
