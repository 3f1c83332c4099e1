// What the parts of one allocation share: the gates, the budget of steps and the compiled expressions.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/cel/cel.h"
#include "core/decide/cluster.h"
#include "core/gen/gates.h"
#include "core/groups/resource/expressions.h"

namespace kubelith::allocation {

// Ends the allocation with the outcome `error`.
struct Abort : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Context {
 public:
  Context(const Cluster& cluster, uint64_t max_steps) : cluster_(cluster), max_steps_(max_steps) {}

  const Cluster& cluster() const { return cluster_; }
  Release release() const { return cluster_.gates().release(); }
  // Lasts as long as the context.
  Arena& arena() { return arena_; }

  // `field` or, with a note, nothing if its gate is off.
  template <class T>
  T gated(T field, Gate gate) {
    return !field.is_set() || is_on(gate) ? field : T();
  }
  void note(std::string text) { notes_.push_back(std::move(text)); }
  const std::vector<std::string>& notes() const { return notes_; }

  void spend(uint64_t steps) {
    steps_ += steps;
    if (steps_ > max_steps_) run_out();
  }
  uint64_t steps() const { return steps_; }
  // For the work that follows a finished search.
  void lift_budget() { max_steps_ = UINT64_MAX; }

  const cel::Program& program(std::string_view expression, resource::ExpressionUse use);
  // The result lasts until the next evaluation.
  cel::Datum evaluate(const cel::Program& program, cel::Datum variable);
  Arena& scratch() { return scratch_; }

 private:
  bool is_on(Gate gate);
  [[noreturn]] void run_out() const;

  const Cluster& cluster_;
  uint64_t max_steps_;
  uint64_t steps_ = 0;
  Arena arena_;
  Arena scratch_;
  std::vector<std::string> notes_;
  std::vector<Gate> noted_gates_;
  std::unordered_map<std::string_view, cel::Program> of_one_device_;
  std::unordered_map<std::string_view, cel::Program> of_sets_;
};

// What is wrong with a result that should have been a bool.
std::string describe_failure(cel::Datum result);

}  // namespace kubelith::allocation
