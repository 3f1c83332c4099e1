#include "core/admission/policy/webhooks.h"

#include "core/admission/policy/evaluator.h"
#include "core/admission/policy/plugins.h"

namespace kubelith::admission {
namespace {

store::KindName configuration_kind(Phase phase) {
  return {kRegistrationGroup,
          phase == Phase::Mutating ? "MutatingWebhookConfiguration" : "ValidatingWebhookConfiguration"};
}

bool asks_for_reinvocation(registration::MutatingWebhook webhook) {
  return webhook.reinvocation_policy() == "IfNeeded";
}
bool asks_for_reinvocation(registration::ValidatingWebhook /*webhook*/) { return false; }

std::string webhook_text(Request& request, const Webhook& webhook, View part) {
  // Finding the line walks the configuration.
  request.outcome.effort.spend(weight_of(webhook.configuration->object().raw()) / 4);
  const std::string place = place_of(*webhook.configuration, part);
  return concat("the webhook ", quote(webhook.name), " of ", quote(webhook.configuration->name()),
                place.empty() ? "" : concat(" (", place, ')'));
}

void skip_webhook(Request& request, const Webhook& webhook, std::string_view why) {
  request.skip(concat("whether the webhook ", quote(webhook.name), " would be called cannot be told, since ", why));
}

void name_webhooks(Request& request, Phase phase) {
  if (request.is_reinvocation && phase == Phase::Mutating) return;
  const std::shared_ptr<const Webhooks> webhooks = Webhooks::of(request, phase);
  for (size_t i = 0; i < webhooks->size(); ++i) {
    if (webhooks->version_to_send(i, request).empty()) continue;
    const Webhook& webhook = (*webhooks)[i];
    request.checker().warn(request.object, "webhook-not-called"_rule,
                           concat("the server would also ask ", webhook_text(request, webhook, webhook.whole),
                                  ", which may ", phase == Phase::Mutating ? "change or refuse" : "refuse", " this"));
  }
}

}  // namespace

std::shared_ptr<const Webhooks> Webhooks::of(const Request& request, Phase phase) {
  const store::KindName kind = configuration_kind(phase);
  return request.store.cached<Webhooks>(
      {kind}, [&] { return Webhooks(request.store, phase); }, kind.kind);
}

Webhooks::Webhooks(const store::Store& store, Phase phase) : phase_(phase) {
  for (const store::Item* item : store.list(configuration_kind(phase))) {
    add<registration::MutatingWebhookConfiguration>(*item);
    add<registration::ValidatingWebhookConfiguration>(*item);
  }
}

template <class Configuration>
void Webhooks::add(const store::Item& item) {
  for (const auto webhook : item.as<Configuration>().webhooks()) {
    Entry& entry = entries_.emplace_back();
    entry.conditions = webhook.match_conditions();
    entry.webhook = {.configuration = &item,
                     .whole = webhook,
                     .name = webhook.name(),
                     .client = webhook.client_config(),
                     .timeout_seconds = webhook.timeout_seconds().value(),
                     .ignores_failures = webhook.failure_policy() == "Ignore",
                     .is_reinvoked = asks_for_reinvocation(webhook)};
  }
}

std::string_view Webhooks::version_to_send(size_t position, Request& request) const {
  // No webhook can keep anyone from mending webhooks and policies.
  if (request.group() == kRegistrationGroup) return "";
  const Entry& entry = entries_[position];
  const Value* slot = entry.webhook.whole.slot();
  Matcher matcher(request);
  const Match match = phase_ == Phase::Mutating ? matcher.match_webhook(registration::MutatingWebhook(slot))
                                                : matcher.match_webhook(registration::ValidatingWebhook(slot));
  if (match.answer == Match::Unknown) skip_webhook(request, entry.webhook, matcher.why_unknown());
  return match.answer == Match::Yes && meets_conditions(entry, request, match.api_version) ? match.api_version : "";
}

bool Webhooks::meets_conditions(const Entry& entry, Request& request, std::string_view api_version) {
  if (entry.conditions.empty()) return true;
  entry.once.run([&] {
    entry.script = std::make_unique<Script>(request.checker().release(), false, std::nullopt, entry.conditions);
  });
  // Each webhook gets a copy of its own, since the one before may have changed the object.
  request.outcome.effort.spend(weight_of(request.object.raw()) + weight_of(request.previous.raw()));
  Inputs inputs(request);
  const Invocation invocation{*entry.script, api_version, {}};
  const auto [result, expression] = test_conditions(inputs, invocation);
  if (result.state == Result::Unknown) {
    skip_webhook(request, entry.webhook, result.why);
  } else if (result.state != Result::Computed && !entry.webhook.ignores_failures) {
    request.refuse(request.object, "webhook-condition-failed"_rule,
                   concat("a match condition of ", webhook_text(request, entry.webhook, expression->source), " fails",
                          handles_secret(inputs, invocation) ? "" : concat(": ", result.why)));
  }
  return result.value.is_true();
}

void name_mutating_webhooks(Request& request) { name_webhooks(request, Phase::Mutating); }
void name_validating_webhooks(Request& request) { name_webhooks(request, Phase::Validating); }

}  // namespace kubelith::admission
