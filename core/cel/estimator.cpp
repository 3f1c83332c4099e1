// The static cost of an expression. Whether a CRD is accepted turns on this number, so it is Kubernetes' to the unit,
// including the places where that is plainly too high or too low.
#include <algorithm>

#include "core/base/text.h"
#include "core/cel/cost.h"
#include "core/cel/library.h"
#include "core/schema/changes.h"

namespace kubelith::cel {
namespace {

constexpr uint64_t kUnbounded = UINT64_MAX;

struct Size {
  uint64_t min = 0;
  uint64_t max = kUnbounded;
};
using MaybeSize = std::optional<Size>;

Size either(Size a, Size b) { return {std::min(a.min, b.min), std::max(a.max, b.max)}; }

// The sizes of the keys and values of a container that the expression itself builds.
struct Contents {
  bool is_list;
  Size key;
  Size value;
};
using MaybeContents = std::optional<Contents>;

MaybeContents either(const MaybeContents& a, const MaybeContents& b) {
  if (!a || !b) return std::nullopt;
  return Contents{a->is_list, either(a->key, b->key), either(a->value, b->value)};
}

// The steps from a variable to a value. As in the server, where it is a Go slice, paths that extend one parent share
// its spare room, so that a later one overwrites the last step of an earlier one whose size is yet to be looked up.
struct AccessPath {
  std::string_view* steps = nullptr;
  uint32_t length = 0;
  uint32_t capacity = 0;
};

struct Estimate {
  const SyntaxNode* node = nullptr;
  uint64_t cost = 0;
  AccessPath path;
  MaybeSize size;
  MaybeSize last_resort;  // of a local: the size of what it was bound to
  MaybeContents contents;
};

struct CallEstimate {
  uint64_t cost = 1;
  MaybeSize size;
};

bool is_scalar(const Type& type) {
  if (type.kind == Kind::Optional) return is_scalar(*type.element);
  return (type.kind >= Kind::Bool && type.kind <= Kind::Double) || type.kind == Kind::Duration ||
         type.kind == Kind::Timestamp;
}

bool is_text(Kind kind) { return kind == Kind::String || kind == Kind::Bytes; }

uint64_t literal_or(const Estimate& argument, uint64_t otherwise) {
  const SyntaxNode& node = *argument.node;
  if (node.op != Op::Literal || !node.value.is(Kind::Int)) return otherwise;
  return static_cast<uint64_t>(std::max<int64_t>(node.value.as_int(), 0));
}

CallEstimate new_list(uint64_t size, double cost_per_item) {
  return {sum(scaled(size, cost_per_item), kListCost + 1), Size{size, size}};
}

// A macro stands for a loop over an accumulator, and Kubernetes prices that loop. This is what it costs besides the
// range, the filter and the body.
struct MacroOverhead {
  uint64_t once;
  uint64_t per_item;
};

MacroOverhead overhead_of(Op macro) {
  constexpr uint64_t kRead = 1;  // of the accumulator
  constexpr uint64_t kCall = 1;
  // After each item, all() asks whether its result is still open, and exists() does so through a negation.
  constexpr uint64_t kStillOpen = kRead + kCall;
  switch (macro) {
    case Op::All: return {.once = kRead, .per_item = kStillOpen + kRead};
    case Op::Exists: return {.once = kRead, .per_item = kStillOpen + kCall + kRead};
    // It adds one for each match, and compares the count with 1 at the end.
    case Op::ExistsOne: return {.once = kRead + kCall, .per_item = kRead + kCall};
    // It starts with an empty list, and appends a list of one for each item.
    case Op::ToList: return {.once = kListCost + kRead, .per_item = kRead + kCall + kListCost};
    // It starts with an empty map, and inserts the body's value under the item's key, which it reads.
    case Op::ToMap: return {.once = kMapCost + kRead, .per_item = kRead + kCall + kRead};
    // The same, but the body gives the key too.
    default: return {.once = kMapCost + kRead, .per_item = kRead + kCall};
  }
}

// No server costs an expression over a list of devices, so there a size that was lost in a bind or a map is taken to be
// that of the longest attribute. The limit at run time still holds.
Size unknown_size(const Environment& environment) {
  constexpr uint64_t kLongestAttribute = 64;
  const bool is_over_devices =
      environment.has_bind && environment.variables.size() == 1 && environment.variables[0].type->kind == Kind::List;
  return {0, is_over_devices ? kLongestAttribute : kUnbounded};
}

class Estimator {
 public:
  explicit Estimator(const Environment& environment)
      : environment_(environment), unknown_size_(unknown_size(environment)) {}

  Estimate& visit(const SyntaxNode& node) {
    Estimate& estimate = make(&node);
    switch (node.op) {
      case Op::Literal: literal(estimate); break;
      case Op::Constant:
      case Op::Variable:
      case Op::Local: name(estimate); break;
      case Op::Has: estimate.cost = visit(node.source()).cost; break;
      case Op::Select: select(estimate); break;
      case Op::And:
      case Op::Or:
        for (const SyntaxNode* term : node.children) estimate.cost = sum(estimate.cost, visit(*term).cost);
        break;
      case Op::List:
      case Op::Map:
      case Op::Struct: collection(estimate); break;
      case Op::Bind:
      case Op::OptionalMap:
      case Op::OptionalFlatMap: binding(estimate); break;
      default: node.op >= Op::All ? comprehension(estimate) : call(estimate);
    }
    return estimate;
  }

 private:
  using Arguments = std::span<Estimate* const>;

  Estimate& make(const SyntaxNode* node) { return *new (scratch_.allocate<Estimate>()) Estimate{.node = node}; }

  AccessPath extend(AccessPath path, std::string_view step) {
    if (path.length == path.capacity) {
      path.capacity = std::max(1U, 2 * path.capacity);
      auto* steps = scratch_.allocate<std::string_view>(path.capacity);
      std::copy_n(path.steps, path.length, steps);
      path.steps = steps;
    }
    path.steps[path.length++] = step;
    return path;
  }

  const Type* follow(const Type& type, std::string_view step) const {
    if (step == "@items" || step == "@values") return type.element;
    if (step == "@keys") return type.key;
    if (type.kind == Kind::Map) {
      // Device selectors know the size of an attribute whatever its name.
      return environment_.size_root == nullptr && type.element->kind == Kind::Dyn ? type.element : nullptr;
    }
    const Field* field = is_reserved_word(step) ? nullptr : find_field(type, step);
    return field != nullptr ? field->type : nullptr;
  }

  MaybeSize declared_size(std::span<const std::string_view> steps, std::string_view last_step = "") const {
    if (steps.empty()) return std::nullopt;
    const Type* type = environment_.size_root;
    for (const Variable& variable : environment_.variables) {
      if (type == nullptr && variable.name == steps[0]) type = variable.type;
    }
    for (const std::string_view step : steps.subspan(1)) {
      if (type != nullptr) type = follow(*type, step);
    }
    if (type != nullptr && !last_step.empty()) type = follow(*type, last_step);
    return type != nullptr ? MaybeSize({0, type->max_size}) : std::nullopt;
  }

  MaybeSize known_size(Estimate& estimate) const {
    if (!estimate.size) estimate.size = declared_size({estimate.path.steps, estimate.path.length});
    if (estimate.size) return estimate.size;
    return is_scalar(*estimate.node->type) ? Size{1, 1} : estimate.last_resort;
  }
  Size size_of(Estimate& estimate) const { return known_size(estimate).value_or(unknown_size_); }
  uint64_t item_size(const Estimate& list) const {
    return declared_size({list.path.steps, list.path.length}, "@items").value_or(unknown_size_).max;
  }

  static void literal(Estimate& estimate) {
    const Datum value = estimate.node->value;
    const uint64_t size = value.is(Kind::String)  ? count_characters(value.text())
                          : value.is(Kind::Bytes) ? value.text().size()
                                                  : 1;
    estimate.size = Size{size, size};
  }

  void name(Estimate& estimate) {
    const SyntaxNode& node = *estimate.node;
    if (node.op == Op::Local) {
      estimate = *locals_[node.slot];
      estimate.node = &node;
    } else {
      estimate.path = extend({}, node.name);
    }
    estimate.cost = 1;
  }

  void select(Estimate& estimate) {
    const SyntaxNode& node = *estimate.node;
    const Estimate& operand = visit(node.source());
    const Kind kind = node.source().type->kind;
    estimate.cost = sum(operand.cost, node.is_optional || kind == Kind::Map || kind == Kind::Object ? 1 : 0);
    if (!node.is_optional) estimate.path = extend(operand.path, node.name);
  }

  void collection(Estimate& estimate) {
    const SyntaxNode& node = *estimate.node;
    const bool is_list = node.op == Op::List;
    const Size none{node.children.empty() ? 0 : kUnbounded, 0};
    Contents contents{is_list, is_list ? Size{1, 1} : none, none};
    estimate.cost = is_list ? kListCost : node.op == Op::Map ? kMapCost : kStructCost;
    for (size_t i = 0; i < node.children.size(); ++i) {
      Estimate& entry = visit(node.child(i));
      estimate.cost = sum(estimate.cost, entry.cost);
      Size& sizes = !is_list && i % 2 == 0 ? contents.key : contents.value;
      sizes = either(sizes, size_of(entry));
    }
    if (node.op == Op::Struct) return;
    const uint64_t count = node.children.size() / (is_list ? 1 : 2);
    estimate.size = Size{count, count};
    estimate.contents = contents;
  }

  Estimate& declare() { return *locals_.emplace_back(&make(nullptr)); }

  void binding(Estimate& estimate) {
    const SyntaxNode& node = *estimate.node;
    Estimate& source = visit(node.source());
    Estimate& local = declare();
    if (node.op == Op::Bind) {
      local.path = source.path;
      local.last_resort = known_size(source);
      local.contents = source.contents;
    }
    Estimate& body = visit(node.body());
    locals_.pop_back();
    estimate.cost = sum(sum(source.cost, body.cost), kListCost);
    if (node.op == Op::Bind) {
      estimate.size = known_size(body);
      estimate.contents = body.contents;
      return;
    }
    // `x.hasValue() ? optional.of(bind(x.value(), body)) : optional.none()`, without the `of` if it is flat.
    estimate.cost = sum(estimate.cost, sum(source.cost, node.op == Op::OptionalMap ? 3 : 2));
    if (!is_scalar(*node.type)) estimate.size = unknown_size_;
  }

  void declare_loop_variable(const Estimate& range, std::string_view step, bool is_key) {
    Estimate& local = declare();
    local.path = extend(range.path, step);
    if (range.contents) local.last_resort = is_key ? range.contents->key : range.contents->value;
  }

  void comprehension(Estimate& estimate) {
    const SyntaxNode& node = *estimate.node;
    Estimate& range = visit(node.source());
    const bool is_list = range.contents ? range.contents->is_list : node.source().type->kind == Kind::List;
    const bool has_two = !node.second_name.empty();
    if (has_two || !is_list) declare_loop_variable(range, is_list ? "@indices" : "@keys", true);
    if (has_two || is_list) declare_loop_variable(range, is_list ? "@items" : "@values", false);
    const uint64_t filter_cost = node.filter() != nullptr ? visit(*node.filter()).cost : 0;
    Estimate& body = visit(node.body());
    if (node.op == Op::ToList) estimate.contents = Contents{true, {1, 1}, {0, size_of(body).max}};
    locals_.resize(node.slot);

    const MacroOverhead overhead = overhead_of(node.op);
    const Size count = size_of(range);
    const uint64_t each = sum(sum(filter_cost, body.cost), overhead.per_item);
    estimate.cost = sum(sum(range.cost, overhead.once), product(count.max, each));
    estimate.size = node.op >= Op::ToList ? count : Size{1, 1};
  }

  void call(Estimate& estimate) {
    const SyntaxNode& node = *estimate.node;
    std::array<Estimate*, kMostArguments> arguments{};
    const size_t count = node.children.size();
    for (size_t turn = 0; turn < count; ++turn) {
      const size_t i = (turn + (node.is_member ? 1 : 0)) % count;  // a member's target comes last
      arguments[i] = &visit(node.child(i));
      arguments[i]->size = known_size(*arguments[i]);
    }
    price_call(estimate, {arguments.data(), count});
  }

  void price_call(Estimate& estimate, Arguments arguments) {
    const SyntaxNode& node = *estimate.node;
    if (node.op == Op::Conditional) {
      estimate.cost = sum(arguments[0]->cost, std::max(arguments[1]->cost, arguments[2]->cost));
      estimate.size = either(size_of(*arguments[1]), size_of(*arguments[2]));
      estimate.contents = either(arguments[1]->contents, arguments[2]->contents);
      return;
    }
    for (const Candidate& candidate : node.candidates) {
      const CallEstimate priced = price(estimate, candidate, arguments);
      estimate.cost = std::max(estimate.cost, priced.cost);
      if (priced.size) estimate.size = estimate.size ? either(*estimate.size, *priced.size) : *priced.size;
      estimate.size = known_size(estimate);
    }
    for (const Estimate* argument : arguments) estimate.cost = sum(estimate.cost, argument->cost);
  }

  uint64_t equality_cost(Estimate& left, Estimate& right, bool is_equal) const {
    const Kind kind = left.node->type->kind;
    if (is_equal && kind == right.node->type->kind && kind >= Kind::Quantity && kind <= Kind::Format) {
      constexpr uint64_t kLongestFormatName = 64;
      if (kind == Kind::Url) return scan_cost(known_size(right).value_or(Size{1, 1}).max);
      return kind == Kind::Format ? scan_cost(kLongestFormatName) : 1;
    }
    return scan_cost(std::min(size_of(left).max, size_of(right).max));
  }

  CallEstimate price(Estimate& estimate, const Candidate& candidate, Arguments arguments) {
    const Op op = estimate.node->op;
    if (op == Op::Equal || op == Op::NotEqual) return {equality_cost(*arguments[0], *arguments[1], op == Op::Equal)};
    const Price price = candidate.overload->price;
    if (price == Price::Unit) return {};
    Estimate& subject = *arguments[0];
    const Size first = size_of(subject);
    const Size second = arguments.size() > 1 ? size_of(*arguments[1]) : Size{};
    const uint64_t scan = scan_cost(first.max);
    switch (price) {
      case Price::Dyn: estimate.contents = subject.contents; return {1, subject.size};
      case Price::IndexList:
      case Price::IndexMap:
        estimate.path = extend(subject.path, price == Price::IndexList ? "@items" : "@values");
        return {1, subject.contents ? MaybeSize(subject.contents->value) : std::nullopt};
      case Price::Compare: return {is_text(candidate.element) ? scan_cost(std::min(first.max, second.max)) : 1};
      case Price::Concatenate:
      case Price::ConcatenateLists: {
        const Size size{sum(first.min, second.min), sum(first.max, second.max)};
        estimate.contents = either(subject.contents, arguments[1]->contents);
        return {price == Price::Concatenate ? scan_cost(size.max) : 1, size};
      }
      case Price::InList: return {scaled(second.max, 1)};
      case Price::Affix: return {scan_cost(second.max)};
      case Price::Contains: return {product(scan, scan_cost(second.max))};
      case Price::Matches: return {match_cost(first.max, second.max)};
      case Price::Find: return {match_cost(first.max, second.max), Size{0, first.max}};
      case Price::Format: return {scan};
      case Price::ToBytes: return {scan, Size{first.min, first.max * 4}};
      case Price::FromBytes: return {scan, Size{first.min / 4, first.max}};
      case Price::Quote: return {scan, Size{first.min + 2, first.max * 2 + 2}};
      case Price::Copy: return {scan, first};
      // 1.32 overlooks the argument of these.
      case Price::Parse: return {has_change(environment_.release, Change::CostOfParsing) ? scan : 1};
      case Price::ParseAndPrint:
        return {has_change(environment_.release, Change::CostOfParsing) ? scaled(first.max, 2 * kScanFactor) : 1};
      case Price::Replace:
        return {scaled(first.max, 2 * kScanFactor), replaced_size(first, second, size_of(*arguments[2]))};
      case Price::Split: {
        const SyntaxNode& limit = *arguments.back()->node;
        const bool has_limit = limit.op == Op::Literal && limit.value.is(Kind::Int);
        return {scaled(first.max, 2 * kScanFactor), Size{0, has_limit ? limit.value.as_uint() : first.max}};
      }
      case Price::ContainsIp:
      case Price::ContainsCidr:
        return {sum(containment_cost(price == Price::ContainsCidr, 16),
                    candidate.kinds[1] == Kind::String ? scan_cost(second.max) : 0)};
      case Price::Validate: {
        constexpr double kLongestPattern = 128;
        return {scaled(scan_cost(second.max), kLongestPattern * kPatternFactor)};
      }
      default: return price_list_call(candidate, arguments);
    }
  }

  static Size replaced_size(Size text, Size old_part, Size new_part) {
    if (old_part.min == 0) return {0, sum(product(sum(text.max, 1), new_part.max), text.max)};
    if (new_part.max <= old_part.min) return {0, text.max};
    return {0, product(rounded_up(static_cast<double>(text.max) / static_cast<double>(old_part.min)), new_part.max)};
  }

  CallEstimate price_list_call(const Candidate& candidate, Arguments arguments) const {
    Estimate& subject = *arguments[0];
    const uint64_t count = size_of(subject).max;
    const uint64_t last = size_of(*arguments.back()).max;
    const Type* element = subject.node->type->element;
    switch (candidate.overload->price) {
      case Price::Traverse:
        if (element == nullptr) return {candidate.overload->name == "includes" ? count : scan_cost(count)};
        return {product(count, sum(1, is_text(element->kind) ? scan_cost(item_size(subject)) : 0))};
      case Price::Join: {
        uint64_t length = element != nullptr ? product(count, item_size(subject)) : 0;
        if (arguments.size() > 1 && count > 0) length = sum(length, product(last, count - 1));
        return {scan_cost(length), Size{0, length}};
      }
      case Price::SetRelation: return {sum(scaled(product(count, last), 1), 1)};
      case Price::SetEquivalence: return {sum(scaled(product(count, last), 2), 1)};
      case Price::Slice: return new_list(literal_or(*arguments[2], count) - literal_or(*arguments[1], 0), 1);
      case Price::Range: return new_list(literal_or(subject, kUnbounded), 1);
      case Price::Flatten:
        return new_list(count, static_cast<double>(arguments.size() > 1 ? literal_or(*arguments[1], kUnbounded) : 1));
      case Price::Distinct: return new_list(product(count, count), 2);
      case Price::Sort: return new_list(product(last, last), is_text(candidate.element) ? 2 + kScanFactor : 2);
      default: return new_list(count, 1);
    }
  }

  const Environment& environment_;
  Size unknown_size_;
  Arena scratch_;
  std::vector<Estimate*> locals_;
};

}  // namespace

uint64_t estimate_cost(const SyntaxNode& root, const Environment& environment) {
  return Estimator(environment).visit(root).cost;
}

}  // namespace kubelith::cel
