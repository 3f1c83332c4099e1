#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/cel/cost.h"
#include "core/cel/library.h"

namespace kubelith::cel {
namespace {

// A sequence that grows inside the arena.
template <class T>
class Growing {
 public:
  void push(Context& context, const T& item) {
    if (size_ == room_.size()) {
      const std::span<T> larger = context.allocate<T>(std::max<size_t>(4, 2 * size_));
      std::copy(room_.begin(), room_.end(), larger.begin());
      room_ = larger;
    }
    room_[size_++] = item;
  }
  std::span<T> items() const { return room_.first(size_); }

 private:
  std::span<T> room_;
  size_t size_ = 0;
};

Datum as_error(Datum value) { return value.is(Kind::Error) ? value : no_overload(); }
bool is_container(Datum value) { return value.is(Kind::List) || value.is(Kind::Map); }

// What `operand.name` or `operand["name"]` reads in a small built map. Null if it is not that simple, or not there.
const Pair* entry_with_constant_name(const SyntaxNode& node, Datum operand) {
  constexpr size_t kMostToScan = 32;
  if (!operand.is(Kind::Map) || !operand.is_built() || operand.count() > kMostToScan) return nullptr;
  if (node.is_optional || node.op == Op::Has) return nullptr;
  if (node.op == Op::Index && (node.child(1).op != Op::Literal || !node.child(1).value.is(Kind::String)))
    return nullptr;
  const std::string_view name = node.op == Op::Index ? node.child(1).value.text() : node.name;
  for (const Pair& entry : std::span(operand.content<Pair>(), operand.count())) {
    if (entry.key.is(Kind::String) && entry.key.text() == name) return &entry;
  }
  return nullptr;
}

// Different names and values seldom share both their length and their ends, so few comparisons get as far as memcmp.
bool is_same_text(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.empty() || (a.front() == b.front() && a.back() == b.back() && a == b));
}

// Null if the object lacks it, or has null for it.
const Value* declared_member(Value object, std::string_view name) {
  constexpr size_t kMostToScan = 16;
  const std::span<const Entry> entries = object.entries();
  const Entry* found = nullptr;
  if (entries.size() > kMostToScan) {
    found = object.find(name);
  } else {
    for (const Entry& entry : entries) {
      if (!is_same_text(entry.key.as_string(), name)) continue;
      found = &entry;
      break;
    }
  }
  return found != nullptr && !found->value.is(Value::Kind::Null) ? &found->value : nullptr;
}

// evaluate() is on the stack once for each level of an expression. The `noinline` members have large frames, which
// would otherwise become part of its own.
class Evaluator {
 public:
  Evaluator(Context& context, std::span<const Datum> variables, Datum* locals)
      : context_(context), arena_(context.arena()), variables_(variables), locals_(locals) {}

  Datum evaluate(const SyntaxNode& node) {
    switch (node.op) {
      case Op::Literal: return node.value;
      case Op::Variable:
        context_.charge(node.base_cost);
        return node.slot < variables_.size() ? variables_[node.slot] : Datum::error("a variable has no value");
      case Op::Local: context_.charge(node.base_cost); return locals_[node.slot];
      case Op::Select:
      case Op::Has:
      case Op::Index: return access(node);
      case Op::Call: return call(node);
      case Op::Equal:
      case Op::NotEqual: return equality(node);
      case Op::And:
      case Op::Or: return logical(node);
      case Op::Conditional: return conditional(node);
      case Op::OptionalOr:
      case Op::OptionalOrValue: return alternative(node);
      case Op::InConstants: return membership(node);
      case Op::List: return list(node);
      case Op::Map:
      case Op::Struct: return map(node);
      case Op::Bind:
      case Op::OptionalMap:
      case Op::OptionalFlatMap: return binding(node);
      default: return node.op >= Op::All ? comprehension(node) : node.value;
    }
  }

 private:
  static bool is_access(const SyntaxNode& node) { return node.op == Op::Select || node.op == Op::Index; }

  // Most operands are leaves or chains of look-ups, which need not go through the switch.
  Datum operand_value(const SyntaxNode& node) {
    if (node.op == Op::Literal) return node.value;
    if (node.op == Op::Local || (node.op == Op::Variable && node.slot < variables_.size())) {
      context_.charge(node.base_cost);
      return node.op == Op::Local ? locals_[node.slot] : variables_[node.slot];
    }
    return is_access(node) ? access(node) : evaluate(node);
  }

  // Chains of these are most of what a CRD's rule or a constraint over devices evaluates, so their usual steps take no
  // detour.
  Datum access(const SyntaxNode& node) {
    const Datum operand = operand_value(node.source());
    if (node.field != nullptr && !node.is_optional && operand.is_in_document() && operand.is(Kind::Map)) {
      return declared_access(node, operand);
    }
    if (const Pair* entry = entry_with_constant_name(node, operand)) {
      context_.charge(node.base_cost + 1);
      context_.scan(entry->key.text());
      return entry->value;
    }
    return any_access(node, operand);
  }

  // `a.b` or `has(a.b)`, where a document's schema declares b.
  Datum declared_access(const SyntaxNode& node, Datum object) {
    context_.charge(node.base_cost + 1);
    const Value* member = declared_member(object.document(), node.field->name);
    if (member == nullptr) {
      return node.op == Op::Has ? Datum::boolean(false) : missing(node, object, Datum::string(node.name));
    }
    const Datum found = read_declared(*member, *node.field->type);
    return node.op == Op::Has && !found.is(Kind::Error) ? Datum::boolean(true) : found;
  }

  Datum read_declared(Value value, const Type& type) {
    if (type.kind == Kind::String && value.is(Value::Kind::String)) return Datum::string(value.as_string());
    // Text with a format is decoded each time it is read.
    if (type.kind > Kind::String) context_.work(value.as_string().size());
    return Datum::of_document(arena_, value, type);
  }

  [[gnu::noinline]] Datum any_access(const SyntaxNode& node, Datum operand) {
    context_.charge(node.base_cost);
    if (operand.is(Kind::Error)) return operand;
    return look_up(node, operand, node.op == Op::Index ? evaluate(node.child(1)) : Datum::string(node.name));
  }

  // Once a chain of look-ups has met an optional, whatever is missing further on makes it none.
  Datum look_up(const SyntaxNode& node, Datum operand, Datum key) {
    const bool is_optional = node.is_optional || operand.is(Kind::Optional);
    if (operand.is(Kind::Optional)) {
      if (operand.content<Datum>() == nullptr) return node.op == Op::Has ? Datum::boolean(false) : operand;
      operand = *operand.content<Datum>();
    }
    Datum found = key;
    const bool is_present = key.is(Kind::Error) || find(node, operand, key, found);
    if (is_present || !is_optional) context_.charge(1);
    if (is_present && found.is(Kind::Error)) return found;
    if (node.op == Op::Has) return Datum::boolean(is_present);
    if (is_optional) return is_present ? Datum::some(arena_, found) : Datum::none();
    return is_present ? found : missing(node, operand, key);
  }

  bool find(const SyntaxNode& node, Datum operand, Datum key, Datum& found) {
    if (node.field != nullptr && operand.is_in_document() && operand.is(Kind::Map)) {
      const Value* member = declared_member(operand.document(), node.field->name);
      if (member != nullptr) found = read_declared(*member, *node.field->type);
      return member != nullptr;
    }
    if (key.kind() < Kind::Bool || key.kind() > Kind::String) {
      found = no_overload();
      return true;
    }
    if (operand.is(Kind::Map)) {
      if (key.is(Kind::String)) context_.scan(key.text());
      if (!operand.find(arena_, key, found)) return false;
    } else if (!operand.is(Kind::List) || !find_item(operand, key, found)) {
      return false;
    }
    if (found.is(Kind::Bytes) && operand.is_in_document()) context_.work(found.text().size());
    return true;
  }

  bool find_item(Datum list, Datum key, Datum& found) {
    uint64_t index = key.as_uint();
    if (key.is(Kind::Double) && std::trunc(key.as_double()) == key.as_double()) {
      index = key.as_double() < 0 ? UINT64_MAX : rounded_down(key.as_double());
    } else if (!key.is(Kind::Int) && !key.is(Kind::Uint)) {
      found = Datum::error("a list's index must be a whole number");
      return true;
    }
    if (index >= list.count()) return false;
    // Only a list that the expression built takes a uint or a double.
    found = key.is(Kind::Int) || !list.is_in_document() ? list.item(arena_, index) : no_overload();
    return true;
  }

  [[gnu::noinline]] Datum missing(const SyntaxNode& node, Datum operand, Datum key) {
    const std::string_view name = to_string(context_, key).text();
    if (operand.is(Kind::List)) return context_.error("the list has no item ", name);
    return context_.error(node.op == Op::Select ? "the field " : "the key ", name,
                          node.op == Op::Select ? " is not set; test it with has() first" : " is not in the map");
  }

  [[gnu::noinline]] Datum call(const SyntaxNode& node) {
    std::array<Datum, kMostArguments> arguments;
    const size_t count = node.children.size();
    for (size_t i = 0; i < count; ++i) {
      arguments[i] = operand_value(node.child(i));
      if (arguments[i].is(Kind::Error)) {
        context_.charge(1);
        return arguments[i];
      }
    }
    return dispatch(node, {arguments.data(), count});
  }

  bool accepts(const Candidate& candidate, std::span<const Datum> arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (candidate.kinds[i] != Kind::Dyn && candidate.kinds[i] != arguments[i].kind()) return false;
    }
    if (candidate.element == Kind::Dyn) return true;
    const Datum last = arguments.back();
    return !last.is(Kind::List) || last.count() == 0 || last.item(arena_, 0).is(candidate.element);
  }

  Datum dispatch(const SyntaxNode& node, std::span<const Datum> arguments) {
    for (const Candidate& candidate : node.candidates) {
      const Overload& overload = *candidate.overload;
      if (overload.function == nullptr || !accepts(candidate, arguments)) continue;
      const Call call{context_, arguments, node, candidate};
      context_.charge(overload.price == Price::Unit ? 1 : cost_before(call));
      const Datum result = overload.function(call);
      if (overload.price != Price::Unit) context_.charge(cost_after(call, result));
      return result;
    }
    context_.charge(1);
    std::string types;
    for (const Datum argument : arguments) types.append(types.empty() ? "" : ", ").append(type_name(argument));
    return Datum::error(context_.keep(concat("'", node.name, "' does not apply to (", types, ")")));
  }

  [[gnu::noinline]] Datum equality(const SyntaxNode& node) {
    const Datum left = operand_value(node.child(0));
    const Datum right = operand_value(node.child(1));
    if (left.is(Kind::String) && right.is(Kind::String)) {
      // Up to this many characters cost 1, so they need no counting.
      constexpr size_t kShortText = 10;
      const size_t shorter = std::min(left.text().size(), right.text().size());
      context_.charge(shorter <= kShortText ? std::min<size_t>(shorter, 1) : cost_of_equality(context_, left, right));
      context_.visit();
      if (left.text().size() == right.text().size()) context_.scan(left.text());
      return Datum::boolean(is_same_text(left.text(), right.text()) == (node.op == Op::Equal));
    }
    context_.charge(cost_of_equality(context_, left, right));
    if (left.is(Kind::Error) || right.is(Kind::Error)) return left.is(Kind::Error) ? left : right;
    const Datum outcome = equals(context_, left, right);
    if (node.op == Op::Equal) return outcome;
    // What cannot be compared is unequal, except for a set whose items cannot be: that fails in the server.
    const Type* list =
        outcome.is(Kind::Error) && left.is(Kind::List) && right.is(Kind::List) ? left.list_type() : nullptr;
    return list != nullptr && list->semantics == ListSemantics::Set ? outcome : Datum::boolean(!outcome.is_true());
  }

  // A term that decides the result does so whatever errors the others have.
  Datum logical(const SyntaxNode& node) {
    const bool decisive = node.op == Op::Or;
    Datum result = Datum::boolean(!decisive);
    for (const SyntaxNode* term : node.children) {
      context_.visit();
      const Datum value = evaluate(*term);
      if (value.is(Kind::Bool) && value.as_bool() == decisive) return value;
      if (!value.is(Kind::Bool) && result.is(Kind::Bool)) result = as_error(value);
    }
    return result;
  }

  Datum conditional(const SyntaxNode& node) {
    context_.visit();
    const Datum condition = evaluate(node.child(0));
    return condition.is(Kind::Bool) ? evaluate(node.child(condition.as_bool() ? 1 : 2)) : as_error(condition);
  }

  Datum alternative(const SyntaxNode& node) {
    const Datum first = evaluate(node.child(0));
    if (!first.is(Kind::Optional)) return first;
    if (first.content<Datum>() == nullptr) return evaluate(node.child(1));
    return node.op == Op::OptionalOr ? first : *first.content<Datum>();
  }

  Datum membership(const SyntaxNode& node) {
    const Datum value = evaluate(node.source());
    Datum unused;
    return value.is(Kind::Error) ? value : Datum::boolean(node.value.find(arena_, value, unused));
  }

  // False if the entry is optional and has no value.
  bool entry(const SyntaxNode& node, Datum& value) {
    value = evaluate(node);
    if (!node.is_optional_entry) return true;
    if (value.is(Kind::Optional) && value.content<Datum>() == nullptr) return false;
    value = value.is(Kind::Optional) ? *value.content<Datum>() : as_error(value);
    return true;
  }

  [[gnu::noinline]] Datum list(const SyntaxNode& node) {
    context_.charge(kListCost);
    const std::span<Datum> items = context_.allocate<Datum>(node.children.size());
    size_t count = 0;
    for (const SyntaxNode* child : node.children) {
      if (!entry(*child, items[count])) continue;
      if (items[count].is(Kind::Error)) return items[count];
      ++count;
    }
    return Datum::list(items.first(count));
  }

  [[gnu::noinline]] Datum map(const SyntaxNode& node) {
    context_.charge(node.op == Op::Map ? kMapCost : kStructCost);
    const std::span<Pair> entries = context_.allocate<Pair>(node.children.size() / 2);
    size_t count = 0;
    for (size_t i = 0; i < node.children.size(); i += 2) {
      Pair& pair = entries[count];
      pair.key = evaluate(node.child(i));
      if (pair.key.is(Kind::Error)) return pair.key;
      if (!entry(node.child(i + 1), pair.value)) continue;
      if (pair.value.is(Kind::Error)) return pair.value;
      ++count;
    }
    const Datum result = context_.map(entries.first(count));
    if (node.op == Op::Struct) result.set_struct_name(node.name);
    return result;
  }

  [[gnu::noinline]] Datum binding(const SyntaxNode& node) {
    const uint64_t cost_at_start = context_.cost();
    Datum value = evaluate(node.source());
    if (node.op != Op::Bind) {
      context_.charge(1);
      if (!value.is(Kind::Optional)) return as_error(value);
      // The server evaluates the source a second time to take its value.
      const bool has_value = value.content<Datum>() != nullptr;
      context_.charge(has_value ? context_.cost() - cost_at_start : 1);
      if (!has_value) return value;
      value = *value.content<Datum>();
    }
    locals_[node.slot] = value;
    const Datum result = evaluate(node.body());
    if (node.op != Op::OptionalMap || result.is(Kind::Error)) return result;
    context_.charge(1);
    return Datum::some(arena_, result);
  }

  [[gnu::noinline]] Datum comprehension(const SyntaxNode& node) {
    const Datum range = evaluate(node.source());
    if (!is_container(range)) return as_error(range);
    context_.charge(node.op == Op::ExistsOne ? 2 : 1);
    if (node.op == Op::ExistsOne) return exists_one(node, range);
    return node.op < Op::ExistsOne ? quantify(node, range) : transform(node, range);
  }

  void bind_item(const SyntaxNode& node, Datum range, size_t index) {
    context_.visit();
    Datum* local = locals_ + node.slot;
    const bool has_two = !node.second_name.empty();
    if (range.is(Kind::Map)) {
      *local = range.key(index);
      if (!has_two) return;
      *++local = range.value(arena_, index);
    } else {
      if (has_two) *local++ = Datum::integer(static_cast<int64_t>(index));
      *local = range.item(arena_, index);
    }
    if (local->is(Kind::Bytes) && range.is_in_document()) context_.work(local->text().size());
  }

  // The charges in these loops are those of the expansion that the server runs, with its accumulator.
  Datum quantify(const SyntaxNode& node, Datum range) {
    const bool decisive = node.op == Op::Exists;
    const uint64_t condition_cost = decisive ? 3 : 2;
    const size_t count = range.count();
    Datum result = Datum::boolean(!decisive);
    for (size_t i = 0; i < count; ++i) {
      context_.charge(condition_cost + 1);
      bind_item(node, range, i);
      const Datum value = evaluate(node.body());
      if (value.is(Kind::Bool) && value.as_bool() == decisive) {
        context_.charge(i + 1 < count ? condition_cost : 0);
        return value;
      }
      if (!value.is(Kind::Bool) && result.is(Kind::Bool)) result = as_error(value);
    }
    return result;
  }

  Datum exists_one(const SyntaxNode& node, Datum range) {
    size_t matches = 0;
    for (size_t i = 0; i < range.count(); ++i) {
      bind_item(node, range, i);
      const Datum value = evaluate(node.body());
      if (!value.is(Kind::Bool)) return as_error(value);
      matches += value.as_uint();
      context_.charge(2 * value.as_uint());
    }
    return Datum::boolean(matches == 1);
  }

  Datum transform(const SyntaxNode& node, Datum range) {
    const bool is_constant = node.body().op == Op::Literal || node.body().op == Op::Constant;
    Growing<Datum> items;
    Growing<Pair> entries;
    for (size_t i = 0; i < range.count(); ++i) {
      bind_item(node, range, i);
      if (node.filter() != nullptr) {
        const Datum keep = evaluate(*node.filter());
        if (!keep.is(Kind::Bool)) return as_error(keep);
        if (!keep.as_bool()) continue;
      }
      const Datum value = evaluate(node.body());
      if (value.is(Kind::Error) || (node.op == Op::ToMapEntries && !value.is(Kind::Map))) return as_error(value);
      context_.charge(node.op == Op::ToMap ? 3 : node.op == Op::ToList && !is_constant ? 2 + kListCost : 2);
      if (node.op == Op::ToList) {
        items.push(context_, value);
      } else {
        add_entries(entries, node, value);
      }
    }
    if (node.op == Op::ToList) return Datum::list(items.items());
    const Datum result = context_.map(entries.items());
    return result.is(Kind::Error) || result.count() == entries.items().size()
               ? result
               : Datum::error("two entries have one key");
  }

  void add_entries(Growing<Pair>& entries, const SyntaxNode& node, Datum value) {
    if (node.op == Op::ToMap) return entries.push(context_, {locals_[node.slot], value});
    for (size_t i = 0; i < value.count(); ++i) entries.push(context_, {value.key(i), value.value(arena_, i)});
  }

  Context& context_;
  Arena& arena_;
  std::span<const Datum> variables_;
  Datum* locals_;
};

}  // namespace

Datum Context::list(std::span<const Datum> items) {
  const std::span<Datum> kept = allocate<Datum>(items.size());
  std::copy(items.begin(), items.end(), kept.begin());
  return Datum::list(kept);
}

Datum Context::map(std::span<const Pair> entries) {
  for (const Pair& entry : entries) {
    if (entry.key.is(Kind::Bytes)) return Datum::error("bytes cannot be the key of a map");
    work(sizeof(Pair) + (entry.key.is(Kind::String) ? entry.key.text().size() : 0));
  }
  return Datum::map(arena_, entries);
}

Datum Context::error(std::string_view before, std::string_view subject, std::string_view after) {
  return Datum::error(keep(concat(before, quote(subject), after)));
}

Evaluation run(const SyntaxNode& root, uint32_t local_count, Arena& arena, std::span<const Datum> variables,
               uint64_t limit) {
  Context context(arena, limit);
  try {
    const Datum value = Evaluator(context, variables, arena.allocate<Datum>(local_count)).evaluate(root);
    return {value, context.effective_cost(), false};
  } catch (const OutOfBudget&) {
    return {Datum::error("the evaluation was stopped at its cost limit"), context.effective_cost(), true};
  }
}

}  // namespace kubelith::cel
