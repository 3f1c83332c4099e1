#include "core/crd/rules.h"

#include <algorithm>

#include "core/crd/correlation.h"
#include "core/crd/schema.h"
#include "core/gen/gates.h"

namespace kubelith::crd {
namespace {

using cel::Datum;

constexpr size_t kMaxMessageBytes = 5120;

// The nearest value, at or above the one that a rule is on, that has a counterpart in the previous object.
struct Pairing {
  const Node* schema = nullptr;
  Value value;
  Value previous;
  mutable std::optional<bool> known_unchanged;
};

class RuleRunner {
 public:
  RuleRunner(const Reporter& reporter, int64_t budget)
      : reporter_(reporter), arena_(reporter.checker().arena()), budget_(budget) {}

  int64_t budget() const { return budget_; }

  // `above` is null if nothing is forgiven.
  void visit(const Node& node, const Trail& at, Value previous, const Pairing* above) {
    if (budget_ < 0 || at.value().is(Value::Kind::Null)) return;
    const Pairing own{&node, at.value(), previous};
    const Pairing* pairing = above != nullptr && !previous.is_absent() ? &own : above;
    if (node.has_own_rules) run_rules(node, at, previous, pairing);
    if ((node.features_below & kRules) == 0) return;

    const bool has_item_rules = node.items != nullptr && node.items->has(kRules);
    const PreviousItems before(arena_, node, has_item_rules ? previous : Value());
    for_each_child_with(kRules, node, at, [&](const Node& child, const Trail& place) {
      const bool is_property = &child != node.items && &child != node.additional;
      if (is_property && (node.cel_type == nullptr || child.cel_type == nullptr)) return;
      // An object's own kind and apiVersion are never forgiven.
      const bool is_type = at.is_root() && (place.key() == "kind" || place.key() == "apiVersion");
      const Value earlier = previous.is_absent()   ? previous
                            : &child == node.items ? before.of(place.value())
                                                   : previous.get(place.key());
      visit(child, place, earlier, is_type ? nullptr : pairing);
    });
  }

 private:
  // `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
  [[gnu::noinline]] void run_rules(const Node& node, const Trail& at, Value previous, const Pairing* pairing) {
    if (node.cel_type == nullptr) {
      return reporter_.report(at, Reason::Invalid, "cel-rule-compile"_rule,
                              "the rules cannot be run, since CEL has no type for this value");
    }
    if (budget_ == 0) return stop(at, "the object's rules have used up their budget");
    const bool has_previous = !previous.is_absent() && !previous.is(Value::Kind::Null);
    const Datum self = read(node, at.value());
    const Datum old_self = has_previous ? read(node, previous) : Datum::error("there is no previous value");

    for (const CompiledRule& rule : node.rules) {
      if (!rule.condition.problem.empty()) {
        report_failure(at, "cel-rule-compile"_rule, "does not compile", rule, rule.condition.problem);
        continue;
      }
      const bool is_optional = rule.has_optional_old_self;
      if (rule.uses_old_self && !has_previous &&
          !(is_optional && reporter_.checker().enabled(Gate::CRDValidationRatcheting)))
        continue;

      const Datum variables[] = {self, !is_optional   ? old_self
                                       : has_previous ? Datum::some(arena_, old_self)
                                                      : Datum::none()};
      const cel::Evaluation result = rule.condition.program.evaluate(arena_, variables);
      if (!pay(result)) [[unlikely]]
        return stop(at, concat("the rule ", quote(rule.source.rule()), " goes over the cost limit"));
      if (result.value.is_true()) [[likely]]
        continue;
      if (result.value.is(cel::Kind::Error)) {
        report_failure(at, "cel-rule-error"_rule, "could not be evaluated", rule, result.value.text());
      } else {
        report_broken(at, rule, variables, !rule.uses_old_self && is_forgiven(pairing));
      }
      if (budget_ < 0) return;
    }
  }

  // A value of the wrong type gets this far if an update leaves it unchanged.
  Datum read(const Node& node, Value value) const {
    if (node.is_int_or_string && !value.is(Value::Kind::Int) && !value.is(Value::Kind::String))
      return Datum::error("the value is neither an integer nor a string");
    return Datum::of_document(arena_, value, *node.cel_type);
  }

  bool pay(const cel::Evaluation& evaluation) {
    const bool is_affordable = !evaluation.exceeded_limit && evaluation.cost <= static_cast<uint64_t>(budget_);
    budget_ = is_affordable ? budget_ - static_cast<int64_t>(evaluation.cost) : -1;
    return is_affordable;
  }

  bool is_forgiven(const Pairing* pairing) const {
    if (pairing == nullptr || pairing->schema == nullptr) return false;
    if (!pairing->known_unchanged)
      pairing->known_unchanged = is_unchanged(arena_, *pairing->schema, pairing->value, pairing->previous);
    return *pairing->known_unchanged;
  }

  [[gnu::cold, gnu::noinline]] void stop(const Trail& at, std::string_view cause) {
    budget_ = -1;
    reporter_.report(at, Reason::Invalid, "cel-cost-limit"_rule,
                     concat(cause,
                            " (1,000,000 for one rule, 10,000,000 for one object), so no more rules were run; make the "
                            "object smaller"));
  }

  [[gnu::cold, gnu::noinline]] void report_failure(const Trail& at, Rule id, std::string_view what,
                                                   const CompiledRule& rule, std::string_view cause) const {
    if (reporter_.is_full()) return;
    const std::string_view message = rule.source.message();
    reporter_.report(at, Reason::Invalid, id,
                     concat("the rule ", quote(rule.source.rule()), ' ', what, ": ", printable(cause),
                            message.empty() ? "" : concat(" (", printable(message), ')')));
  }

  [[gnu::cold, gnu::noinline]] void report_broken(const Trail& at, const CompiledRule& rule,
                                                  std::span<const Datum> variables, bool is_forgiven) {
    std::string_view text = rule.source.message();
    Reason reason = rule.reason;
    if (rule.message && rule.message->problem.empty()) {
      const cel::Evaluation result = rule.message->program.evaluate(arena_, variables);
      const std::string_view made = result.value.is(cel::Kind::String) ? trim_space(result.value.text()) : "";
      if (!pay(result)) {
        text = "a rule is broken, and its messageExpression goes over the cost limit, so no more rules were run";
        reason = Reason::Invalid;
      } else if (!made.empty() && made.size() <= kMaxMessageBytes && made.find('\n') == std::string_view::npos) {
        text = made;
      }
    }
    if (is_forgiven ? ++warning_count_ > Checker::kMaxFindings : reporter_.is_full()) return;

    std::string path = at.text(KeyStyle::Bracketed);
    if (!rule.field_path.empty()) path = child_path(path, rule.field_path);
    const std::string message =
        text.empty() ? concat("this breaks the rule ", printable(rule.source.rule())) : printable(text);
    // Most fieldPaths name a member of the value, which has a line of its own.
    const Entry* named = at.value().find(rule.field_path);
    reporter_.report(named != nullptr ? View(&named->value) : at.view(), reporter_.field(path, KeyStyle::Bracketed),
                     is_forgiven ? Reason::Warning : reason, is_forgiven ? "cel-rule-ratcheted"_rule : "cel-rule"_rule,
                     is_forgiven ? concat(message, " (allowed, since the update leaves it unchanged)") : message);
  }

  const Reporter& reporter_;
  Arena& arena_;
  int64_t budget_;
  size_t warning_count_ = 0;
};

}  // namespace

bool has_reachable_rules(const Node& schema) {
  if (!schema.has(kRules) || schema.cel_type == nullptr) return false;
  if (!schema.rules.empty()) return true;
  const auto reaches = [](const Node* child) { return child != nullptr && has_reachable_rules(*child); };
  return reaches(schema.items) || reaches(schema.additional) ||
         std::any_of(schema.properties.begin(), schema.properties.end(),
                     [&](const Property& p) { return reaches(p.schema); });
}

int64_t check_rules(const Reporter& reporter, const Node& schema, Value previous, bool ratchets, int64_t budget) {
  RuleRunner runner(reporter, budget);
  const Pairing nothing_yet;
  runner.visit(schema, reporter.root(), previous, ratchets ? &nothing_yet : nullptr);
  return runner.budget();
}

}  // namespace kubelith::crd
