#include "core/pipeline/discovery.h"

#include <algorithm>
#include <iterator>

#include "core/crd/trail.h"
#include "core/pipeline/built_in.h"
#include "core/pipeline/definition.h"
#include "core/pipeline/served.h"
#include "core/pipeline/validator.h"

namespace kubelith {
namespace {

std::string_view version_of(std::string_view api_version) { return api_version.substr(api_version.find('/') + 1); }

ServedKind custom_kind(std::string_view api_version, std::string_view name, const Definition& definition,
                       const CompiledVersion& version) {
  const Scope scope = definition.is_namespaced() ? Scope::Namespaced : Scope::Cluster;
  return {api_version, name, definition.plural(), scope, nullptr, &definition, &version};
}

bool check_names_its_kind(Checker& c, const Object& object, std::string_view key, std::string_view value) {
  if (!value.empty()) return true;
  std::vector<std::string_view> keys;
  object.value.for_each_member([&](std::string_view name, Value) { keys.push_back(name); });
  const std::vector<std::string_view> near = nearest(key, keys);
  const bool misspelt = !near.empty() && near[0] != key;
  c.missing(misspelt ? top_field(object.value, near[0]).as(key) : top_field(object.value, key), "kind-missing"_rule,
            concat("an object needs a string in ", quote(key),
                   misspelt ? concat("; is ", quote(near[0]), " meant to be that?") : ""));
  return false;
}

std::string served_versions(const Definition::Decoded& decoded) {
  std::string served;
  for (const auto version : decoded.spec.versions()) {
    if (version.served().value() && served.size() < Checker::kMaxTextBytes)
      served += concat(served.empty() ? "; use " : " or ", quote(version.name()));
  }
  return served;
}

std::optional<ServedKind> discover_custom(const Catalog& catalog, Checker& c, const Object& object,
                                          const Definition& definition) {
  const Definition::Decoded& decoded = definition.decoded(catalog);
  for (const auto& [rule, message] : decoded.warnings) c.warn(top_field(object.value, "kind"), rule, message);
  const std::string_view name = version_of(object.api_version);
  const CompiledVersion* version = definition.version(catalog, name);
  const std::string& problem = decoded.problem.empty() && version != nullptr ? version->problem : decoded.problem;
  if (!problem.empty()) {
    c.report(top_field(object.value, "kind"), Reason::UnknownKind, "crd-broken"_rule,
             concat("this kind's CRD is broken: ", problem));
    return std::nullopt;
  }
  if (version == nullptr || !version->source.served().value()) {
    c.report(top_field(object.value, "apiVersion"), Reason::UnknownKind, "crd-version-not-served"_rule,
             concat("the CRD at ", definition.place(), " does not serve the version ", quote(name),
                    served_versions(decoded)));
    return std::nullopt;
  }
  if (version->source.deprecated().value()) {
    const String note = version->source.deprecation_warning();
    c.warn(top_field(object.value, "apiVersion"), "crd-version-deprecated"_rule,
           concat("the CRD marks this version as deprecated", note.empty() ? "" : ": ", crd::printable(note)));
  }
  return custom_kind(object.api_version, object.kind, definition, *version);
}

std::string capitals_of(std::string_view name) {
  std::string capitals;
  std::copy_if(name.begin(), name.end(), std::back_inserter(capitals), [](char c) { return c >= 'A' && c <= 'Z'; });
  return capitals;
}

// Kinds of one group often differ only in an abbreviation, as TCPRoute and TLSRoute do, and that is no slip.
bool is_slip_for(std::string_view written, std::string_view kind) {
  if (ascii_lower(written) == ascii_lower(kind)) return true;
  return capitals_of(written) == capitals_of(kind) && !nearest(written, {&kind, 1}).empty();
}

// The groups of one project often differ in a short label, as ec2.aws.upbound.io and rds.aws.upbound.io do.
bool is_slip_for_group(std::string_view written, std::string_view group) {
  constexpr size_t kShortestWord = 6;
  const std::vector<std::string_view> ours = split(written, '.');
  const std::vector<std::string_view> theirs = split(group, '.');
  if (ours.size() != theirs.size() || ours.size() < 3) return false;
  const auto [label, other] = std::mismatch(ours.begin(), ours.end(), theirs.begin());
  if (label == ours.end() || !std::equal(label + 1, ours.end(), other + 1)) return false;
  if (label + 1 == ours.end()) return true;
  const bool is_as_long = label->size() <= other->size() + 1 && other->size() <= label->size() + 1;
  return other->size() >= kShortestWord && is_as_long && !nearest(*label, {&*other, 1}).empty();
}

// A kind or group that is one slip away from a known one is a mistake, where any other may only lack its CRD.
bool report_slip(const CustomResources& known, Checker& c, const Object& object) {
  const std::string_view group = group_of(object.api_version);
  const auto report = [&](std::string_view key, std::string_view meant) {
    c.report(top_field(object.value, key), Reason::UnknownKind, "unknown-kind"_rule,
             concat("there is no ", quote(object.kind), " in ", quote(group), "; did you mean ", quote(meant), '?'));
    return true;
  };
  for (const auto& [name, definition] : known.definitions()) {
    if (name.first == group && is_slip_for(object.kind, name.second)) return report("kind", name.second);
    if (name.second == object.kind && is_slip_for_group(group, name.first)) return report("apiVersion", name.first);
  }
  for (const schema::Kind& kind : schema::kKinds) {
    if (kind.name == object.kind && is_slip_for_group(group, group_of(kind.api_version)))
      return report("apiVersion", group_of(kind.api_version));
  }
  return false;
}

}  // namespace

Path top_field(const Value& object, std::string_view name) {
  const Entry* entry = object.find(name);
  const int position = schema::type(object.type()).find_field(name);
  return Path(View(entry != nullptr ? &entry->value
                   : position >= 0  ? object.first_field() + position
                                    : &object))
      .as(name);
}

std::optional<ServedKind> discover(const Validator& validator, Checker& c, const Object& object) {
  const bool names_version = check_names_its_kind(c, object, "apiVersion", object.api_version);
  if (!check_names_its_kind(c, object, "kind", object.kind) || !names_version) return std::nullopt;
  if (object.value.is(Value::Kind::Record)) {
    if (const schema::Kind* kind = schema::find_kind(object.api_version, object.kind)) {
      if (!check_served(c, top_field(object.value, "apiVersion"), *kind)) return std::nullopt;
      return served_kind(*kind);
    }
  } else if (const Definition* definition =
                 validator.custom_resources().find(group_of(object.api_version), object.kind)) {
    return discover_custom(validator.catalog(), c, object, *definition);
  }
  if (!report_slip(validator.custom_resources(), c, object))
    report_unknown_kind(c, top_field(object.value, "apiVersion"), top_field(object.value, "kind"), object);
  return std::nullopt;
}

std::optional<ServedKind> known_kind(const Validator& validator, std::string_view api_version, std::string_view name) {
  if (const schema::Kind* kind = schema::find_kind(api_version, name)) return served_kind(*kind);
  const Definition* definition = validator.custom_resources().find(group_of(api_version), name);
  if (definition == nullptr) return std::nullopt;
  const CompiledVersion* version = definition->version(validator.catalog(), version_of(api_version));
  if (version == nullptr || !version->schema) return std::nullopt;
  return custom_kind(api_version, name, *definition, *version);
}

}  // namespace kubelith
