// The Common Expression Language, with the libraries and cost model of Kubernetes. See docs/cel.md.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/cel/datum.h"
#include "core/cel/type.h"
#include "core/schema/schema.h"

namespace kubelith::cel {

// The most that one evaluation may cost.
inline constexpr uint64_t kEvaluationCostLimit = 1'000'000;

struct Variable {
  std::string_view name;  // may have dots: "authorizer.requestResource"
  const Type* type;
};

// What an expression may refer to. It is cheap to make, and is needed only while compiling.
struct Environment {
  Release release = kNewestRelease;
  // A new expression gets the libraries of the release before; a stored one gets the release's own.
  bool is_stored = false;
  std::span<const Variable> variables;
  // The type that the estimator takes every variable to have when it looks for a size, as Kubernetes' estimator does:
  // the type of `self` in a CRD's rule. If null, each variable's own.
  const Type* size_root = nullptr;
  // Object types that an expression may name. An open one also stands for every name below it: `Object.spec`.
  std::span<const Type* const> named_types;
  bool has_bind = false;        // cel.bind, and semver in every release: what device selectors have
  bool has_includes = false;    // `includes`, whatever the release
  bool has_json_patch = false;  // jsonpatch.escapeKey
};

struct CompileError {
  std::string message;
  // Within the expression, from 1; the column counts characters.
  uint32_t line = 1;
  uint32_t column = 1;
  // The expression is well typed, but has a constant that Kubernetes trips over only as it prepares to run it.
  bool is_late = false;

  // "column 12: ...", or "line 2, column 12: ..." past the first line.
  std::string to_string() const;
};

struct Evaluation {
  Datum value;  // of Kind::Error if the evaluation failed; its text() says why
  uint64_t cost = 0;
  bool exceeded_limit = false;  // then `value` is an Error too
};

// A compiled expression. It is immutable, so threads may share it.
class Program {
 public:
  // Parses and checks `expression`, which is copied. A failure is a Program whose error() is not null.
  static Program compile(std::string_view expression, const Environment& environment);
  // Parses without checking types: every overload is chosen at run time.
  static Program compile_unchecked(std::string_view expression, const Environment& environment);

  Program();
  Program(Program&&) noexcept;
  Program& operator=(Program&&) noexcept;
  ~Program();

  // The first thing wrong with the expression, or null. Only if it is null may the other members be called,
  // and result_type() also if it is late.
  const CompileError* error() const;

  // Lives as long as the program.
  const Type& result_type() const;
  // The estimated cost of one evaluation at worst; UINT64_MAX if it has no bound.
  uint64_t max_cost() const;
  // Whether the expression mentions Environment::variables[variable].
  bool references(size_t variable) const;

  // `variables` matches Environment::variables by position; bind Datum::error() to one that has no value.
  // The result may point into `arena`, the variables and the program.
  Evaluation evaluate(Arena& arena, std::span<const Datum> variables, uint64_t cost_limit = kEvaluationCostLimit) const;

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace kubelith::cel
