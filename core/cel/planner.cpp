#include <algorithm>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/cel/steps.h"

namespace kubelith::cel {
namespace {

constexpr size_t kMostInstructions = 2'000'000;

bool is_constant(const SyntaxNode* node) { return node->op == Op::Literal || node->op == Op::Constant; }
bool is_access(const SyntaxNode& node) { return node.op == Op::Select || node.op == Op::Has || node.op == Op::Index; }
// What the server evaluates as one chain of look-ups, which costs 1 besides its steps.
bool is_chain(const SyntaxNode& node) {
  return is_access(node) || node.op == Op::Variable || node.op == Op::Local || node.op == Op::Conditional;
}

// A chain that is an index, a branch or the operand of has() pays for its steps alone.
void waive_base_cost(SyntaxNode& node) {
  SyntaxNode* start = &node;
  while (is_access(*start) && is_chain(start->source())) start = &start->source();
  start->base_cost = 0;
}

bool is_conversion(const SyntaxNode& call) {
  constexpr std::string_view kConversions[] = {"bool", "bytes",  "double",    "duration", "dyn",
                                               "int",  "string", "timestamp", "type",     "uint"};
  return std::find(std::begin(kConversions), std::end(kConversions), call.name) != std::end(kConversions);
}

class Planner {
 public:
  Planner(Arena& arena, Patterns& patterns, Release release, bool is_strict)
      : arena_(arena), patterns_(patterns), release_(release), is_strict_(is_strict) {}

  void visit(SyntaxNode& node) {
    for (SyntaxNode* child : node.children) visit(*child);
    switch (node.op) {
      case Op::Variable:
      case Op::Local: node.base_cost = 1; break;
      case Op::Select:
      case Op::Has:
      case Op::Index: access(node); break;
      case Op::Conditional:
        waive_base_cost(node.child(1));
        waive_base_cost(node.child(2));
        break;
      case Op::List:
      case Op::Map: fold(node); break;
      case Op::Call: call(node); break;
      default: break;
    }
    const Step shortcut = shortcut_for(node);
    node.step = shortcut != nullptr ? shortcut : general_step(node.op);
  }

 private:
  void access(SyntaxNode& node) const {
    node.base_cost = is_chain(node.source()) ? 0 : 1;
    if (node.op == Op::Has) waive_base_cost(node);
    if (node.op != Op::Index) return;
    SyntaxNode& index = node.child(1);
    waive_base_cost(index);
    const Kind kind = index.value.kind();
    if (is_strict_ && is_constant(&index) && (kind < Kind::Bool || kind > Kind::String)) {
      throw Refusal{index.offset, concat("a value of type ", kind_name(kind), " cannot be an index or a key"), true};
    }
  }

  void fold(SyntaxNode& node) {
    if (!std::all_of(node.children.begin(), node.children.end(), is_constant)) return;
    node.step = general_step(node.op);
    const Evaluation evaluation = run(node, 0, arena_, {}, kEvaluationCostLimit);
    if (!evaluation.value.is(Kind::Error)) {
      become(node, evaluation.value);
    } else if (is_strict_) {
      const bool is_time = node.name == "duration" || node.name == "timestamp";
      throw Refusal{node.source().offset, std::string(evaluation.value.text()),
                    !is_time || node.source().op != Op::Literal};
    }
  }

  static void become(SyntaxNode& node, Datum value) {
    node.op = Op::Constant;
    node.value = value;
    node.children = {};
  }

  void call(SyntaxNode& node) {
    if (is_conversion(node)) {
      fold(node);
    } else if (node.name == "in") {
      index_constants(node);
    } else if (node.name == "matches" || node.name == "find" || node.name == "findAll") {
      node.release = release_;
      node.pattern =
          compile(node.child(1), !node.is_member || node.name != "matches" || node.child(1).op != Op::Literal);
      // The server takes the first argument for the pattern, even in `matches(text, pattern)`.
      if (!node.is_member && node.source().op == Op::Literal) compile(node.source(), false);
    }
  }

  void index_constants(SyntaxNode& node) {
    const Datum list = node.child(1).value;
    if (node.candidates.size() != 1 || !is_constant(node.children[1]) || !list.is(Kind::List)) return;
    if (list.count() == 0) return become(node, Datum::boolean(false));
    std::vector<Pair> members(list.count());
    for (size_t i = 0; i < members.size(); ++i) {
      members[i].key = list.item(arena_, i);
      if (members[i].key.kind() < Kind::Bool || members[i].key.kind() > Kind::String) return;
    }
    node.op = Op::InConstants;
    node.value = Datum::map(arena_, members);
  }

  const Pattern* compile(const SyntaxNode& source, bool is_late) {
    if (!is_constant(&source) || !source.value.is(Kind::String)) return nullptr;
    std::string problem;
    std::optional<Pattern> pattern = Pattern::compile(source.value.text(), release_, &problem);
    instructions_ += pattern ? pattern->size() : 0;
    if (instructions_ > kMostInstructions || Pattern::is_too_large(problem))
      throw Refusal{source.offset, "the regular expressions are too large together"};
    if (pattern) return patterns_.emplace_back(std::make_unique<Pattern>(std::move(*pattern))).get();
    if (is_strict_) throw Refusal{source.offset, "not a valid regular expression: " + problem, is_late};
    return nullptr;
  }

  Arena& arena_;
  Patterns& patterns_;
  Release release_;
  bool is_strict_;
  size_t instructions_ = 0;
};

}  // namespace

void plan(Arena& arena, SyntaxNode& root, Patterns& patterns, Release release, bool is_strict) {
  Planner(arena, patterns, release, is_strict).visit(root);
  gather_operands(root);
}

}  // namespace kubelith::cel
