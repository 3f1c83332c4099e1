// Steps for the forms that most rules are made of: a declared field, a test of its text, a size, a sum.
#include <algorithm>
#include <functional>

#include "core/base/short_text.h"
#include "core/base/text.h"
#include "core/cel/cost.h"
#include "core/cel/steps.h"

namespace kubelith::cel {
namespace {

// The member that `a.b` or `has(a.b)` asks for, where a is a name and a document's schema declares b. It calls nothing
// and changes nothing, so that its callers need no frame and can leave any surprise to the general step.
struct DeclaredMember {
  bool is_known = false;
  const Entry* entry = nullptr;

  [[gnu::always_inline]] DeclaredMember(const Frame& frame, const SyntaxNode& access) {
    if (!access.is_of_local && access.slot >= frame.variables.size()) return;
    const Datum& object = (access.is_of_local ? frame.locals : frame.variables.data())[access.slot];
    is_known = object.is_in_document() && object.document().can_scan_for(access.value.text());
    if (is_known) entry = object.document().scan_for(access.value.text());
  }
};

bool is_declared_field(const SyntaxNode& node) {
  return (node.op == Op::Select || node.op == Op::Has) && node.field != nullptr && !node.is_optional &&
         (node.source().op == Op::Variable || node.source().op == Op::Local);
}

template <Op Access>
Datum declared_field(Frame& frame, const SyntaxNode& node) {
  const DeclaredMember member(frame, node);
  Datum found = Datum::boolean(false);
  if (member.entry != nullptr ? !Datum::read_plainly(member.entry->value, *node.field->type, found)
                              : Access == Op::Select || !member.is_known)
    return general_access(frame, node);
  frame.context.charge(node.field_cost);
  return Access == Op::Has ? Datum::boolean(member.entry != nullptr) : found;
}

// What an operand is known to be. The first three are read in place, with no step of their own.
enum class Form : uint8_t { Literal, Variable, TextField, Any };

Form form_of(const SyntaxNode& node) {
  if (node.op == Op::Literal) return Form::Literal;
  if (node.op == Op::Variable) return Form::Variable;
  const bool is_text_field = node.op == Op::Select && is_declared_field(node) && node.field->type->kind == Kind::String;
  return is_text_field ? Form::TextField : Form::Any;
}

template <Form Known>
[[gnu::always_inline]] inline Datum operand(Frame& frame, const SyntaxNode& node) {
  if constexpr (Known == Form::Literal) return node.value;
  if (Known == Form::Variable && node.slot < frame.variables.size()) {
    frame.context.charge(node.base_cost);
    return frame.variables[node.slot];
  }
  if constexpr (Known == Form::TextField) {
    if (const Entry* entry = DeclaredMember(frame, node).entry;
        entry != nullptr && entry->value.is(Value::Kind::String)) {
      frame.context.charge(node.field_cost);
      return Datum::string(entry->value.as_string());
    }
  }
  return frame.evaluate(node);
}

// The cost of reading up to this many characters is 1, so they need no counting.
constexpr size_t kShortText = 10;

template <Form Left, Form Right>
Datum equal_texts(Frame& frame, const SyntaxNode& node) {
  const Datum left = operand<Left>(frame, node.child(0));
  const Datum right = operand<Right>(frame, node.child(1));
  if (!left.is(Kind::String) || !right.is(Kind::String)) return finish_equality(frame, node, left, right);
  Context& context = frame.context;
  const size_t shorter = std::min(left.text().size(), right.text().size());
  context.charge(shorter <= kShortText ? std::min<size_t>(shorter, 1) : cost_of_equality(context, left, right));
  context.visit();
  if (left.text().size() == right.text().size()) context.scan(left.text());
  return Datum::boolean(same_text(left.text(), right.text()) == (node.op == Op::Equal));
}

template <Form Left>
Step equal_texts_for(const SyntaxNode& right) {
  return right.op == Op::Literal ? equal_texts<Left, Form::Literal> : equal_texts<Left, Form::Any>;
}

// `a in ['x', 'y']`.
template <Form Source>
Datum among_few(Frame& frame, const SyntaxNode& node) {
  const Datum value = operand<Source>(frame, node.source());
  if (!value.is(Kind::String)) {
    Datum unused;
    return value.is(Kind::Error) ? value : Datum::boolean(node.value.find(frame.context.arena(), value, unused));
  }
  for (const Pair& member : std::span(node.value.content<Pair>(), node.value.count())) {
    if (member.key.is(Kind::String) && same_text(member.key.text(), value.text())) return Datum::boolean(true);
  }
  return Datum::boolean(false);
}

[[gnu::noinline]] Datum finish_unary(Frame& frame, const SyntaxNode& node, Datum argument) {
  return finish_call(frame, node, {&argument, 1});
}

[[gnu::noinline]] Datum finish_binary(Frame& frame, const SyntaxNode& node, Datum left, Datum right) {
  const Datum arguments[] = {left, right};
  return finish_call(frame, node, arguments);
}

Datum negation(Frame& frame, const SyntaxNode& node) {
  const Datum value = frame.evaluate(node.source());
  if (!value.is(Kind::Bool)) return finish_unary(frame, node, value);
  frame.context.charge(1);
  return Datum::boolean(!value.as_bool());
}

template <Form Source>
Datum size_of_list(Frame& frame, const SyntaxNode& node) {
  const Datum value = operand<Source>(frame, node.source());
  if (!value.is(Kind::List)) return finish_unary(frame, node, value);
  frame.context.charge(1);
  return Datum::integer(static_cast<int64_t>(value.count()));
}

bool has_part(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
bool has_start(std::string_view text, std::string_view part) { return same_text(text.substr(0, part.size()), part); }
bool has_end(std::string_view text, std::string_view part) {
  return text.size() >= part.size() && same_text(text.substr(text.size() - part.size()), part);
}

// `a.contains('x')`, startsWith or endsWith, of a short literal that is not empty. Then the three cost the same.
template <bool (*Test)(std::string_view, std::string_view), Form Source>
Datum test_of_text(Frame& frame, const SyntaxNode& node) {
  const Datum text = operand<Source>(frame, node.child(0));
  if (text.is(Kind::Error)) return finish_unary(frame, node, text);
  const Datum part = node.child(1).value;
  if (!text.is(Kind::String)) return finish_binary(frame, node, text, part);
  const size_t size = text.text().size();
  frame.context.charge(size <= kShortText ? std::min<size_t>(size, 1) : scan_cost(count_characters(text.text())));
  return Datum::boolean(Test(text.text(), part.text()));
}

template <bool (*Test)(std::string_view, std::string_view)>
Step test_of_text_for(const SyntaxNode& call) {
  const Datum part = call.child(1).value;
  if (call.child(1).op != Op::Literal || !part.is(Kind::String) || part.text().empty() ||
      part.text().size() > kShortText)
    return nullptr;
  return form_of(call.source()) == Form::TextField ? test_of_text<Test, Form::TextField>
                                                   : test_of_text<Test, Form::Any>;
}

template <class Relation>
Datum related(int64_t left, int64_t right) {
  return Datum::boolean(Relation()(left, right));
}

Datum added(int64_t left, int64_t right) {
  int64_t total = 0;
  return __builtin_add_overflow(left, right, &total) ? overflow() : Datum::integer(total);
}

template <Datum (*Apply)(int64_t, int64_t), Form Right>
Datum of_integers(Frame& frame, const SyntaxNode& node) {
  const Datum left = frame.evaluate(node.child(0));
  if (left.is(Kind::Error)) return finish_unary(frame, node, left);
  const Datum right = operand<Right>(frame, node.child(1));
  if (!left.is(Kind::Int) || !right.is(Kind::Int)) return finish_binary(frame, node, left, right);
  frame.context.charge(1);
  return Apply(left.as_int(), right.as_int());
}

template <Datum (*Apply)(int64_t, int64_t)>
Step of_integers_for(const SyntaxNode& call) {
  return call.child(1).op == Op::Literal ? of_integers<Apply, Form::Literal> : of_integers<Apply, Form::Any>;
}

// Whether one of the overloads that the checker left takes that kind for each argument.
bool may_take(const SyntaxNode& call, Kind kind) {
  return std::any_of(call.candidates.begin(), call.candidates.end(), [&](const Candidate& candidate) {
    const auto kinds = std::span(candidate.kinds).first(call.children.size());
    return std::all_of(kinds.begin(), kinds.end(), [&](Kind wanted) { return wanted == kind; });
  });
}

Step shortcut_for_call(const SyntaxNode& call) {
  if (call.children.size() == 1) {
    if (call.name == "!" && may_take(call, Kind::Bool)) return negation;
    if (call.name != "size" || !may_take(call, Kind::List)) return nullptr;
    return call.source().op == Op::Variable ? size_of_list<Form::Variable> : size_of_list<Form::Any>;
  }
  if (call.children.size() != 2) return nullptr;
  if (call.candidates.size() == 1 && may_take(call, Kind::String)) {
    if (call.name == "contains") return test_of_text_for<has_part>(call);
    if (call.name == "startsWith") return test_of_text_for<has_start>(call);
    if (call.name == "endsWith") return test_of_text_for<has_end>(call);
  }
  if (!may_take(call, Kind::Int)) return nullptr;
  if (call.name == "<") return of_integers_for<related<std::less<>>>(call);
  if (call.name == "<=") return of_integers_for<related<std::less_equal<>>>(call);
  if (call.name == ">") return of_integers_for<related<std::greater<>>>(call);
  if (call.name == ">=") return of_integers_for<related<std::greater_equal<>>>(call);
  return call.name == "+" ? of_integers_for<added>(call) : nullptr;
}

}  // namespace

void gather_operands(SyntaxNode& node) {
  for (SyntaxNode* child : node.children) gather_operands(*child);
  if (!is_declared_field(node)) return;
  node.is_of_local = node.source().op == Op::Local;
  node.slot = node.source().slot;
  node.value = Datum::string(node.field->name);
  node.field_cost = node.source().base_cost + node.base_cost + 1;
}

Step shortcut_for(const SyntaxNode& node) {
  constexpr size_t kFewConstants = 8;
  switch (node.op) {
    case Op::Select: return is_declared_field(node) ? declared_field<Op::Select> : nullptr;
    case Op::Has: return is_declared_field(node) ? declared_field<Op::Has> : nullptr;
    case Op::Equal:
    case Op::NotEqual:
      return form_of(node.child(0)) == Form::TextField ? equal_texts_for<Form::TextField>(node.child(1))
                                                       : equal_texts_for<Form::Any>(node.child(1));
    case Op::InConstants:
      if (node.value.count() > kFewConstants) return nullptr;
      return form_of(node.source()) == Form::TextField ? among_few<Form::TextField> : among_few<Form::Any>;
    case Op::Call: return shortcut_for_call(node);
    default: return nullptr;
  }
}

}  // namespace kubelith::cel
