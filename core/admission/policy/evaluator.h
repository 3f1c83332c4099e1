// Runs some expressions of a script for one request. They share a budget, and the values of `variables`.
#pragma once

#include <array>

#include "core/admission/policy/inputs.h"
#include "core/admission/policy/script.h"

namespace kubelith::admission {

inline constexpr uint64_t kPolicyBudget = 10'000'000;

// What a policy is run with, beside the request.
struct Invocation {
  const Script& script;
  std::string_view api_version;  // in which it matched
  Value params;                  // absent if there are none
};

// The server binds less for some expressions than for others.
enum class Part : uint8_t {
  Conditions,  // no namespaceObject
  Main,
  Annotations,  // no authorizer
  Messages,     // no authorizer, and here no values of a Secret
};

struct Result {
  enum State : uint8_t { Computed, Failed, OverBudget, Unknown } state;
  cel::Datum value;
  std::string_view why;  // of any other state
};

class Evaluator final : private cel::Host {
 public:
  Evaluator(Inputs& inputs, const Invocation& invocation, Part part, uint64_t budget = kPolicyBudget)
      : inputs_(inputs), invocation_(invocation), part_(part), budget_(budget) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  // In place of the request's own.
  void bind_object(cel::Datum object);

  Result evaluate(const Expression& expression);
  uint64_t remaining_budget() const { return cost_ < budget_ ? budget_ - cost_ : 0; }

 private:
  cel::Datum run(const Expression& expression);
  cel::Datum input(admissionregistration::Slot slot);
  cel::Datum read_object(const Value& object);

  // As the host of `variables`.
  size_t count(const void* handle) override;
  std::string_view key(const void* handle, size_t index) override;
  cel::Datum value(const void* handle, size_t index) override;
  bool find(const void* handle, std::string_view key, cel::Datum& found) override;

  Inputs& inputs_;
  const Invocation& invocation_;
  Part part_;
  uint64_t budget_;
  uint64_t cost_ = 0;
  std::array<cel::Datum, admissionregistration::kSlotCount> slots_;
  std::array<bool, admissionregistration::kSlotCount> is_bound_{};
  std::optional<cel::Datum>* variables_ = nullptr;
  int depth_ = 0;
};

// What the match conditions of a script say: false if any is false, whatever the others do; else the first failure.
struct ConditionsResult {
  Result result;
  const Expression* expression = nullptr;  // the one that decided, if one did
};
ConditionsResult test_conditions(Inputs& inputs, const Invocation& invocation);

// Whether an error's text could show a value of a Secret.
bool handles_secret(const Inputs& inputs, const Invocation& invocation);

}  // namespace kubelith::admission
