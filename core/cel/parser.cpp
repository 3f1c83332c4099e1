#include <algorithm>
#include <charconv>

#include "core/base/text.h"
#include "core/cel/lexer.h"

namespace kubelith::cel {
namespace {

constexpr size_t kMostCharacters = 100'000;
constexpr int kMostNesting = 250;
// Kubernetes does not count every kind of node towards its limit; this one bounds the recursion of all later passes.
constexpr int kMostHeight = 2 * kMostNesting;

// A macro that binds names: `source.name(variables..., [filter,] body)`.
struct Macro {
  std::string_view name;
  uint8_t variables;
  uint8_t expressions;
  Op op;
  Release since = 0;
};

constexpr Macro kMacros[] = {
    {"all", 1, 1, Op::All},
    {"exists", 1, 1, Op::Exists},
    {"exists_one", 1, 1, Op::ExistsOne},

    {"map", 1, 1, Op::ToList},
    {"map", 1, 2, Op::ToList},
    {"filter", 1, 1, Op::ToList},
    {"optMap", 1, 1, Op::OptionalMap},
    {"optFlatMap", 1, 1, Op::OptionalFlatMap},
    {"all", 2, 1, Op::All, 32},
    {"exists", 2, 1, Op::Exists, 32},
    {"exists_one", 2, 1, Op::ExistsOne, 32},
    {"existsOne", 2, 1, Op::ExistsOne, 32},
    {"transformList", 2, 1, Op::ToList, 32},
    {"transformList", 2, 2, Op::ToList, 32},
    {"transformMap", 2, 1, Op::ToMap, 32},
    {"transformMap", 2, 2, Op::ToMap, 32},
    {"transformMapEntry", 2, 1, Op::ToMapEntries, 32},
    {"transformMapEntry", 2, 2, Op::ToMapEntries, 32},
    {"sortBy", 1, 1, Op::Bind, 34},
};

// 0 if the token is not an arithmetic or relational operator.
int precedence(const Token& token) {
  if (token.kind != Token::Kind::Symbol) return 0;
  const char c = token.text[0];
  if (c == '*' || c == '/' || c == '%') return 3;
  if (c == '+' || c == '-') return 2;
  return c == '<' || c == '>' || c == '=' || c == 'i' || token.text == "!=" ? 1 : 0;
}

class Parser {
 public:
  Parser(Arena& arena, std::string_view text, const Environment& environment)
      : arena_(arena), environment_(environment), lexer_(arena, text), token_(lexer_.next()) {}

  SyntaxNode* whole() {
    SyntaxNode* root = expression();
    if (token_.kind != Token::Kind::End) fail("an operator or the end of the expression");
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    const bool is_text = token_.kind == Token::Kind::String || token_.kind == Token::Kind::Bytes;
    const std::string found = token_.kind == Token::Kind::End ? "the expression ends"
                              : is_text                       ? "found a string"
                                                              : "found '" + std::string(token_.text) + "'";
    throw Refusal{token_.offset, "expected " + std::string(expected) + ", but " + found};
  }
  [[noreturn]] static void refuse(uint32_t offset, const char* message) { throw Refusal{offset, message}; }
  [[noreturn]] static void too_deep(uint32_t offset) { refuse(offset, "the expression nests more than 250 deep"); }

  void advance() { token_ = lexer_.next(); }
  bool accept(const char* symbol) {
    if (!token_.is(symbol)) return false;
    advance();
    return true;
  }
  void expect(const char* symbol) {
    if (!accept(symbol)) fail(std::string("'") + symbol + "'");
  }
  std::string_view word() {
    const std::string_view text = token_.text;
    if (token_.kind != Token::Kind::Word || text == "true" || text == "false" || text == "null") fail("a name");
    advance();
    return text;
  }

  SyntaxNode* make(Op op, uint32_t offset, std::string_view name, std::span<SyntaxNode* const> children) {
    SyntaxNode* node = new (arena_.allocate<SyntaxNode>()) SyntaxNode{.op = op, .offset = offset, .name = name};
    node->children = {arena_.allocate<SyntaxNode*>(children.size()), children.size()};
    std::copy(children.begin(), children.end(), node->children.begin());
    for (const SyntaxNode* child : children) {
      node->height = std::max<uint16_t>(node->height, child->height + 1);
      node->nesting = std::max(node->nesting, child->nesting);
    }
    if (node->height > kMostHeight) too_deep(offset);
    return node;
  }
  SyntaxNode* make(Op op, uint32_t offset, std::string_view name, std::initializer_list<SyntaxNode*> children = {}) {
    return make(op, offset, name, std::span(children.begin(), children.size()));
  }
  // Of the children that were pushed on `pending_` since it had `first` of them.
  SyntaxNode* make_of_pending(Op op, uint32_t offset, std::string_view name, size_t first) {
    SyntaxNode* node = make(op, offset, name, std::span(pending_).subspan(first));
    pending_.resize(first);
    return node;
  }
  SyntaxNode* make_literal(uint32_t offset, Datum value) {
    SyntaxNode* node = make(Op::Literal, offset, "");
    node->value = value;
    return node;
  }
  static SyntaxNode* nested(SyntaxNode* node) {
    if (++node->nesting > kMostNesting) too_deep(node->offset);
    return node;
  }

  SyntaxNode* expression() {
    if (++depth_ + std::max(open_relations_, open_arithmetic_) > kMostNesting) too_deep(token_.offset);
    SyntaxNode* node = logical(Op::Or);
    const uint32_t offset = token_.offset;
    if (accept("?")) {
      SyntaxNode* if_true = logical(Op::Or);
      expect(":");
      node = nested(make(Op::Conditional, offset, "?:", {node, if_true, expression()}));
    }
    --depth_;
    return node;
  }

  SyntaxNode* logical(Op op) {
    const char* symbol = op == Op::Or ? "||" : "&&";
    const size_t first = pending_.size();
    uint32_t offset = 0;
    do {
      pending_.push_back(op == Op::Or ? logical(Op::And) : binary(1));
      if (token_.is(symbol)) offset = token_.offset;
    } while (accept(symbol));
    if (pending_.size() > first + 1) return make_of_pending(op, offset, symbol, first);
    SyntaxNode* only = pending_.back();
    pending_.pop_back();
    return only;
  }

  SyntaxNode* binary(int lowest) {
    SyntaxNode* node = unary();
    for (int level = precedence(token_); level >= lowest; level = precedence(token_)) {
      const Token symbol = token_;
      advance();
      const Op op = symbol.text == "==" ? Op::Equal : symbol.text == "!=" ? Op::NotEqual : Op::Call;
      int& right_operands = level == 1 ? open_relations_ : open_arithmetic_;
      if (depth_ + ++right_operands > kMostNesting) too_deep(symbol.offset);
      node = nested(make(op, symbol.offset, symbol.text, {node, binary(level + 1)}));
      --right_operands;
    }
    return node;
  }

  SyntaxNode* unary() {
    const uint32_t offset = token_.offset;
    const char* symbol = token_.is("!") ? "!" : "-";
    size_t count = 0;
    while (accept(symbol)) ++count;
    if (count == 1 && symbol[0] == '-' && is_signable()) return postfix(number(offset, true), false);
    const bool is_name = token_.kind == Token::Kind::Word || token_.is(".");
    SyntaxNode* node = postfix(primary(), is_name);
    return count % 2 == 0 ? node : make(Op::Call, offset, symbol, {node});
  }

  // `is_name` holds while `node` is an unbracketed dotted name, which a brace would make the name of a struct.
  SyntaxNode* postfix(SyntaxNode* node, bool is_name) {
    for (;;) {
      is_name = is_name && (node->op == Op::Name || node->op == Op::Select) && !node->is_optional;
      if (token_.is(".")) {
        node = nested(member(node));
      } else if (token_.is("[")) {
        node = nested(index(node));
      } else if (is_name && token_.is("{")) {
        node = structure(*node);
      } else {
        return node;
      }
    }
  }

  SyntaxNode* index(SyntaxNode* operand) {
    const uint32_t offset = token_.offset;
    advance();
    const bool is_optional = accept("?");
    SyntaxNode* node = make(Op::Index, offset, is_optional ? "[?]" : "[]", {operand, expression()});
    node->is_optional = is_optional;
    expect("]");
    return node;
  }

  SyntaxNode* member(SyntaxNode* operand) {
    advance();
    const bool is_optional = accept("?");
    const uint32_t offset = token_.offset;
    const std::string_view name = word();
    if (!is_optional && token_.is("(")) return expand_member(call(offset, name, operand));
    SyntaxNode* node = make(Op::Select, offset, name, {operand});
    node->is_optional = is_optional;
    return node;
  }

  SyntaxNode* call(uint32_t offset, std::string_view name, SyntaxNode* target) {
    const size_t first = pending_.size();
    if (target != nullptr) pending_.push_back(target);
    advance();
    if (!token_.is(")")) {
      do {
        pending_.push_back(expression());
      } while (accept(","));
    }
    expect(")");
    SyntaxNode* node = make_of_pending(Op::Call, offset, name, first);
    node->is_member = target != nullptr;
    return node;
  }

  SyntaxNode* primary() {
    if (accept("(")) {
      SyntaxNode* node = expression();
      expect(")");
      return node;
    }
    if (token_.is("[")) return aggregate(Op::List, token_.offset, "");
    if (token_.is("{")) return aggregate(Op::Map, token_.offset, "");
    SyntaxNode* node = literal();
    return node != nullptr ? node : name_or_call();
  }

  SyntaxNode* name_or_call() {
    const uint32_t offset = token_.offset;
    const bool is_rooted = accept(".");
    if (token_.kind != Token::Kind::Word) fail("a value");
    const std::string_view name = word();
    if (is_reserved_word(name)) refuse(offset, "this word is reserved, and cannot name a variable or function");
    if (!token_.is("(")) return make(Op::Name, offset, name);
    SyntaxNode* node = call(offset, name, nullptr);
    if (is_rooted || name != "has" || node->children.size() != 1) return node;
    SyntaxNode* select = node->children[0];
    if (select->op != Op::Select || select->is_optional) {
      refuse(select->offset, "has() takes a field, as in has(self.name); test for a key with 'key' in map");
    }
    select->op = Op::Has;
    return select;
  }

  bool is_signable() const { return token_.kind == Token::Kind::Int || token_.kind == Token::Kind::Double; }

  // Null if the token does not start one.
  SyntaxNode* literal() {
    const Token token = token_;
    if (accept("-")) {
      if (!is_signable()) fail("a number");
      return number(token.offset, true);
    }
    if (is_signable() || token.kind == Token::Kind::Uint) return number(token.offset, false);
    Datum value;
    if (token.kind == Token::Kind::String) {
      value = Datum::string(token.text);
    } else if (token.kind == Token::Kind::Bytes) {
      value = Datum::bytes(token.text);
    } else if (token.text == "true" || token.text == "false") {
      value = Datum::boolean(token.text == "true");
    } else if (token.text != "null") {
      return nullptr;
    }
    advance();
    return make_literal(token.offset, value);
  }

  SyntaxNode* number(uint32_t offset, bool is_negative) {
    const Token token = token_;
    advance();
    if (token.kind == Token::Kind::Double) {
      const std::optional<double> value = parse_double(token.text);
      if (!value) refuse(offset, "this number is too large for a double");
      return make_literal(offset, Datum::number(is_negative ? -*value : *value));
    }
    const bool is_hex = token.text.starts_with("0x");
    const std::string_view digits = token.text.substr(is_hex ? 2 : 0);
    uint64_t value = 0;
    const bool fits =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, is_hex ? 16 : 10).ec == std::errc();
    if (fits && token.kind == Token::Kind::Uint) return make_literal(offset, Datum::unsigned_integer(value));
    if (!fits || value > uint64_t{INT64_MAX} + (is_negative ? 1 : 0))
      refuse(offset, "this number does not fit 64 bits");
    return make_literal(offset, Datum::integer(static_cast<int64_t>(is_negative ? 0 - value : value)));
  }

  SyntaxNode* structure(const SyntaxNode& name) {
    std::string dotted(name.name);
    const SyntaxNode* part = &name;
    while (part->op == Op::Select) {
      part = part->children[0];
      dotted.insert(0, 1, '.').insert(0, part->name);
    }
    return aggregate(Op::Struct, part->offset, arena_.copy(dotted));
  }

  SyntaxNode* aggregate(Op op, uint32_t offset, std::string_view name) {
    const char* closing = op == Op::List ? "]" : "}";
    const size_t first = pending_.size();
    advance();
    if (!accept(",")) {
      while (!token_.is(closing)) {
        const bool is_optional = accept("?");
        if (op != Op::List) {
          pending_.push_back(op == Op::Map ? expression() : field_name());
          expect(":");
        }
        pending_.push_back(expression());
        pending_.back()->is_optional_entry = is_optional;
        if (!accept(",")) break;
      }
    }
    expect(closing);
    return make_of_pending(op, offset, name, first);
  }

  SyntaxNode* field_name() {
    const uint32_t offset = token_.offset;
    return make_literal(offset, Datum::string(word()));
  }

  static std::string_view variable_name(const SyntaxNode& argument) {
    if (argument.op != Op::Name) refuse(argument.offset, "expected a plain name for the variable");
    if (argument.name == "__result__") refuse(argument.offset, "__result__ is reserved");
    return argument.name;
  }

  SyntaxNode* expand_member(SyntaxNode* call) {
    const std::span<SyntaxNode*> arguments = call->children.subspan(1);
    const SyntaxNode& target = call->source();
    if (environment_.has_bind && call->name == "bind" && arguments.size() == 3 && target.op == Op::Name &&
        target.name == "cel") {
      return make(Op::Bind, call->offset, variable_name(*arguments[0]), {arguments[1], arguments[2]});
    }
    for (const Macro& macro : kMacros) {
      if (macro.name == call->name && size_t{macro.variables} + macro.expressions == arguments.size() &&
          macro.since <= library_release(environment_)) {
        return expand(macro, *call);
      }
    }
    return call;
  }

  SyntaxNode* expand(const Macro& macro, const SyntaxNode& call) {
    SyntaxNode* source = call.children[0];
    SyntaxNode* last = call.children.back();
    const std::string_view name = variable_name(call.child(1));
    if (macro.name == "filter") return make(macro.op, call.offset, name, {source, call.children[1], last});
    if (macro.name == "sortBy") return expand_sort(call.offset, source, name, last);
    SyntaxNode* node = macro.expressions == 1
                           ? make(macro.op, call.offset, name, {source, last})
                           : make(macro.op, call.offset, name, {source, last, call.children[macro.variables + 1]});
    if (macro.variables == 2) {
      node->second_name = variable_name(call.child(2));
      if (node->second_name == name) refuse(call.child(2).offset, "the two variables need different names");
    }
    return node;
  }

  SyntaxNode* expand_sort(uint32_t offset, SyntaxNode* source, std::string_view name, SyntaxNode* key) {
    if (source->op == Op::Map || source->op == Op::Literal) refuse(source->offset, "sortBy() sorts a list");
    constexpr std::string_view kInput = "@input";
    SyntaxNode* keys = make(Op::ToList, offset, name, {make(Op::Name, offset, kInput), key});
    SyntaxNode* sort = make(Op::Call, offset, "@sortBy", {make(Op::Name, offset, kInput), keys});
    return make(Op::Bind, offset, kInput, {source, sort});
  }

  Arena& arena_;
  const Environment& environment_;
  Lexer lexer_;
  Token token_;
  std::vector<SyntaxNode*> pending_;
  int depth_ = 0;
  // Kubernetes counts a right operand as one more level, apart for each of these two kinds of operator.
  int open_relations_ = 0;
  int open_arithmetic_ = 0;
};

}  // namespace

SyntaxNode* parse(Arena& arena, std::string_view text, const Environment& environment) {
  if (text.size() > kMostCharacters && count_characters(text) > kMostCharacters) {
    throw Refusal{0, "the expression is longer than 100,000 characters"};
  }
  return Parser(arena, text, environment).whole();
}

}  // namespace kubelith::cel
