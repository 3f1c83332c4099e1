// API priority and fairness: flow schemas and priority levels.
// Answers to pkg/apis/flowcontrol/validation and pkg/registry/flowcontrol.
#include <algorithm>
#include <cmath>

#include "core/codec/json_reader.h"
#include "core/gen/flowcontrol_v1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using namespace flowcontrol::v1;

constexpr std::string_view kVerbs[] = {
    "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "proxy"};

void default_flow_schema(Editor& e, FlowSchemaSpec spec) { e.default_number(spec.matching_precedence(), 1000); }

void default_exempt(Editor& e, ExemptPriorityLevelConfiguration exempt) {
  e.default_number(exempt.nominal_concurrency_shares(), 0);
  e.default_number(exempt.lendable_percent(), 0);
}

void default_limited(Editor& e, LimitedPriorityLevelConfiguration limited) {
  e.default_number(limited.nominal_concurrency_shares(), 30);
  e.default_number(limited.lendable_percent(), 0);
}

void default_queuing(Editor& e, QueuingConfiguration queuing) {
  e.default_number(queuing.hand_size(), 8);
  e.default_number(queuing.queues(), 64);
  e.default_number(queuing.queue_length_limit(), 50);
}

// The server keeps two objects of each kind itself, and refuses any other spec for them.
void check_fixed_spec(Checker& c, View spec, std::string_view json) {
  if (same(spec.raw(), read_json(c.arena(), c.arena().copy(json), spec.raw().type()))) return;
  c.invalid(spec, "flowcontrol-fixed-spec"_rule,
            "the server's own object of this name cannot be changed; choose another name");
}

std::string rules_for_all_requests(std::initializer_list<std::string_view> groups) {
  std::string subjects;
  for (const std::string_view group : groups)
    subjects += concat(subjects.empty() ? "" : ",", R"({"kind":"Group","group":{"name":")", group, "\"}}");
  return concat(
      R"("rules":[{"subjects":[)", subjects,
      R"(],"resourceRules":[{"verbs":["*"],"apiGroups":["*"],"resources":["*"],"clusterScope":true,"namespaces":["*"]}],)"
      R"("nonResourceRules":[{"verbs":["*"],"nonResourceURLs":["*"]}]}])");
}

// Returns whether the list holds "*", in which case its items need no other check.
bool check_wildcard(Checker& c, List<String> list) {
  for (const String item : list) {
    if (item != "*") continue;
    if (list.size() > 1)
      c.invalid(list, "flowcontrol-wildcard"_rule, "\"*\" covers everything; remove it, or the other items");
    return true;
  }
  return false;
}

void check_verbs(Checker& c, List<String> verbs) {
  if (!c.required(verbs) || check_wildcard(c, verbs)) return;
  for (const String verb : verbs) {
    if (std::find(std::begin(kVerbs), std::end(kVerbs), verb.value()) != std::end(kVerbs)) continue;
    c.not_supported(Path(verb).up(), "allowed-values"_rule,
                    concat(quote(verb), " is not a verb; use ", join(kVerbs, ", ")));
  }
}

bool is_url_pattern(std::string_view path) {
  if (path.ends_with("/*")) path.remove_suffix(1);
  return path.starts_with('/') && path.find_first_of(" *") == std::string_view::npos &&
         path.find("//") == std::string_view::npos;
}
constexpr Format kUrlPattern{
    is_url_pattern, "flowcontrol-url"_rule,
    "a path: start with '/', leave out spaces and '//', and use '*' only as the whole last part"};

// Returns whether `member` is the one that the subject's kind calls for, and is there.
bool check_subject_member(Checker& c, Subject subject, std::string_view kind, View member) {
  if (subject.kind() == kind) return c.required(member);
  if (member.is_set())
    c.forbidden(member, "flowcontrol-subject"_rule, concat("this is only for a subject of kind ", kind, "; remove it"));
  return false;
}

void check_subject(Checker& c, Subject subject) {
  if (!c.one_of(subject.kind(), {"Group", "ServiceAccount", "User"}, Unset::IsChecked)) return;
  if (check_subject_member(c, subject, "User", subject.user())) c.required(subject.user().name());
  if (check_subject_member(c, subject, "Group", subject.group())) c.required(subject.group().name());
  if (const auto account = subject.service_account(); check_subject_member(c, subject, "ServiceAccount", account)) {
    if (c.required(account.name()) && account.name() != "*") c.format(account.name(), kDnsSubdomain);
    if (c.required(account.namespace_())) c.format(account.namespace_(), kDnsLabel);
  }
}

void check_resource_rule(Checker& c, ResourcePolicyRule rule) {
  check_verbs(c, rule.verbs());
  if (c.required(rule.api_groups())) check_wildcard(c, rule.api_groups());
  if (c.required(rule.resources())) check_wildcard(c, rule.resources());
  if (rule.namespaces().empty() && !rule.cluster_scope().value()) {
    c.missing(rule.namespaces(), "flowcontrol-scope"_rule, "list namespaces, or set clusterScope: true");
  }
  if (check_wildcard(c, rule.namespaces())) return;
  for (const String name : rule.namespaces()) c.format(name, kDnsLabel);
}

void check_policy_rules(Checker& c, PolicyRulesWithSubjects rules) {
  c.required(rules.subjects());
  for (const Subject subject : rules.subjects()) check_subject(c, subject);
  if (rules.resource_rules().empty() && rules.non_resource_rules().empty()) {
    c.missing(rules, "flowcontrol-no-rules"_rule, "add resourceRules or nonResourceRules");
  }
  for (const auto rule : rules.resource_rules()) check_resource_rule(c, rule);
  for (const auto rule : rules.non_resource_rules()) {
    check_verbs(c, rule.verbs());
    if (!c.required(rule.non_resource_urls()) || check_wildcard(c, rule.non_resource_urls())) continue;
    for (const String url : rule.non_resource_urls()) c.format(url, kUrlPattern);
  }
}

void check_flow_schema(Checker& c, FlowSchema flow, FlowSchema /*previous*/) {
  check_metadata_and_finalizers(c, flow.metadata(), Scope::Cluster);
  const FlowSchemaSpec spec = flow.spec();
  const String name = flow.metadata().name();
  // Only the server's own schema may come first.
  c.in_range(spec.matching_precedence(), name == "exempt" ? 1 : 2, 10000);
  if (spec.distinguisher_method().is_set())
    c.one_of(spec.distinguisher_method().type(), {"ByNamespace", "ByUser"}, Unset::IsChecked);
  if (const String level = spec.priority_level_configuration().name(); c.required(level))
    c.format(level, kDnsSubdomain);
  for (const auto rules : spec.rules()) check_policy_rules(c, rules);
  if (name == "exempt") {
    check_fixed_spec(c, spec,
                     concat(R"({"priorityLevelConfiguration":{"name":"exempt"},"matchingPrecedence":1,)",
                            rules_for_all_requests({"system:masters"}), '}'));
  } else if (name == "catch-all") {
    check_fixed_spec(
        c, spec,
        concat(
            R"({"priorityLevelConfiguration":{"name":"catch-all"},"matchingPrecedence":10000,"distinguisherMethod":{"type":"ByUser"},)",
            rules_for_all_requests({"system:unauthenticated", "system:authenticated"}), '}'));
  }
}

void check_queuing(Checker& c, QueuingConfiguration queuing) {
  constexpr int kHashBits = 60;
  c.at_least(queuing.queue_length_limit(), 1);
  c.in_range(queuing.queues(), 1, 10'000'000);
  const int64_t hand = queuing.hand_size().value();
  const int64_t queues = queuing.queues().value();
  if (!c.at_least(queuing.hand_size(), 1)) return;
  if (hand > queues) {
    c.invalid(queuing.hand_size(), "flowcontrol-hand-size"_rule,
              concat("a hand of ", hand, " cannot be dealt from ", queues, " queues; make it smaller"));
  } else if (std::ceil(std::log2(static_cast<double>(queues)) * static_cast<double>(hand)) > kHashBits) {
    c.invalid(queuing.hand_size(), "flowcontrol-hand-size"_rule,
              concat("handSize times log2(queues) may be at most ", kHashBits, "; make either smaller"));
  }
}

bool check_level_type(Checker& c, String type, std::initializer_list<std::string_view> allowed) {
  if (c.since(Change::LevelTypeRequired) && !c.required(type)) return false;
  return c.one_of(type, allowed, Unset::IsChecked);
}

void check_limited(Checker& c, LimitedPriorityLevelConfiguration limited) {
  c.non_negative(limited.nominal_concurrency_shares());
  c.in_range(limited.lendable_percent(), 0, 100);
  c.non_negative(limited.borrowing_limit_percent());
  const LimitResponse response = limited.limit_response();
  if (!check_level_type(c, response.type(), {"Queue", "Reject"})) return;
  if (response.type() == "Queue") {
    if (c.required(response.queuing())) check_queuing(c, response.queuing());
  } else if (response.queuing().is_set()) {
    c.forbidden(response.queuing(), "flowcontrol-queuing"_rule,
                "requests are not queued when type is Reject; remove this, or use Queue");
  }
}

void check_priority_level(Checker& c, PriorityLevelConfiguration level, PriorityLevelConfiguration /*previous*/) {
  check_metadata_and_finalizers(c, level.metadata(), Scope::Cluster);
  const PriorityLevelConfigurationSpec spec = level.spec();
  const String name = level.metadata().name();
  const bool is_exempt = spec.type() == "Exempt";
  if (is_exempt != (name == "exempt"))
    c.invalid(spec.type(), "flowcontrol-exempt"_rule,
              "the level named exempt has the type Exempt, and every other one Limited");
  if (check_level_type(c, spec.type(), {"Exempt", "Limited"})) {
    const View other = is_exempt ? View(spec.limited()) : View(spec.exempt());
    if (other.is_set())
      c.forbidden(other, "flowcontrol-level-type"_rule,
                  concat("this does not apply to the type ", spec.type(), "; remove it"));
    if (is_exempt) {
      c.non_negative(spec.exempt().nominal_concurrency_shares());
      c.in_range(spec.exempt().lendable_percent(), 0, 100);
    } else if (c.required(spec.limited())) {
      check_limited(c, spec.limited());
    }
  }
  if (name == "exempt" && (!is_exempt || spec.limited().is_set())) {
    c.invalid(spec, "flowcontrol-fixed-spec"_rule, "of the server's own level exempt, only spec.exempt can be changed");
  } else if (name == "catch-all") {
    check_fixed_spec(
        c, spec,
        R"({"type":"Limited","limited":{"nominalConcurrencyShares":5,"lendablePercent":0,"limitResponse":{"type":"Reject"}}})");
  }
}

constexpr KindRules kKinds[] = {
    kKindRules<FlowSchema, check_flow_schema, kStatusSubresource | kGenerationOfSpec>,
    kKindRules<PriorityLevelConfiguration, check_priority_level, kStatusSubresource | kGenerationOfSpec>,
};
constexpr Defaulter kDefaulters[] = {
    kDefaulter<FlowSchemaSpec, default_flow_schema>,
    kDefaulter<ExemptPriorityLevelConfiguration, default_exempt>,
    kDefaulter<LimitedPriorityLevelConfiguration, default_limited>,
    kDefaulter<QueuingConfiguration, default_queuing>,
};

}  // namespace

extern constexpr Group kFlowControlGroup{.kinds = kKinds, .defaulters = kDefaulters};

}  // namespace kubelith
