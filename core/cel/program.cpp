#include <algorithm>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/cel/tree.h"

namespace kubelith::cel {

struct Program::Compiled {
  Compiled(std::string_view expression, const Environment& environment, bool checks_types) {
    try {
      root = parse(arena, arena.copy(expression), environment);
      bindings = check(arena, *root, environment, checks_types);
      if (checks_types) {
        check_literals(*root);
        max_cost = estimate_cost(*root, environment);
      }
      plan(arena, *root, patterns, environment.release, checks_types);
    } catch (Refusal& refusal) {
      const std::string_view before = expression.substr(0, refusal.offset);
      error = {std::move(refusal.message), static_cast<uint32_t>(1 + std::count(before.begin(), before.end(), '\n')),
               static_cast<uint32_t>(1 + count_characters(before.substr(before.rfind('\n') + 1))), refusal.is_late};
    }
  }

  Arena arena;
  Patterns patterns;
  SyntaxNode* root = nullptr;
  Bindings bindings;
  uint64_t max_cost = UINT64_MAX;
  std::optional<CompileError> error;
};

std::string CompileError::to_string() const {
  return concat(line > 1 ? concat("line ", line, ", ") : "", "column ", column, ": ", message);
}

Program::Program() = default;
Program::Program(Program&&) noexcept = default;
Program& Program::operator=(Program&&) noexcept = default;
Program::~Program() = default;

Program Program::compile(std::string_view expression, const Environment& environment) {
  Program program;
  program.compiled_ = std::make_unique<Compiled>(expression, environment, true);
  return program;
}

Program Program::compile_unchecked(std::string_view expression, const Environment& environment) {
  Program program;
  program.compiled_ = std::make_unique<Compiled>(expression, environment, false);
  return program;
}

const CompileError* Program::error() const {
  return compiled_ != nullptr && compiled_->error ? &*compiled_->error : nullptr;
}
const Type& Program::result_type() const { return *compiled_->root->type; }
uint64_t Program::max_cost() const { return compiled_->max_cost; }
bool Program::references(size_t variable) const {
  return variable < compiled_->bindings.is_referenced.size() && compiled_->bindings.is_referenced[variable];
}

[[gnu::flatten]] Evaluation Program::evaluate(Arena& arena, std::span<const Datum> variables,
                                              uint64_t cost_limit) const {
  return run(*compiled_->root, compiled_->bindings.local_count, arena, variables, cost_limit);
}

}  // namespace kubelith::cel
