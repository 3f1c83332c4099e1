#include "core/cel/lexer.h"

#include <charconv>

#include "core/base/text.h"

namespace kubelith::cel {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }
bool is_hex_digit(char c) { return hex_digit_value(c) >= 0; }
bool starts_word(char c) { return is_ascii_letter(c) || c == '_'; }

std::string unexpected(char c) {
  switch (c) {
    case '=': return "'=' is not an operator; compare with '=='";
    case '&': return "'&' is not an operator; write '&&'";
    case '|': return "'|' is not an operator; write '||'";
    case '`': return "Kubernetes has no back-quoted names; write m['a-b'] for a key and a__dash__b for a property";
    default: return c > ' ' && c <= '~' ? std::string("unexpected character '") + c + "'" : "unexpected character";
  }
}

}  // namespace

void Lexer::skip_blanks() {
  for (;;) {
    const char c = at(position_);
    if (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f') {
      ++position_;
    } else if (c == '/' && at(position_ + 1) == '/') {
      position_ = static_cast<uint32_t>(std::min(text_.find('\n', position_), text_.size()));
    } else {
      return;
    }
  }
}

void Lexer::skip_digits() {
  while (is_ascii_digit(at(position_))) ++position_;
}

Token Lexer::next() {
  skip_blanks();
  const uint32_t start = position_;
  if (start == text_.size()) return {Token::Kind::End, start, ""};
  const char c = text_[start];
  if (is_ascii_digit(c) || (c == '.' && is_ascii_digit(at(start + 1)))) return number();

  const bool is_bytes = c == 'b' || c == 'B';
  const char second = at(start + (is_bytes ? 1 : 0));
  const bool is_raw = second == 'r' || second == 'R';
  const uint32_t quote = start + (is_bytes ? 1 : 0) + (is_raw ? 1 : 0);
  if (is_quote(at(quote))) {
    position_ = quote;
    return quoted(start, is_bytes, is_raw);
  }

  if (starts_word(c)) {
    while (starts_word(at(position_)) || is_ascii_digit(at(position_))) ++position_;
    const std::string_view word = text_.substr(start, position_ - start);
    return {word == "in" ? Token::Kind::Symbol : Token::Kind::Word, start, word};
  }

  const char following = at(start + 1);
  const bool is_pair = (following == '=' && (c == '=' || c == '!' || c == '<' || c == '>')) ||
                       (following == c && (c == '&' || c == '|'));
  if (!is_pair && std::string_view("<>[]{}().,-!?:+*/%").find(c) == std::string_view::npos) {
    throw Refusal{start, unexpected(c)};
  }
  position_ += is_pair ? 2 : 1;
  return {Token::Kind::Symbol, start, text_.substr(start, position_ - start)};
}

Token Lexer::number() {
  const uint32_t start = position_;
  Token::Kind kind = Token::Kind::Int;
  if (at(start) == '0' && at(start + 1) == 'x' && is_hex_digit(at(start + 2))) {
    position_ += 2;
    while (is_hex_digit(at(position_))) ++position_;
  } else {
    skip_digits();
    if (at(position_) == '.' && is_ascii_digit(at(position_ + 1))) {
      kind = Token::Kind::Double;
      ++position_;
      skip_digits();
    }
    const uint32_t exponent = position_ + (at(position_ + 1) == '+' || at(position_ + 1) == '-' ? 2 : 1);
    if ((at(position_) == 'e' || at(position_) == 'E') && is_ascii_digit(at(exponent))) {
      kind = Token::Kind::Double;
      position_ = exponent;
      skip_digits();
    }
  }
  const std::string_view digits = text_.substr(start, position_ - start);
  if (kind == Token::Kind::Int && (at(position_) == 'u' || at(position_) == 'U')) {
    kind = Token::Kind::Uint;
    ++position_;
  }
  return {kind, start, digits};
}

Token Lexer::quoted(uint32_t start, bool is_bytes, bool is_raw) {
  const char quote = text_[position_];
  const uint32_t width = at(position_ + 1) == quote && at(position_ + 2) == quote ? 3 : 1;
  const std::string_view delimiter = text_.substr(position_, width);
  position_ += width;
  std::string content;
  while (at(position_) != quote || text_.substr(position_, width) != delimiter) {
    const char c = at(position_);
    if (position_ >= text_.size() || (width == 1 && (c == '\n' || c == '\r'))) {
      throw Refusal{start, "this string has no closing quote"};
    }
    if (c == '\\' && !is_raw) {
      read_escape(content, is_bytes);
      continue;
    }
    position_ += c == '\r' && at(position_ + 1) == '\n' ? 2 : 1;
    content += c == '\r' ? '\n' : c;
  }
  position_ += width;
  return {is_bytes ? Token::Kind::Bytes : Token::Kind::String, start, arena_.copy(content)};
}

uint32_t Lexer::read_digits(uint32_t start, int count, int base) {
  const std::string_view digits = text_.substr(position_, count);
  uint32_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr - digits.data() != count) {
    throw Refusal{start, "this escape needs " + std::to_string(count) + (base == 8 ? " octal" : " hex") + " digits"};
  }
  position_ += count;
  return value;
}

void Lexer::read_escape(std::string& content, bool is_bytes) {
  constexpr std::string_view kLetters = "abfnrtv\"'\\?`";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\"'\\?`";
  const uint32_t start = position_++;
  const char c = at(position_);
  if (const size_t index = kLetters.find(c); index != std::string_view::npos) {
    ++position_;
    content += kMeanings[index];
    return;
  }
  uint32_t value = 0;
  if (c >= '0' && c <= '3') {
    value = read_digits(start, 3, 8);
  } else if (c == 'x' || c == 'X' || (!is_bytes && (c == 'u' || c == 'U'))) {
    ++position_;
    value = read_digits(start, c == 'u' ? 4 : c == 'U' ? 8 : 2, 16);
  } else {
    throw Refusal{start, "unknown escape; double the backslash, or write a raw string such as r'\\d'"};
  }
  if (value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) throw Refusal{start, "not a Unicode character"};
  if (is_bytes) {
    content += static_cast<char>(value);
  } else {
    append_utf8(content, value);
  }
}

}  // namespace kubelith::cel
