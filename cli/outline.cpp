#include "cli/outline.h"

#include <algorithm>
#include <utility>

namespace kubelith::cli {
namespace {

using Node = Outline::Node;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_blank_char(char c) { return c == ' ' || c == '\t'; }
bool is_break_char(char c) { return c == '\n' || c == '\r'; }
bool is_quote_char(char c) { return c == '"' || c == '\''; }

// Goes by indentation alone, so that one bad line does not spoil the next.
class OutlineScanner {
 public:
  OutlineScanner(std::string_view text, std::vector<Node>& nodes, std::vector<Outline::Repair>& repairs)
      : text_(text), nodes_(nodes), repairs_(repairs) {}

  void run() {
    start_document(0);
    at_ = text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    while (at_ < text_.size()) {
      scan_line();
      at_ = next_line(at_);
    }
  }

 private:
  struct Open {
    size_t node;
    ptrdiff_t indent;
    bool has_children = false;
    bool has_lone_value = false;  // a word on a line of its own or after a dash, which may yet become a key
  };

  // A line break past the end.
  char peek(size_t at) const { return at < text_.size() ? text_[at] : '\n'; }
  bool is_separated(size_t at) const { return is_blank_char(peek(at)) || is_break_char(peek(at)); }
  size_t line_end(size_t at) const {
    while (!is_break_char(peek(at))) ++at;
    return at;
  }
  size_t next_line(size_t at) const { return std::min(line_end(at) + 1, text_.size()); }
  size_t after_blanks(size_t at) const {
    while (is_blank_char(peek(at))) ++at;
    return at;
  }
  bool ends_content(size_t at) const { return is_break_char(peek(at)) || peek(at) == '#'; }
  bool is_document_mark(size_t line) const {
    return (text_.substr(line).starts_with("---") || text_.substr(line).starts_with("...")) && is_separated(line + 3);
  }
  // Whether the line can go on with a value whose key or dash has the innermost indentation.
  bool continues_value(size_t line) const {
    const size_t first = after_blanks(line);
    return !is_document_mark(line) &&
           (is_break_char(peek(first)) || std::cmp_greater(first - line, open_.back().indent));
  }

  size_t add(Node::Kind kind, size_t parent, Span key, bool has_colon, bool is_in_flow) {
    nodes_.push_back({kind, parent, key, {}, has_colon, is_in_flow});
    return nodes_.size() - 1;
  }

  void start_document(size_t line) {
    if (!open_.empty()) nodes_[open_.front().node].key.end = line;
    open_.assign(1, {add(Node::Document, Outline::kNone, {line, text_.size()}, false, false), -1});
  }

  void blank_out(Span span) { repairs_.push_back({span, std::string(span.end - span.begin, ' ')}); }

  void close_down_to(Node::Kind kind, ptrdiff_t indent) {
    // A list may stand at the indentation of its key.
    const auto is_parent = [&](const Open& open) {
      return open.indent < indent ||
             (open.indent == indent && kind == Node::Item && nodes_[open.node].kind == Node::Member);
    };
    while (!is_parent(open_.back())) open_.pop_back();
  }

  void open(Node::Kind kind, ptrdiff_t indent, Span key, bool has_colon) {
    close_down_to(kind, indent);
    Open& parent = open_.back();
    if (std::exchange(parent.has_lone_value, false)) {
      const Span word = std::exchange(nodes_[parent.node].value, {});
      blank_out(word);
      add(Node::Member, parent.node, word, false, false);
    }
    parent.has_children = true;
    open_.push_back({add(kind, parent.node, key, has_colon, false), indent});
  }

  void scan_line() {
    const size_t line = at_;
    if (is_document_mark(line)) return start_document(line);
    at_ = after_blanks(at_);
    const auto indent = [&] { return static_cast<ptrdiff_t>(at_ - line); };
    while (peek(at_) == '-' && is_separated(at_ + 1)) {
      open(Node::Item, indent(), {at_, at_}, false);
      at_ = after_blanks(at_ + 1);
    }
    if (ends_content(at_) || peek(at_) == '%') return;
    const ptrdiff_t column = indent();
    const size_t start = after_properties(at_);
    const bool is_flow = peek(start) == '{' || peek(start) == '[';
    const Span word{start, is_quote_char(peek(start)) ? end_of_quotes_on_line(start) : end_of_plain(start, false)};
    if (const size_t colon = after_blanks(word.end); !is_flow && peek(colon) == ':' && is_separated(colon + 1)) {
      open(Node::Member, column, word, true);
      at_ = after_blanks(colon + 1);
      return scan_value();
    }
    close_down_to(Node::Member, column);
    Open& owner = open_.back();
    if (owner.has_children) {
      open(Node::Member, column, word, false);
      blank_out({at_, line_end(at_)});
    } else if (nodes_[owner.node].value.empty()) {
      scan_value();
      owner.has_lone_value = !nodes_[owner.node].value.empty() && at_ <= word.end;
    }
  }

  // Past an anchor or a tag.
  size_t after_properties(size_t at) const {
    while (peek(at) == '&' || peek(at) == '!') {
      while (!is_separated(at) && peek(at) != ',' && peek(at) != ']' && peek(at) != '}') ++at;
      at = after_blanks(at);
    }
    return at;
  }

  size_t end_of_plain(size_t at, bool is_in_flow) const {
    const auto is_flow_mark = [&](size_t i) {
      return is_in_flow && std::string_view(",[]{}").find(peek(i)) != std::string_view::npos;
    };
    size_t end = at;
    for (; !is_break_char(peek(at)) && !is_flow_mark(at); ++at) {
      if (peek(at) == ':' && (is_separated(at + 1) || is_flow_mark(at + 1))) break;
      if (peek(at) == '#' && at > end) break;
      if (!is_blank_char(peek(at))) end = at + 1;
    }
    return end;
  }

  // Past the quote that closes on this line, or kNone.
  size_t closing_quote(size_t at, char quote) const {
    for (; !is_break_char(peek(at)); ++at) {
      const bool is_escape = quote == '"' ? peek(at) == '\\' : peek(at) == quote && peek(at + 1) == quote;
      if (is_escape && !is_break_char(peek(at + 1))) {
        ++at;
      } else if (peek(at) == quote) {
        return at + 1;
      }
    }
    return Outline::kNone;
  }

  size_t end_of_quotes_on_line(size_t start) const {
    const size_t end = closing_quote(start + 1, peek(start));
    return end != Outline::kNone ? end : line_end(start);
  }

  Span scan_quoted() {
    const char quote = peek(at_);
    const Span first_line{at_, end_of_quotes_on_line(at_)};
    size_t end = closing_quote(at_ + 1, quote);
    // A string of JSON, or of a document that is all in brackets, ends on its line.
    const bool may_go_on = open_.back().indent >= 0;
    for (size_t line = at_; end == Outline::kNone && may_go_on;) {
      line = next_line(line);
      if (line == text_.size() || !continues_value(line)) break;
      end = closing_quote(line, quote);
    }
    if (end == Outline::kNone) repairs_.push_back({{first_line.end, first_line.end}, std::string(1, quote)});
    at_ = end != Outline::kNone ? end : first_line.end;
    return first_line;
  }

  void scan_value() {
    const size_t owner = open_.back().node;
    at_ = after_properties(at_);
    if (ends_content(at_)) return;
    if (peek(at_) == '{' || peek(at_) == '[') return scan_flow(owner);
    if (is_quote_char(peek(at_))) {
      nodes_[owner].value = scan_quoted();
      return;
    }
    nodes_[owner].value = {at_, end_of_plain(at_, false)};
    if (peek(at_) != '|' && peek(at_) != '>') return;
    for (size_t line = next_line(at_); line < text_.size() && continues_value(line); line = next_line(line)) at_ = line;
  }

  // Moves to the next token between brackets. False if the text that can belong to them ends first.
  bool find_flow_token() {
    size_t at = after_blanks(at_);
    while (ends_content(at)) {
      const size_t line = next_line(at);
      at = after_blanks(line);
      const bool may_belong = peek(at) == ']' || peek(at) == '}' || peek(at) == '#' || continues_value(line);
      if (line == text_.size() || !may_belong) return false;
    }
    at_ = at;
    return true;
  }

  struct Bracket {
    char closer;
    size_t node;
    size_t current = Outline::kNone;  // the member or item that is being read
  };

  void scan_flow(size_t owner) {
    open_.back().has_children = true;
    std::vector<Bracket> brackets = {{peek(at_++) == '{' ? '}' : ']', owner}};
    while (!brackets.empty() && find_flow_token()) scan_flow_token(brackets);
    for (; !brackets.empty(); brackets.pop_back()) {
      repairs_.push_back({{at_, at_}, std::string(1, brackets.back().closer)});
    }
  }

  void scan_flow_token(std::vector<Bracket>& brackets) {
    Bracket& inner = brackets.back();
    const char c = peek(at_);
    if (c == ']' || c == '}') {
      if (c == inner.closer) {
        ++at_;
      } else {
        repairs_.push_back({{at_, at_}, std::string(1, inner.closer)});
      }
      return brackets.pop_back();
    }
    if (c == ',' || c == ':') {
      if (c == ',') inner.current = Outline::kNone;
      if (inner.current != Outline::kNone) nodes_[inner.current].has_colon = true;
      ++at_;
      return;
    }
    if (c == '&' || c == '!') {
      at_ = after_properties(at_);
      return;
    }
    if (inner.current == Outline::kNone && inner.closer == ']')
      inner.current = add(Node::Item, inner.node, {at_, at_}, false, true);
    if (c == '{' || c == '[') {
      ++at_;
      return brackets.push_back({c == '{' ? '}' : ']', inner.current != Outline::kNone ? inner.current : inner.node});
    }
    const Span word = is_quote_char(c) ? scan_quoted() : Span{at_, end_of_plain(at_, true)};
    at_ = std::max(at_, word.end);
    // A second word after a value is the next key, whose comma is yet to be typed.
    if (inner.current != Outline::kNone && nodes_[inner.current].value.empty()) {
      nodes_[inner.current].value = word;
    } else if (inner.closer == '}') {
      inner.current = add(Node::Member, inner.node, word, false, true);
    }
  }

  std::string_view text_;
  std::vector<Node>& nodes_;
  std::vector<Outline::Repair>& repairs_;
  std::vector<Open> open_;
  size_t at_ = 0;
};

}  // namespace

Outline::Outline(std::string_view text) : text_(text) { OutlineScanner(text, nodes_, repairs_).run(); }

std::string_view Outline::unquoted(Span span) const {
  std::string_view word = text_.substr(span.begin, span.end - span.begin);
  if (word.empty() || !is_quote_char(word[0])) return word;
  const char quote = word[0];
  word.remove_prefix(1);
  return word.ends_with(quote) ? word.substr(0, word.size() - 1) : word;
}

std::vector<size_t> Outline::children(size_t node) const {
  std::vector<size_t> found;
  if (node == kNone) return found;
  for (size_t next = node + 1; next < nodes_.size() && nodes_[next].parent != kNone && nodes_[next].parent >= node;
       ++next) {
    if (nodes_[next].parent == node) found.push_back(next);
  }
  return found;
}

size_t Outline::member(size_t node, std::string_view key) const {
  for (const size_t child : children(node)) {
    if (nodes_[child].has_colon && unquoted(nodes_[child].key) == key) return child;
  }
  return kNone;
}

std::string_view Outline::value_of(size_t node, std::string_view key) const {
  const size_t found = member(node, key);
  return found != kNone ? unquoted(nodes_[found].value) : "";
}

size_t Outline::node_at(size_t offset) const {
  const auto after =
      std::partition_point(nodes_.begin(), nodes_.end(), [&](const Node& node) { return node.key.begin <= offset; });
  const Node& node = *(after - 1);
  const bool is_there = node.value.holds(offset) || (node.kind == Node::Member && node.key.holds(offset));
  return is_there ? static_cast<size_t>(&node - nodes_.data()) : kNone;
}

}  // namespace kubelith::cli
