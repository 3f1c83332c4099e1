// A container's env and envFrom.
// Answers to the rules of pods in pkg/apis/core/validation.
#include "core/groups/common/downward.h"
#include "core/groups/pod/spec.h"
#include "core/groups/storage/volumes.h"
#include "core/rules/formats.h"

namespace kubelith::pod {
namespace {

constexpr Format kEnvName{is_relaxed_env_var_name, "env-name"_rule,
                          "a variable's name: use printable ASCII characters other than '='"};
constexpr Format kStrictEnvName{is_env_var_name, "env-name"_rule,
                                "a variable's name: use letters, digits, '_', '-' and '.', not starting with a digit"};

// The server checks this name as the start of a longer one: it reads a final '-', and what is before it, as a letter.
bool is_source_name(std::string_view name) {
  if (name.size() < 2 || name.back() != '-') return is_dns1123_subdomain(name);
  return is_dns1123_subdomain(concat(name.substr(0, name.size() - 2), 'a'));
}
constexpr Format kSourceName{is_source_name, kDnsSubdomain.rule, kDnsSubdomain.description};

template <class Selector>
void check_key_selector(Checker& c, Selector selector) {
  c.format(selector.name(), kDnsSubdomain, Unset::IsChecked);
  if (c.required(selector.key())) c.format(selector.key(), kConfigKey);
}

void check_file_selector(Checker& c, FileKeySelector selector) {
  if (c.required(selector.key())) c.format(selector.key(), kEnvName);
  if (c.required(selector.volume_name())) c.format(selector.volume_name(), kDnsLabel);
  if (c.required(selector.path())) check_no_backsteps(c, selector.path());
}

void check_value_source(Checker& c, EnvVar variable) {
  const EnvVarSource source = variable.value_from();
  int count = 0;
  const auto has = [&](View selector) {
    count += selector.is_set() ? 1 : 0;
    return selector.is_set();
  };
  if (has(source.field_ref())) check_field_selector(c, source.field_ref(), DownwardUse::Environment);
  if (has(source.resource_field_ref())) {
    check_resource_field_selector(c, source.resource_field_ref(), DownwardUse::Environment);
  }
  if (has(source.config_map_key_ref())) check_key_selector(c, source.config_map_key_ref());
  if (has(source.secret_key_ref())) check_key_selector(c, source.secret_key_ref());
  if (has(source.file_key_ref())) check_file_selector(c, source.file_key_ref());
  if (count != 1) {
    c.invalid(source, "env-one-source"_rule,
              concat("set exactly one of fieldRef, resourceFieldRef, configMapKeyRef",
                     c.enabled(Gate::EnvFiles) ? ", secretKeyRef and fileKeyRef" : " and secretKeyRef"));
  } else if (!variable.value().empty()) {
    c.invalid(source, "env-value-and-source"_rule, "set value or valueFrom, not both");
  }
}

template <class Source>
void check_source_name(Checker& c, Source source) {
  if (source.is_set() && c.required(source.name())) c.format(source.name(), kSourceName);
}

}  // namespace

void check_environment(Checker& c, Container container, const Surroundings& pod) {
  const Format& name = pod.leniency.any_env_names ? kEnvName : kStrictEnvName;
  for (const EnvVar variable : container.env()) {
    if (c.required(variable.name())) c.format(variable.name(), name);
    if (variable.value_from().is_set()) check_value_source(c, variable);
  }
  for (const EnvFromSource source : container.env_from()) {
    c.format(source.prefix(), name);
    check_source_name(c, source.config_map_ref());
    check_source_name(c, source.secret_ref());
    if (source.config_map_ref().is_set() == source.secret_ref().is_set()) {
      c.invalid(Path(source).up(), "env-one-source"_rule, "set exactly one of configMapRef and secretRef in each item");
    }
  }
}

}  // namespace kubelith::pod
