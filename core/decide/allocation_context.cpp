#include "core/decide/allocation_context.h"

#include <algorithm>

#include "core/groups/resource/limits.h"

namespace kubelith::allocation {
namespace {

// So that a step takes about as long in an expression as in the search.
constexpr uint64_t kCostOfStep = 10;

}  // namespace

bool Context::is_on(Gate gate) {
  if (cluster_.gates().enabled(gate)) return true;
  if (std::find(noted_gates_.begin(), noted_gates_.end(), gate) == noted_gates_.end()) {
    noted_gates_.push_back(gate);
    note(concat("the input uses the feature gate ", gate_name(gate), ", which is off, so that part was passed over"));
  }
  return false;
}

void Context::run_out() const {
  throw Abort(concat("the search was given up after ", max_steps_,
                     " steps, so there may yet be an allocation; allow more steps, or narrow the selectors"));
}

const cel::Program& Context::program(std::string_view expression, resource::ExpressionUse use) {
  auto& programs = use == resource::ExpressionUse::SetConstraint ? of_sets_ : of_one_device_;
  const auto [place, is_new] = programs.try_emplace(expression);
  if (is_new) place->second = resource::compile_stored_expression(expression, use, release());
  if (const cel::CompileError* error = place->second.error()) {
    throw Abort(concat(quote(expression), " does not compile: ", error->to_string()));
  }
  return place->second;
}

cel::Datum Context::evaluate(const cel::Program& program, cel::Datum variable) {
  scratch_.reset();
  const cel::Evaluation evaluation = program.evaluate(scratch_, {&variable, 1}, resource::kMostExpressionCost);
  spend(1 + evaluation.cost / kCostOfStep);
  return evaluation.value;
}

std::string describe_failure(cel::Datum result) {
  return result.is(cel::Kind::Error) ? std::string(result.text()) : concat("its result is of type ", type_name(result));
}

}  // namespace kubelith::allocation
