// MutatingAdmissionPolicy.
#include <algorithm>
#include <set>

#include "core/admission/policy/dispatch.h"
#include "core/admission/policy/patch_values.h"
#include "core/admission/policy/plugins.h"
#include "core/merge/patch.h"
#include "core/merge/structure.h"
#include "core/merge/values.h"
#include "core/schema/changes.h"

namespace kubelith::admission {
namespace {

constexpr int kForbiddenCode = 403;
constexpr int kInternalCode = 500;
// A mutation patches the object, decodes it twice and encodes it twice.
constexpr uint64_t kCopiesForMutation = 5;

// The calls to make again in the second pass, by binding and parameter.
using Reinvoked = std::set<std::pair<const store::Item*, const store::Item*>>;

class MutationRun {
 public:
  MutationRun(Inputs& inputs, const PolicyCall& call)
      : inputs_(inputs), request_(inputs.request()), call_(call), invocation_(call.invocation()) {}

  bool meets_conditions() {
    const auto [result, expression] = test_conditions(inputs_, invocation_);
    if (result.state != Result::Computed) fail(*expression, result);
    return result.value.is_true();
  }

  // Each mutation sees what the one before made, and so do the variables. Returns whether any was applied.
  bool mutate() {
    bool is_applied = false;
    for (const Mutation& mutation : call_.policy->compiled().mutations) is_applied |= try_to_apply(mutation);
    return is_applied;
  }

 private:
  void fail(const Expression& expression, const Result& result) {
    if (result.state == Result::Unknown) return call_.skip(request_, result.why);
    if (call_.policy->ignores_failures) return call_.pass_over(inputs_, expression, result);
    refuse(expression, result, kForbiddenCode);
  }

  void refuse(const Expression& expression, const Result& result, int code) {
    request_.refuse(request_.object, "policy-failed"_rule,
                    call_.failure_text(inputs_, result) + call_.credit(request_, expression.source), code);
  }

  bool try_to_apply(const Mutation& mutation) {
    const Result result = Evaluator(inputs_, invocation_, Part::Main).evaluate(mutation.patch);
    if (result.state != Result::Computed) {
      fail(mutation.patch, result);
      return false;
    }
    request_.outcome.effort.spend(kCopiesForMutation * weight_of(request_.object.raw()));
    try {
      replace(mutation.is_json_patch ? patched(result.value) : merged(result.value), mutation.is_json_patch);
      return true;
    } catch (const UnwritablePatch& error) {
      const Result failure{Result::Failed, {}, error.why};
      error.breaks_request ? refuse(mutation.patch, failure, kInternalCode) : fail(mutation.patch, failure);
    } catch (const merge::Error& error) {
      // A test is how a patch says that it does not apply.
      if (std::string_view(error.rule.id) == "patch-test-failed") return true;
      fail(mutation.patch, {Result::Failed, {}, error.what()});
    }
    return false;
  }

  Value patched(cel::Datum operations) {
    const Value patch = json_patch_of(inputs_.arena(), request_.checker().release(), operations);
    request_.outcome.effort.spend(weight_of(patch));
    return merge::apply_json_patch(inputs_.arena(), inputs_.object(call_.api_version), patch);
  }

  Value merged(cel::Datum configuration) {
    Arena& arena = inputs_.arena();
    const Value& object = inputs_.object(call_.api_version);
    const merge::Type type = request_.wire.merge_type(call_.api_version);
    Value applied = apply_configuration_of(arena, request_.checker().release(), configuration);
    request_.outcome.effort.spend(weight_of(applied));
    for (const std::string_view name : {"apiVersion", "kind"}) {
      applied = merge::with_member(arena, applied, {name}, object.get(name));
    }
    if (request_.checker().before(Change::PoliciesMergeRepeatedKeys)) {
      const std::vector<merge::Misfit> misfits = merge::find_misfits(arena, object, type, merge::Repeats::Refused);
      if (!misfits.empty()) throw UnwritablePatch{"the object cannot be merged into: " + misfits[0].message};
    }
    return merge::checked_merge(arena, object, applied, type, true);
  }

  void replace(Value changed, bool is_json_patch) {
    const Value before = inputs_.object(call_.api_version);
    const auto space_of = [](Value object) { return object.get("metadata").get("namespace").as_string(); };
    const bool is_moved = !request_.space.empty() && !space_of(changed).empty() && space_of(changed) != request_.space;
    if (is_moved || changed.get("kind").as_string() != before.get("kind").as_string()) {
      throw UnwritablePatch{"a policy cannot change an object's kind or namespace", true};
    }
    if (call_.api_version != request_.api_version && request_.object.raw().is(Value::Kind::Record)) {
      throw UnwritablePatch{concat("the server cannot convert what a policy made in ", call_.api_version, " back to ",
                                   request_.api_version, "; let the policy's rule name that version too")};
    }
    const std::string problem =
        request_.wire.replace_object(with_namespace_of(inputs_.arena(), before, changed), call_.api_version);
    if (!problem.empty()) throw UnwritablePatch{"the changed object cannot be decoded: " + problem, is_json_patch};
    inputs_.forget_object();
  }

  Inputs& inputs_;
  Request& request_;
  const PolicyCall& call_;
  Invocation invocation_;
};

}  // namespace

// Once any mutation was applied, even to no effect, the server runs each policy that asks for it a second time.
void run_mutating_policies(Request& request) {
  const std::shared_ptr<const Policies> policies = Policies::of(request, Phase::Mutating);
  const std::vector<PolicyCall> calls = calls_for(request, *policies, kForbiddenCode);
  if (calls.empty()) return;
  if (!request.kept.has_value()) request.kept = Reinvoked();
  auto& reinvoked = std::any_cast<Reinvoked&>(request.kept);
  Inputs inputs(request);
  for (const PolicyCall& call : calls) {
    MutationRun run(inputs, call);
    if (!run.meets_conditions() || !request.object.is_set()) continue;
    const Reinvoked::value_type key(call.binding->item, call.parameter);
    if (request.is_reinvocation && !reinvoked.contains(key)) continue;
    request.wants_reinvocation |= run.mutate();
    if (call.policy->is_reinvoked && !request.is_reinvocation) reinvoked.insert(key);
  }
}

}  // namespace kubelith::admission
