// Answers to pkg/apis/admissionregistration/validation.
#include "core/groups/admissionregistration/matching.h"

#include "core/rules/formats.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"

namespace kubelith::admissionregistration {
namespace {

void check_wildcard_list(Checker& c, List<String> list, std::string_view wildcard = "*") {
  if (c.required(list) && list.size() > 1 && contains(list, wildcard)) {
    c.invalid(list, "admission-wildcard"_rule, concat("'", wildcard, "' covers everything, so it must stand alone"));
  }
}

void check_resources(Checker& c, List<String> resources) {
  check_wildcard_list(c, resources, "*/*");
  StringSet with_any_subresource(c.arena());
  StringSet of_any_resource(c.arena());
  // The server looks only at the last resource that has no subresource, so `[pods, "*"]` passes and `["*", pods]`
  // fails.
  std::string_view last_plain = "*";
  for (const String entry : resources) {
    if (!c.required(entry)) continue;
    const size_t slash = entry.value().find('/');
    if (slash == std::string_view::npos) {
      last_plain = entry;
      continue;
    }
    const std::string_view resource = entry.value().substr(0, slash);
    const std::string_view subresource = entry.value().substr(slash + 1);
    if (with_any_subresource.contains(resource) || of_any_resource.contains(subresource)) {
      c.invalid(entry, "admission-wildcard"_rule, concat("an earlier wildcard covers ", quote(entry), "; remove it"));
    }
    if (subresource == "*") with_any_subresource.insert(resource);
    if (resource == "*") of_any_resource.insert(subresource);
  }
  if (last_plain != "*" && contains(resources, "*")) {
    c.invalid(resources, "admission-wildcard"_rule, concat("'*' covers ", quote(last_plain), "; remove one of them"));
  }
}

template <class Rule>
void check_operations_and_resources(Checker& c, Rule rule) {
  check_wildcard_list(c, rule.operations());
  for (const String operation : rule.operations()) {
    c.one_of(operation, {"*", "CONNECT", "CREATE", "DELETE", "UPDATE"}, Unset::IsChecked);
  }
  check_wildcard_list(c, rule.api_groups());
  check_wildcard_list(c, rule.api_versions());
  for (const String version : rule.api_versions()) c.required(version);
  check_resources(c, rule.resources());
  c.one_of(rule.scope(), {"*", "Cluster", "Namespaced"});
}

void check_named_rule(Checker& c, v1::NamedRuleWithOperations rule) {
  StringSet names(c.arena());
  for (const String name : rule.resource_names()) {
    c.format(name, kPathSegment);
    if (!names.insert(name)) c.duplicate(name, "admission-resource-name"_rule, concat(quote(name), " is listed twice"));
  }
  check_operations_and_resources(c, rule);
}

}  // namespace

bool contains(List<String> list, std::string_view text) {
  for (const String item : list) {
    if (item == text) return true;
  }
  return false;
}

void check_rule(Checker& c, v1::RuleWithOperations rule) { check_operations_and_resources(c, rule); }

void check_match_resources(Checker& c, v1::MatchResources resources, bool mutates) {
  c.one_of(resources.match_policy(), {"Equivalent", "Exact"});
  check_selector(c, resources.namespace_selector());
  check_selector(c, resources.object_selector());
  for (const auto rule : resources.exclude_resource_rules()) check_named_rule(c, rule);
  for (const auto rule : resources.resource_rules()) {
    check_named_rule(c, rule);
    if (!mutates) continue;
    for (const String operation : rule.operations()) {
      Rename(c, operation, Path(operation).up(3).child("operations"))
          ->one_of(operation, {"*", "CONNECT", "CREATE", "UPDATE"}, Unset::IsChecked);
    }
  }
}

}  // namespace kubelith::admissionregistration
