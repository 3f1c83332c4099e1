// Mutating and validating webhook configurations.
// Answers to pkg/apis/admissionregistration/validation.
#include "core/gen/gates.h"
#include "core/groups/admissionregistration/expressions.h"
#include "core/groups/admissionregistration/kinds.h"
#include "core/groups/admissionregistration/matching.h"
#include "core/rules/formats.h"
#include "core/rules/metadata.h"
#include "core/rules/webhook_client.h"

namespace kubelith::admissionregistration {
namespace {

constexpr Format kWebhookName{is_fully_qualified_name, "webhook-name"_rule,
                              "a DNS name of three parts or more, such as check.example.com"};

bool has_known_version(List<String> versions) { return contains(versions, "v1") || contains(versions, "v1beta1"); }

// What an update may keep because some webhook of the previous object had it.
struct Leniency {
  bool side_effects = false;
  bool unknown_versions = false;
  bool repeated_names = false;
  bool match_conditions = false;
  SelectorLeniency selectors;
};

template <class Webhook>
Leniency leniency_of(Checker& c, List<Webhook> webhooks, List<Webhook> previous) {
  Leniency leniency{.match_conditions = webhooks.size() == previous.size()};
  Checker probe = c.silent();
  StringSet names(c.arena());
  for (size_t i = 0; i < previous.size(); ++i) {
    const Webhook old = previous[i];
    leniency.side_effects |= old.side_effects() != "None" && old.side_effects() != "NoneOnDryRun";
    leniency.unknown_versions |=
        !old.admission_review_versions().empty() && !has_known_version(old.admission_review_versions());
    leniency.repeated_names |= !names.insert(old.name());
    leniency.match_conditions &= same(webhooks[i].match_conditions(), old.match_conditions());
    check_selector(probe, old.namespace_selector());
    check_selector(probe, old.object_selector());
  }
  leniency.selectors.invalid_values = probe.error_count() > 0;
  return leniency;
}

void check_review_versions(Checker& c, List<String> versions, bool may_be_unknown) {
  if (!c.required(versions)) return;
  StringSet seen(c.arena());
  for (const String version : versions) {
    if (seen.insert(version)) {
      c.format(version, kDns1035Label, Unset::IsChecked);
    } else {
      c.invalid(version, "webhook-review-versions"_rule, concat(quote(version), " is listed twice"));
    }
  }
  if (!may_be_unknown && !has_known_version(versions)) {
    c.invalid(versions, "webhook-review-versions"_rule, "list a version that the server can send: v1 or v1beta1");
  }
}

void check_side_effects(Checker& c, String side_effects, bool may_have_some) {
  if (!side_effects.is_set()) {
    c.missing(side_effects, "webhook-side-effects"_rule, "set this to None, or to NoneOnDryRun");
  } else if (may_have_some) {
    c.one_of(side_effects, {"None", "NoneOnDryRun", "Some", "Unknown"});
  } else {
    c.one_of(side_effects, {"None", "NoneOnDryRun"});
  }
}

void warn_of_exempt_resources(Checker& c, v1::RuleWithOperations rule) {
  constexpr std::pair<std::string_view, std::string_view> kExempt[] = {
      {"authentication.k8s.io", "selfsubjectreviews"},       {"authentication.k8s.io", "tokenreviews"},
      {"authorization.k8s.io", "localsubjectaccessreviews"}, {"authorization.k8s.io", "selfsubjectaccessreviews"},
      {"authorization.k8s.io", "selfsubjectrulesreviews"},   {"authorization.k8s.io", "subjectaccessreviews"}};
  if (!c.enabled(Gate::ExcludeAdmissionWebhookVirtualResources)) return;
  for (const auto& [group, resource] : kExempt) {
    if (contains(rule.api_groups(), group) && contains(rule.resources(), resource) &&
        !contains(rule.resources(), "*")) {
      c.warn(rule, "webhook-exempt-resource"_rule, concat("the server never calls a webhook for ", resource));
    }
  }
}

template <class Configuration>
void check_configuration(Checker& c, Configuration object, Configuration previous) {
  check_admission_metadata(c, object.metadata(), previous.is_set());
  const Leniency leniency = leniency_of(c, object.webhooks(), previous.webhooks());
  StringSet stored(c.arena());
  for (const auto old : previous.webhooks()) {
    for (const v1::MatchCondition condition : old.match_conditions()) stored.insert(condition.expression());
  }

  StringSet names(c.arena());
  for (const auto webhook : object.webhooks()) {
    if (c.required(webhook.name())) {
      c.format(webhook.name(), kWebhookName);
      if (!names.insert(webhook.name()) && !leniency.repeated_names) {
        c.duplicate(webhook.name(), "webhook-name"_rule, "an earlier webhook has this name; choose another");
      }
    }
    for (const auto rule : webhook.rules()) {
      check_rule(c, rule);
      warn_of_exempt_resources(c, rule);
    }
    c.one_of(webhook.failure_policy(), {"Fail", "Ignore"});
    c.one_of(webhook.match_policy(), {"Equivalent", "Exact"});
    check_side_effects(c, webhook.side_effects(), leniency.side_effects);
    c.in_range(webhook.timeout_seconds(), 1, 30);
    check_selector(c, webhook.namespace_selector(), leniency.selectors);
    check_selector(c, webhook.object_selector(), leniency.selectors);
    check_webhook_client(c, webhook.client_config());
    if (!leniency.match_conditions) check_match_conditions(c, webhook.match_conditions(), false, stored);
    check_review_versions(c, webhook.admission_review_versions(), leniency.unknown_versions);
  }
}

}  // namespace

void check_validating_webhooks(Checker& c, v1::ValidatingWebhookConfiguration object,
                               v1::ValidatingWebhookConfiguration previous) {
  check_configuration(c, object, previous);
}

void check_mutating_webhooks(Checker& c, v1::MutatingWebhookConfiguration object,
                             v1::MutatingWebhookConfiguration previous) {
  check_configuration(c, object, previous);
  for (const auto webhook : object.webhooks()) c.one_of(webhook.reinvocation_policy(), {"IfNeeded", "Never"});
}

}  // namespace kubelith::admissionregistration
