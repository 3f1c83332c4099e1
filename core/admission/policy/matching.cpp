#include "core/admission/policy/matching.h"

#include "core/admission/fields.h"
#include "core/rules/metadata.h"

namespace kubelith::admission {
namespace {

constexpr std::string_view kNameLabel = "kubernetes.io/metadata.name";

bool is_namespace_request(const Request& request) {
  return request.resource == "namespaces" && request.group().empty();
}

// "*" is every resource but no subresource, while "pods/*" includes pods themselves.
bool covers_resource(List<String> patterns, const Request& request) {
  for (const String pattern : patterns) {
    const size_t slash = pattern.value().find('/');
    const std::string_view resource = pattern.value().substr(0, slash);
    const std::string_view subresource = slash == std::string_view::npos ? "" : pattern.value().substr(slash + 1);
    if ((resource == request.resource || resource == "*") &&
        (subresource == request.subresource || subresource == "*")) {
      return true;
    }
  }
  return false;
}

bool covers_name(registration::RuleWithOperations /*rule*/, const Request& /*request*/) { return true; }
bool covers_name(registration::NamedRuleWithOperations rule, const Request& request) {
  return rule.resource_names().empty() || has_item(rule.resource_names(), request.name);
}

template <class RuleView>
bool covers_but_for_version(RuleView rule, const Request& request) {
  const std::string_view other_scope = request.space.empty() ? "Namespaced" : "Cluster";
  return covers_resource(rule.resources(), request) &&
         has_item_or_wildcard(rule.operations(), operation_name(request)) && rule.scope() != other_scope &&
         covers_name(rule, request);
}

template <class RuleView>
bool covers_version(RuleView rule, std::string_view api_version) {
  return has_item_or_wildcard(rule.api_groups(), store::KindName::of(api_version, "").group) &&
         has_item_or_wildcard(rule.api_versions(), api_version.substr(api_version.find('/') + 1));
}

bool selects_all(meta::v1::LabelSelector selector) { return !selector.is_set() || is_empty(selector); }

// Every Namespace has its name as a label, so what a selector asks of that is known without the Namespace.
Match::Answer select_by_name(meta::v1::LabelSelector selector, std::string_view name) {
  bool asks_more = false;
  for (const auto [key, value] : selector.match_labels()) {
    if (key == kNameLabel && value != name) return Match::No;
    asks_more |= key != kNameLabel;
  }
  for (const meta::v1::LabelSelectorRequirement requirement : selector.match_expressions()) {
    if (requirement.key() != kNameLabel) {
      asks_more = true;
      continue;
    }
    const bool is_listed = has_item(requirement.values(), name);
    const String operation = requirement.operator_();
    if (operation == "DoesNotExist" || operation == (is_listed ? "NotIn" : "In")) return Match::No;
  }
  return asks_more ? Match::Unknown : Match::Yes;
}

}  // namespace

std::string_view operation_name(const Request& request) {
  return request.operation == Operation::Create   ? "CREATE"
         : request.operation == Operation::Update ? "UPDATE"
                                                  : "DELETE";
}

std::string_view space_for_admission(const Request& request) {
  return is_namespace_request(request) ? request.name : request.space;
}

Map<String> labels_in(View object) { return Map<String>(member_of(member_of(object, "metadata"), "labels").slot()); }

template <class RuleView>
std::string_view Matcher::matching_version(List<RuleView> rules, String match_policy) {
  bool has_other_version = false;
  for (const RuleView rule : rules) {
    if (!covers_but_for_version(rule, request_)) continue;
    if (covers_version(rule, request_.resource_api_version)) return request_.api_version;
    has_other_version = true;
  }
  if (!has_other_version || match_policy == "Exact") return "";
  if (!equivalent_versions_) equivalent_versions_ = request_.wire.equivalent_versions();
  for (const RuleView rule : rules) {
    for (const std::string_view version : *equivalent_versions_) {
      if (covers_version(rule, version) && covers_but_for_version(rule, request_)) {
        // A Scale is the same whatever it scales.
        return request_.api_version == request_.resource_api_version ? version : request_.api_version;
      }
    }
  }
  return "";
}
template std::string_view Matcher::matching_version(List<registration::RuleWithOperations>, String);

Match Matcher::match(registration::MatchResources resources) {
  const std::string_view version = resources.resource_rules().empty()
                                       ? request_.api_version
                                       : matching_version(resources.resource_rules(), resources.match_policy());
  if (version.empty() || !matching_version(resources.exclude_resource_rules(), resources.match_policy()).empty()) {
    return {};
  }
  return {select(resources.namespace_selector(), resources.object_selector()), version};
}

Match::Answer Matcher::select(meta::v1::LabelSelector of_namespace, meta::v1::LabelSelector of_object) const {
  const auto is_selected = [&](View object) { return object.is_set() && matches(of_object, labels_in(object)); };
  if (!selects_all(of_object) && !is_selected(request_.object) && !is_selected(request_.previous)) return Match::No;
  return selects_all(of_namespace) ? Match::Yes : select_namespace(of_namespace);
}

Match::Answer Matcher::select_namespace(meta::v1::LabelSelector selector) const {
  const auto select_by_labels = [&](View space) {
    return matches(selector, labels_in(space)) ? Match::Yes : Match::No;
  };
  if (is_namespace_request(request_)) {
    const bool sets_labels = request_.object.is_set() && request_.subresource.empty();
    return select_by_labels(sets_labels ? request_.object : request_.previous);
  }
  if (request_.space.empty()) return Match::Yes;
  const store::Item* space = request_.store.find(kNamespaceKind, "", request_.space);
  return space != nullptr ? select_by_labels(space->object()) : select_by_name(selector, request_.space);
}

std::string Matcher::why_unknown() const {
  return concat("the labels of the Namespace ", quote(request_.space), " are not known");
}

}  // namespace kubelith::admission
