#pragma once

#include <vector>

#include "core/cel/library.h"

namespace kubelith::cel {

// Whether the two are written alike, whatever their declarations say of sizes and list semantics.
bool same_type(const Type& a, const Type& b);

// What the checker has learnt of its type variables. Throws Refusal when types grow beyond reason.
class Inference {
 public:
  explicit Inference(Arena& arena) : arena_(arena) {}

  const Type* fresh_variable();
  // `type` with T and U replaced. Where `instance` has no type for one, it gets a fresh variable.
  const Type* instantiate(const Type& type, Instance& instance);

  // Whether each of `from` fits its place in `to`. Binds variables only if they all do.
  bool assign(std::span<const Type* const> from, std::span<const Type* const> to);
  bool assign(const Type* from, const Type* to) { return assign({&from, 1}, {&to, 1}); }
  // The type of a list that holds both.
  const Type* join(const Type* a, const Type* b) { return assign(a, b) ? more_general(a, b) : &kDyn; }

  // `type` with its bound variables replaced; finish() also makes the free ones dyn.
  const Type* resolve(const Type* type) { return substitute(type, false); }
  const Type* finish(const Type* type) { return substitute(type, true); }

 private:
  class Step;
  struct Undo {
    size_t variable;
    const Type* binding;
  };

  const Type* binding_of(const Type* type) const {
    return type->kind == Kind::Parameter ? bindings_[type->max_size] : nullptr;
  }
  const Type* rebuild(const Type* type, const Type* key, const Type* element);
  const Type* substitute(const Type* type, bool frees_to_dyn);
  bool fits(const Type* from, const Type* to);
  bool bind(const Type* variable, const Type* type);
  bool occurs(const Type* variable, const Type* within);
  bool is_as_general(const Type* a, const Type* b);
  const Type* more_general(const Type* a, const Type* b) { return is_as_general(a, b) ? a : b; }

  Arena& arena_;
  std::vector<const Type*> bindings_;  // by the variable's number, which it keeps in max_size
  std::vector<Undo> trail_;
  size_t steps_ = 0;
  int depth_ = 0;
};

}  // namespace kubelith::cel
