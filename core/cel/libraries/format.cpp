// `'%s'.format([...])` in the early version that Kubernetes keeps, which writes numbers for an American reader.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/cel/library.h"

namespace kubelith::cel {
namespace {

struct Clause {
  char verb = '\0';  // none at the end of the text, '%' for "%%", '?' if malformed
  int64_t precision = 6;
};

// Takes the text up to the next clause, and that clause, off the front of `rest`.
Clause next_clause(std::string_view& rest, std::string_view& text) {
  text = rest.substr(0, rest.find('%'));
  rest.remove_prefix(text.size());
  if (!take_char(rest, '%')) return {};
  if (take_char(rest, '%')) return {'%'};
  const int64_t precision = take_char(rest, '.') ? parse_int64(take_digits(rest)).value_or(-1) : Clause().precision;
  for (const char verb : std::string_view("sdfebxXo")) {
    if (precision >= 0 && take_char(rest, verb)) return {verb, precision};
  }
  return {'?'};
}

bool takes(char verb, Kind kind) {
  const bool is_integer = kind == Kind::Int || kind == Kind::Uint;
  switch (verb) {
    case 's': return (kind >= Kind::Null && kind <= Kind::Map) || kind == Kind::Type;
    case 'f':
    case 'e': return kind == Kind::Double || kind == Kind::String;
    case 'b': return is_integer || kind == Kind::Bool;
    case 'x':
    case 'X': return is_integer || kind == Kind::String || kind == Kind::Bytes;
    default: return is_integer;
  }
}

constexpr const char* kMalformed = "the format has a clause other than %s, %d, %f, %e, %b, %x, %X, %o or %%";
constexpr const char* kTooFew = "the format has more clauses than arguments";

std::string cannot_take(char verb, Kind kind) {
  return concat('%', verb, " cannot format a value of type ", kind_name(kind));
}

void check_argument(char verb, const SyntaxNode& argument) {
  const Kind kind = argument.type->kind;
  if (argument.type->is_any)
    throw Refusal{argument.offset, "the type of this is not known; put it in dyn() or string()"};
  if (kind != Kind::Dyn && !takes(verb, kind)) throw Refusal{argument.offset, cannot_take(verb, kind)};
  if (argument.op != Op::List && argument.op != Op::Map) return;
  for (const SyntaxNode* part : argument.children) check_argument(verb, *part);
}

std::string digits_of(double value, std::chars_format format, int precision) {
  std::string text(320 + precision, '\0');
  text.resize(std::to_chars(text.data(), text.data() + text.size(), value, format, precision).ptr - text.data());
  return text;
}

std::string grouped(double value, int64_t precision) {
  // The server keeps the precision in a byte.
  std::string text = digits_of(value, std::chars_format::fixed, static_cast<uint8_t>(precision));
  const size_t first = text[0] == '-' ? 1 : 0;
  for (size_t end = std::min(text.find('.'), text.size()); end > first + 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string scientific(double value) {
  constexpr std::string_view kSuperscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  const std::string plain = digits_of(value, std::chars_format::scientific, 6);
  const size_t mark = plain.find('e');
  std::string text = plain.substr(0, mark) + (plain[mark + 1] == '-' ? "×10⁻" : "×10");
  for (const char digit : std::string_view(plain).substr(mark + 2)) text += kSuperscripts[digit - '0'];
  return text;
}

void append_hex(std::string& out, uint32_t value, int width) {
  for (int shift = 4 * (width - 1); shift >= 0; shift -= 4) out += "0123456789abcdef"[(value >> shift) & 15];
}

bool is_printable(std::string_view character) {
  static const std::optional<Pattern> printable = Pattern::compile(R"([\pL\pM\pN\pP\pS])");
  return printable && printable->search(character);
}

// As Go's %q, for valid UTF-8.
std::string go_quoted(std::string_view text) {
  constexpr std::u32string_view kSpecial = U"\a\b\f\n\r\t\v\\\"";
  std::string out = "\"";
  for (size_t position = 0; position < text.size();) {
    const size_t start = position;
    const char32_t c = next_character(text, position);
    const std::string_view character = text.substr(start, position - start);
    if (const size_t special = kSpecial.find(c); special != std::u32string_view::npos) {
      out.append("\\").push_back("abfnrtv\\\""[special]);
    } else if (c < 0x80 ? c >= ' ' && c <= '~' : is_printable(character)) {
      out += character;
    } else {
      out += c < 0x80 ? "\\x" : c < 0x10000 ? "\\u" : "\\U";
      append_hex(out, c, c < 0x80 ? 2 : c < 0x10000 ? 4 : 8);
    }
  }
  return out + '"';
}

// Its members return false once it has failed.
class Formatter {
 public:
  explicit Formatter(Context& context) : context_(context) {}

  Datum run(std::string_view format, Datum arguments) {
    std::string out;
    for (size_t used = 0;;) {
      std::string_view text;
      const Clause clause = next_clause(format, text);
      out += text;
      if (clause.verb == '\0') return Datum::string(context_.keep(out));
      if (clause.verb == '?') return Datum::error(kMalformed);
      if (clause.verb == '%') {
        out += '%';
      } else if (used == arguments.count()) {
        return Datum::error(kTooFew);
      } else if (!append(out, clause, arguments.item(context_.arena(), used++))) {
        return failure_;
      }
    }
  }

 private:
  static constexpr int kMostDepth = 200;

  bool refuse(char verb, Datum value) {
    failure_ = value.is(Kind::Error) ? value : Datum::error(context_.keep(cannot_take(verb, value.kind())));
    return false;
  }

  bool append(std::string& out, Clause clause, Datum value) {
    if (!takes(clause.verb, value.kind())) return refuse(clause.verb, value);
    if (clause.verb == 'f' || clause.verb == 'e') return append_real(out, clause, value);
    if (clause.verb == 's') return append_text(out, value, 0);
    const size_t start = out.size();
    if (value.is(Kind::String) || value.is(Kind::Bytes)) {
      context_.work(2 * value.text().size());
      for (const char byte : value.text()) append_hex(out, static_cast<unsigned char>(byte), 2);
    } else {
      const int base = clause.verb == 'd' ? 10 : clause.verb == 'b' ? 2 : clause.verb == 'o' ? 8 : 16;
      char digits[66];
      out.append(digits, value.is(Kind::Int) ? std::to_chars(digits, std::end(digits), value.as_int(), base).ptr
                                             : std::to_chars(digits, std::end(digits), value.as_uint(), base).ptr);
    }
    for (size_t i = start; clause.verb == 'X' && i < out.size(); ++i) {
      if (out[i] >= 'a') out[i] = static_cast<char>(out[i] - 'a' + 'A');
    }
    return true;
  }

  bool append_real(std::string& out, Clause clause, Datum value) {
    double number = value.as_double() == 0 ? 0 : value.as_double();  // without the sign of -0
    if (value.is(Kind::String)) {
      const std::string_view word = value.text();
      if (word != "NaN" && word != "Infinity" && word != "-Infinity") return refuse(clause.verb, value);
      number = parse_double(word).value_or(0);
    }
    const std::string text = std::isnan(number)   ? "NaN"
                             : std::isinf(number) ? (number < 0 ? "-∞" : "∞")
                             : clause.verb == 'f' ? grouped(number, clause.precision)
                                                  : scientific(number);
    // The server takes the precision of %e for a width.
    const size_t width = clause.verb == 'e' ? static_cast<uint16_t>(clause.precision) : 0;
    context_.work(width + text.size());
    out.append(width - std::min(width, count_characters(text)), ' ').append(text);
    return true;
  }

  // Inside a list or map, which is at a depth above 0, a value is written as a literal.
  bool append_text(std::string& out, Datum value, int depth) {
    context_.work(16);
    if (value.is(Kind::List) || value.is(Kind::Map)) {
      if (depth == kMostDepth) return refuse('s', Datum::error("the value nests too deeply to format"));
      return value.is(Kind::List) ? append_list(out, value, depth + 1) : append_map(out, value, depth + 1);
    }
    const Datum text = to_string(context_, value);
    if (text.is(Kind::Error)) return refuse('s', value.is(Kind::Bytes) ? text : value);
    context_.work(2 * text.text().size());
    if (depth == 0) {
      out += text.text();
    } else {
      append_literal(out, value, text.text());
    }
    return true;
  }

  static void append_literal(std::string& out, Datum value, std::string_view text) {
    if (value.is(Kind::Double)) {
      const double number = value.as_double();
      out += std::isfinite(number) ? digits_of(number, std::chars_format::fixed, 6) : go_quoted(text);
    } else if (value.is(Kind::String) || value.is(Kind::Bytes)) {
      out.append(value.is(Kind::Bytes) ? "b" : "").append(go_quoted(text));
    } else if (value.is(Kind::Duration) || value.is(Kind::Timestamp)) {
      out += concat(value.is(Kind::Duration) ? "duration(" : "timestamp(", go_quoted(text), ')');
    } else {
      out += text;
    }
  }

  bool append_list(std::string& out, Datum list, int depth) {
    out += '[';
    for (size_t i = 0; i < list.count(); ++i) {
      if (i > 0) out += ", ";
      if (!append_text(out, list.item(context_.arena(), i), depth)) return false;
    }
    out += ']';
    return true;
  }

  bool append_map(std::string& out, Datum map, int depth) {
    std::vector<std::pair<std::string, size_t>> keys(map.count());
    for (size_t i = 0; i < keys.size(); ++i) {
      const Datum key = map.key(i);
      if (!key.is(Kind::String) && !takes('b', key.kind())) return refuse('s', key);
      append_text(keys[i].first, key, depth);
      keys[i].second = i;
    }
    std::sort(keys.begin(), keys.end());
    out += '{';
    for (size_t i = 0; i < keys.size(); ++i) {
      out.append(i > 0 ? ", " : "").append(keys[i].first).push_back(':');
      if (!append_text(out, map.value(context_.arena(), keys[i].second), depth)) return false;
    }
    out += '}';
    return true;
  }

  Context& context_;
  Datum failure_;
};

}  // namespace

Datum format_string(const Call& call) { return Formatter(call.context).run(call.text(0), call[1]); }

void check_format(const SyntaxNode& call) {
  const SyntaxNode& format = call.source();
  if (format.op != Op::Literal || call.child(1).op != Op::List) return;
  std::span<SyntaxNode*> arguments = call.child(1).children;
  std::string_view rest = format.value.text();
  std::string_view text;
  for (Clause clause = next_clause(rest, text); clause.verb != '\0'; clause = next_clause(rest, text)) {
    if (clause.verb == '%') continue;
    if (clause.verb == '?' || arguments.empty())
      throw Refusal{format.offset, clause.verb == '?' ? kMalformed : kTooFew};
    check_argument(clause.verb, *arguments[0]);
    arguments = arguments.subspan(1);
  }
  if (!arguments.empty()) throw Refusal{arguments[0]->offset, "the format has no clause for this argument"};
}

}  // namespace kubelith::cel
