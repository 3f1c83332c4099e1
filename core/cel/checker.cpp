#include <algorithm>

#include "core/cel/inference.h"

namespace kubelith::cel {
namespace {

constexpr Type kMapOfDyn = map_of(kDyn, kDyn);
constexpr Type kOptionalDyn = optional_of(kDyn);
constexpr Type kAnyType{.kind = Kind::Type};
// The types that an expression can name.
constexpr const Type* kNamedTypes[] = {&kBool,     &kInt,       &kUint,        &kDouble,   &kString,
                                       &kBytes,    &kNull,      &kListOfDyn,   &kMapOfDyn, &kAnyType,
                                       &kDuration, &kTimestamp, &kOptionalDyn, &kIp,       &kCidr};

const Type* type_of_literal(Datum value) {
  return *std::find_if(std::begin(kNamedTypes), std::end(kNamedTypes),
                       [&](const Type* type) { return type->kind == value.kind(); });
}

bool is_open(Kind kind) { return kind == Kind::Dyn || kind == Kind::Parameter; }

size_t arity(const Overload& overload) {
  return std::find(overload.parameters.begin(), overload.parameters.end(), nullptr) - overload.parameters.begin();
}

// "a.b.c" for a chain of plain selections from a name, else empty. Longer chains than any declared name give up early.
std::string dotted_name(const SyntaxNode& node, int parts_left = 8) {
  if (node.op == Op::Name) return std::string(node.name);
  if (node.op != Op::Select || node.is_optional || parts_left == 0) return "";
  std::string name = dotted_name(node.source(), parts_left - 1);
  if (!name.empty()) name.append(".").append(node.name);
  return name;
}

class Checker {
 public:
  Checker(Arena& arena, const Environment& environment, bool checks_types)
      : arena_(arena), environment_(environment), checks_types_(checks_types), inference_(arena) {
    bindings_.is_referenced.resize(environment.variables.size());
  }

  Bindings run(SyntaxNode& root) {
    visit(root);
    finish(root);
    return std::move(bindings_);
  }

 private:
  struct Local {
    std::string_view name;
    const Type* type;
  };

  const Type* visit(SyntaxNode& node) {
    const Type* type = infer(node);
    return node.type = checks_types_ ? type : &kDyn;
  }

  const Type* infer(SyntaxNode& node) {
    switch (node.op) {
      case Op::Literal: return type_of_literal(node.value);
      case Op::Name: return name(node);
      case Op::Select:
      case Op::Has: return select(node);
      case Op::And:
      case Op::Or:
        for (SyntaxNode* term : node.children) require(*term, visit(*term), kBool);
        return &kBool;
      case Op::List:
      case Op::Map: return collection(node);
      case Op::Struct: return structure(node);
      case Op::Bind:
      case Op::OptionalMap:
      case Op::OptionalFlatMap: return binding(node);
      default: return node.op >= Op::All ? comprehension(node) : call(node);
    }
  }

  void finish(SyntaxNode& node) {
    node.type = inference_.finish(node.type);
    for (SyntaxNode* child : node.children) finish(*child);
  }

  std::string text(const Type* type) { return describe(*inference_.finish(type)); }
  const Type* make(Kind kind, const Type* element, const Type* key = nullptr) {
    return Type{.kind = kind, .element = element, .key = key}.store(arena_);
  }

  [[noreturn]] void mismatch(const SyntaxNode& node, const Type* found, const char* expected) {
    throw Refusal{node.offset, std::string("expected ") + expected + ", but this is " + text(found)};
  }
  void require(const SyntaxNode& node, const Type* found, const Type& expected) {
    if (!inference_.assign(found, &expected)) mismatch(node, found, text(&expected).c_str());
  }

  // Without type checks, what is not declared fails only if it is evaluated.
  const Type* undeclared(SyntaxNode& node, const std::string& message) {
    if (checks_types_) throw Refusal{node.offset, message};
    node.op = Op::Constant;
    node.children = {};
    node.value = Datum::error(arena_.copy(message));
    return &kDyn;
  }

  const Type* name(SyntaxNode& node) {
    for (size_t i = locals_.size(); i-- > 0;) {
      if (locals_[i].name != node.name) continue;
      node.op = Op::Local;
      node.slot = static_cast<uint32_t>(i);
      return locals_[i].type;
    }
    if (const Type* type = global(node, node.name)) return type;
    return undeclared(node, "there is no variable '" + std::string(node.name) + "'");
  }

  // Makes `node` the variable or type of that name, if there is one.
  const Type* global(SyntaxNode& node, std::string_view name) {
    for (size_t i = 0; i < environment_.variables.size(); ++i) {
      if (environment_.variables[i].name != name) continue;
      node.op = Op::Variable;
      node.slot = static_cast<uint32_t>(i);
      node.name = arena_.copy(name);
      node.children = {};
      bindings_.is_referenced[i] = true;
      return environment_.variables[i].type;
    }
    const Type* named = host_type(name);
    for (const Type* type : kNamedTypes) {
      if (kind_name(type->kind) == name) named = type;
    }
    if (named == nullptr) return nullptr;
    node.op = Op::Constant;
    node.name = arena_.copy(name);
    node.value = Datum::type_named(node.name);
    node.children = {};
    return make(Kind::Type, named);
  }

  const Type* host_type(std::string_view name) {
    for (const Type* type : environment_.named_types) {
      if (type->name == name) return type;
      if (type->is_open && name.starts_with(type->name) && name[type->name.size()] == '.') {
        Type part = *type;
        part.name = arena_.copy(name);
        return part.store(arena_);
      }
    }
    return nullptr;
  }

  const Type* dotted_global(SyntaxNode& node) {
    const std::string name = dotted_name(node);
    const std::string_view first = std::string_view(name).substr(0, name.find('.'));
    const bool is_local =
        std::any_of(locals_.begin(), locals_.end(), [&](const Local& local) { return local.name == first; });
    return name.empty() || is_local ? nullptr : global(node, name);
  }

  const Type* select(SyntaxNode& node) {
    if (const Type* type = dotted_global(node)) return type;
    const Type* operand = inference_.resolve(visit(node.source()));
    const bool is_optional = operand->kind == Kind::Optional;
    if (is_optional) operand = operand->element;
    const Type* result = &kDyn;
    if (operand->kind == Kind::Map) {
      result = operand->element;
    } else if (operand->kind == Kind::Object) {
      result = field_type(node, *operand, node.name);
    } else if (is_open(operand->kind)) {
      inference_.assign(&kDyn, operand);
    } else {
      mismatch(node, operand, "an object or a map before the dot");
    }
    if (node.op == Op::Has) return &kBool;
    return is_optional || node.is_optional ? make(Kind::Optional, result) : result;
  }

  static const Type* field_type(SyntaxNode& node, const Type& object, std::string_view name) {
    node.field = find_field(object, name);
    if (node.field != nullptr) return node.field->type;
    if (object.is_open) return &kDyn;
    std::string message = "there is no field '" + std::string(name) + "'";
    // The search for a hint is bounded, since every rule of a wide object may come here.
    constexpr size_t kMostHinted = 500;
    for (const Field& field : object.fields.first(std::min(object.fields.size(), kMostHinted))) {
      const bool is_cut_short = field.name.starts_with(name) && field.name.find_first_of("-./") == name.size();
      const std::optional<std::string> spelling = is_cut_short ? escape_field(field.name) : std::nullopt;
      if (spelling) throw Refusal{node.offset, message.append("; '").append(field.name) + "' is written " + *spelling};
    }
    throw Refusal{node.offset, message};
  }

  // The type that an entry adds to its list, map or struct.
  const Type* entry(SyntaxNode& node) {
    const Type* type = visit(node);
    if (!node.is_optional_entry || type->kind == Kind::Dyn) return type;
    if (type->kind != Kind::Optional) mismatch(node, type, "an optional after '?'");
    return type->element;
  }

  const Type* collection(SyntaxNode& node) {
    const Type* key = nullptr;
    const Type* element = nullptr;
    for (size_t i = 0; i < node.children.size(); ++i) {
      const Type*& joined = node.op == Op::Map && i % 2 == 0 ? key : element;
      const Type* type = entry(node.child(i));
      joined = joined == nullptr ? type : inference_.join(joined, type);
    }
    if (element == nullptr) element = inference_.fresh_variable();
    if (node.op == Op::List) return make(Kind::List, element);
    return make(Kind::Map, element, key != nullptr ? key : inference_.fresh_variable());
  }

  const Type* structure(SyntaxNode& node) {
    const Type* type = host_type(node.name);
    if (type == nullptr || !type->is_constructible) {
      return undeclared(node, "there is no type '" + std::string(node.name) + "' to construct");
    }
    for (size_t i = 0; i < node.children.size(); i += 2) {
      const Type* field = field_type(node.child(i), *type, node.child(i).value.text());
      require(node.child(i + 1), entry(node.child(i + 1)), *field);
    }
    return type;
  }

  void declare(std::string_view name, const Type* type) {
    locals_.push_back({name, type});
    bindings_.local_count = std::max(bindings_.local_count, static_cast<uint32_t>(locals_.size()));
  }

  // `type` as a container of that kind, with fresh variables for whatever it leaves open.
  const Type* shaped(const SyntaxNode& node, const Type* type, Kind kind) {
    const Type* key = kind == Kind::Map ? inference_.fresh_variable() : nullptr;
    const Type* shape = make(kind, inference_.fresh_variable(), key);
    if (!inference_.assign(type, shape)) mismatch(node, type, kind == Kind::Map ? "a map" : "an optional");
    return inference_.resolve(shape);
  }

  const Type* binding(SyntaxNode& node) {
    const Type* bound = visit(node.source());
    if (node.op != Op::Bind) bound = shaped(node.source(), bound, Kind::Optional)->element;
    node.slot = static_cast<uint32_t>(locals_.size());
    declare(node.name, bound);
    const Type* result = inference_.resolve(visit(node.body()));
    locals_.pop_back();
    if (node.op == Op::OptionalMap) return make(Kind::Optional, result);
    return node.op == Op::Bind || result->kind == Kind::Dyn ? result : shaped(node.body(), result, Kind::Optional);
  }

  const Type* comprehension(SyntaxNode& node) {
    const Type* range = inference_.resolve(visit(node.source()));
    const Type* key = &kDyn;
    const Type* element = &kDyn;
    if (range->kind == Kind::List || range->kind == Kind::Map) {
      key = range->kind == Kind::Map ? range->key : &kInt;
      element = range->element;
    } else if (is_open(range->kind) && !range->is_any) {
      inference_.assign(&kDyn, range);
    } else {
      mismatch(node.source(), range, "a list or a map to go through");
    }

    node.slot = static_cast<uint32_t>(locals_.size());
    declare(node.name, range->kind == Kind::List && node.second_name.empty() ? element : key);
    if (!node.second_name.empty()) declare(node.second_name, element);
    if (node.filter() != nullptr) require(node.child(2), visit(node.child(2)), kBool);
    const Type* body = inference_.resolve(visit(node.body()));
    locals_.resize(node.slot);

    if (node.op == Op::ToList) return make(Kind::List, body);
    if (node.op == Op::ToMap) return make(Kind::Map, body, key);
    if (node.op == Op::ToMapEntries) return shaped(node.body(), body, Kind::Map);
    require(node.body(), body, kBool);
    return &kBool;
  }

  template <class Visit>
  void for_each_overload(std::string_view name, Visit&& visit_overload) const {
    for (const std::span<const Overload> library :
         {operator_library(), conversion_library(), time_library(), string_library(), list_library(),
          optional_library(), kubernetes_library(), authorizer_library(),
          environment_.has_json_patch ? json_patch_library() : std::span<const Overload>()}) {
      for (const Overload& overload : library) {
        if (overload.name.size() == name.size() && overload.name == name) visit_overload(overload);
      }
    }
  }

  // `sets.contains(a, b)` is parsed as a member of `sets`.
  void join_namespace(SyntaxNode& node) {
    if (!node.is_member || node.source().op != Op::Name) return;
    const std::string name = std::string(node.source().name) + "." + std::string(node.name);
    for_each_overload(name, [&](const Overload& overload) {
      if (!node.is_member) return;
      node.name = overload.name;
      node.is_member = false;
      node.children = node.children.subspan(1);
    });
  }

  const Type* call(SyntaxNode& node) {
    join_namespace(node);
    // Kubernetes checks a member's target last, which decides what a variable is inferred to be.
    for (SyntaxNode* argument : node.children.subspan(node.is_member ? 1 : 0)) visit(*argument);
    if (node.is_member) visit(node.source());
    return resolve_call(node);
  }

  const Type* resolve_call(SyntaxNode& node) {
    const Type* result = nullptr;
    candidates_.clear();
    for_each_overload(node.name, [&](const Overload& overload) {
      if (!is_available(overload) || (overload.style == Style::Member) != node.is_member) return;
      if (arity(overload) != node.children.size()) return;
      if (overload.instances.empty()) try_overload(node, overload, {nullptr}, result);
      for (const Instance& instance : overload.instances) try_overload(node, overload, instance, result);
    });
    if (result == nullptr) return undeclared(node, explain_no_overload(node));
    Candidate* kept = arena_.allocate<Candidate>(candidates_.size());
    node.candidates = {kept, std::copy(candidates_.begin(), candidates_.end(), kept)};
    if (node.name == "or") node.op = Op::OptionalOr;
    if (node.name == "orValue") node.op = Op::OptionalOrValue;
    return result;
  }

  bool is_available(const Overload& overload) const {
    return overload.since <= library_release(environment_) ||
           (environment_.has_bind && overload.since == kSemverRelease) ||
           (environment_.has_includes && overload.name == "includes");
  }

  void try_overload(const SyntaxNode& node, const Overload& overload, Instance instance, const Type*& result) {
    Candidate candidate{&overload, {}, instance.t != nullptr ? instance.t->kind : Kind::Dyn};
    const size_t count = node.children.size();
    std::array<const Type*, kMostArguments> arguments{};
    for (size_t i = 0; i < count; ++i) {
      const Type* parameter = overload.parameters[i];
      if (parameter->kind == Kind::Parameter) parameter = parameter == &kT ? instance.t : instance.u;
      const Kind wanted = candidate.kinds[i] = parameter != nullptr ? parameter->kind : Kind::Dyn;
      arguments[i] = node.child(i).type;
      const Kind given = arguments[i]->kind;
      if (wanted != given && wanted != Kind::Dyn && !is_open(given) && given != Kind::Null) return;
    }
    std::array<const Type*, kMostArguments> parameters{};
    for (size_t i = 0; i < count; ++i) parameters[i] = inference_.instantiate(*overload.parameters[i], instance);
    if (!inference_.assign({arguments.data(), count}, {parameters.data(), count})) return;
    candidates_.push_back(candidate);
    const Type* type = inference_.resolve(inference_.instantiate(*overload.result, instance));
    result = result == nullptr || same_type(*result, *type) ? type : &kDyn;
  }

  std::string explain_no_overload(const SyntaxNode& node) {
    const std::string name = "'" + std::string(node.name.substr(node.name.starts_with('@') ? 1 : 0)) + "'";
    const Overload* known = nullptr;
    bool has_style = false;
    for_each_overload(node.name, [&](const Overload& overload) {
      if (known == nullptr || overload.since < known->since) known = &overload;
      has_style = has_style || (overload.style == Style::Member) == node.is_member;
    });
    if (known == nullptr) return "there is no function " + name;
    if (!is_available(*known)) {
      return name + " needs Kubernetes 1." + std::to_string(known->since + (environment_.is_stored ? 0 : 1));
    }
    if (!has_style) return name + (node.is_member ? " is called as f(x), not x.f()" : " is called as x.f(), not f(x)");
    std::string types;
    for (const SyntaxNode* argument : node.children.first(std::min(node.children.size(), kMostArguments + 1))) {
      types.append(types.empty() ? "" : ", ").append(text(argument->type));
    }
    return name + " does not apply to (" + types + ")";
  }

  Arena& arena_;
  const Environment& environment_;
  bool checks_types_;
  Inference inference_;
  Bindings bindings_;
  std::vector<Local> locals_;
  std::vector<Candidate> candidates_;
};

void check_homogeneous(const SyntaxNode& node) {
  const size_t stride = node.op == Op::Map ? 2 : 1;
  const auto type_at = [&](size_t index) -> const Type& {
    const SyntaxNode& entry = node.child(index);
    return entry.is_optional_entry && entry.type->element != nullptr ? *entry.type->element : *entry.type;
  };
  for (size_t i = stride; i < node.children.size(); ++i) {
    const Type& first = type_at(i % stride);
    if (same_type(first, type_at(i))) continue;
    throw Refusal{node.child(i).offset, "a literal holds one type: this is " + describe(type_at(i)) +
                                            ", but the first is " + describe(first) +
                                            "; wrap each in dyn() to mix them"};
  }
}

// The arguments of `format` may be of mixed types, at any depth.
void check_literals(const SyntaxNode& node, bool may_mix) {
  const bool is_format = node.op == Op::Call && node.name == "format";
  if (is_format) check_format(node);
  if (!may_mix && (node.op == Op::List || node.op == Op::Map)) check_homogeneous(node);
  for (const SyntaxNode* child : node.children) check_literals(*child, may_mix || is_format);
}

}  // namespace

Bindings check(Arena& arena, SyntaxNode& root, const Environment& environment, bool checks_types) {
  return Checker(arena, environment, checks_types).run(root);
}

void check_literals(const SyntaxNode& root) { check_literals(root, false); }

}  // namespace kubelith::cel
