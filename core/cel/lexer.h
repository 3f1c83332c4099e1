#pragma once

#include "core/cel/tree.h"

namespace kubelith::cel {

struct Token {
  enum class Kind : uint8_t { End, Word, Symbol, Int, Uint, Double, String, Bytes };

  Kind kind = Kind::End;
  uint32_t offset = 0;
  std::string_view text;  // as written, but the content of a String or Bytes, and a Uint without its suffix

  bool is(std::string_view symbol) const { return kind == Kind::Symbol && text == symbol; }
};

// Cuts an expression into tokens. `in` is a Symbol. Throws Refusal.
class Lexer {
 public:
  Lexer(Arena& arena, std::string_view text) : arena_(arena), text_(text) {}
  Token next();

 private:
  char at(size_t position) const { return position < text_.size() ? text_[position] : '\0'; }
  void skip_blanks();
  void skip_digits();
  Token number();
  Token quoted(uint32_t start, bool is_bytes, bool is_raw);
  void read_escape(std::string& content, bool is_bytes);
  uint32_t read_digits(uint32_t start, int count, int base);

  Arena& arena_;
  std::string_view text_;
  uint32_t position_ = 0;
};

}  // namespace kubelith::cel
