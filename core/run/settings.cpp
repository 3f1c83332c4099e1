#include "core/run/settings.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/ip.h"
#include "core/base/text.h"
#include "core/gen/project.h"
#include "core/pipeline/subresources.h"
#include "core/schema/feature_gates.h"

namespace kubelith::run {
namespace {

// 34 of "1.34", "v1.34.3" and "v1.34.1-eks-113cf36".
std::optional<int64_t> minor_version_of(std::string_view text) {
  take_char(text, 'v');
  if (!take_char(text, '1') || !take_char(text, '.')) return std::nullopt;
  const std::string_view minor = take_digits(text);
  if (take_char(text, '.') && take_digits(text).empty()) return std::nullopt;
  const bool has_ended = text.empty() || text.front() == '-' || text.front() == '+';
  return has_ended && !minor.starts_with('0') ? parse_int64(minor) : std::nullopt;
}

struct Given {
  std::string_view name;
  std::string_view value;

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw std::invalid_argument(concat("--", name, " takes ", wanted, ", not ", quote(value)));
  }

  // The position of the value among `choices`.
  size_t choice(std::initializer_list<std::string_view> choices) const {
    const auto* found = std::find(choices.begin(), choices.end(), value);
    if (found == choices.end()) refuse(concat("one of ", join({choices.begin(), choices.size()}, ", ")));
    return static_cast<size_t>(found - choices.begin());
  }
  bool is_on() const { return value.empty() || choice({"true", "false"}) == 0; }

  std::vector<std::string_view> items() const {
    std::vector<std::string_view> found;
    for (const std::string_view item : split(value, ',')) {
      if (!trim_space(item).empty()) found.push_back(trim_space(item));
    }
    return found;
  }
  void add_items_to(std::vector<std::string>& list) const {
    for (const std::string_view item : items()) list.emplace_back(item);
  }
};

void add_releases(Settings& settings, const Given& given) {
  if (given.items().empty()) throw std::invalid_argument("--kubernetes-version is empty; give one such as 1.34");
  std::vector<Release>& releases = settings.server.releases;
  for (const std::string_view text : given.items()) {
    auto [release, warning] = nearest_release(text);
    if (std::find(releases.begin(), releases.end(), release) == releases.end()) releases.push_back(release);
    if (!warning.empty()) settings.server.warnings.push_back(std::move(warning));
  }
}

void add_feature_gates(Settings& settings, const Given& given) {
  for (const std::string_view item : given.items()) {
    const std::vector<std::string_view> parts = split(item, '=');
    const std::string value = parts.size() == 2 ? ascii_lower(trim_space(parts[1])) : "";
    if (value != "true" && value != "false")
      throw std::invalid_argument(concat("a feature gate is written Name=true or Name=false, not ", quote(item)));
    settings.server.feature_gates.emplace_back(trim_space(parts[0]), value == "true");
  }
}

void set_jobs(Settings& settings, const Given& given) {
  const int64_t count = parse_int64(given.value).value_or(0);
  if (count < 1 || count > 1024) given.refuse("a number from 1 to 1024");
  settings.jobs = static_cast<size_t>(count);
}

void set_method(Settings& settings, const Given& given) {
  constexpr Method kMethods[] = {Method::Create, Method::Replace, Method::Apply, Method::ServerSideApply};
  settings.method = kMethods[given.choice({"create", "replace", "apply", "server-side"})];
}

void set_subresource(Settings& settings, const Given& given) {
  const std::optional<Subresource> subresource =
      given.value.empty() ? Subresource::None : subresource_named(given.value);
  if (!subresource) given.refuse("one of status, scale, approval, finalize, ephemeralcontainers, resize");
  settings.subresource = *subresource;
}

void set_pod_security(Settings& settings, const Given& given) {
  const std::optional<admission::SecurityLevel> level = admission::security_level_named(given.value);
  if (!level) given.refuse("one of privileged, baseline, restricted");
  settings.admission.pod_security = *level;
  settings.has_admission = true;
}

void set_node_ports(Settings& settings, const Given& given) {
  const std::optional<admission::PortRange> range = admission::parse_port_range(given.value);
  if (!range) given.refuse("a range such as 30000-32767");
  settings.admission.node_ports = *range;
  settings.has_admission = true;
}

void add_service_ranges(Settings& settings, const Given& given) {
  for (const std::string_view range : given.items()) {
    if (!Cidr::parse(range)) given.refuse("ranges such as 10.96.0.0/12");
  }
  given.add_items_to(settings.admission.service_ranges);
  settings.has_admission = true;
}

void add_ignored_rules(Settings& settings, const Given& given) {
  const std::vector<std::string_view> known(std::begin(kRuleIds), std::end(kRuleIds));
  for (const std::string_view rule : given.items()) {
    if (std::find(known.begin(), known.end(), rule) != known.end()) continue;
    const std::vector<std::string_view> near = nearest(rule, known);
    throw std::invalid_argument(
        concat("there is no rule ", quote(rule), near.empty() ? "" : concat("; did you mean ", near[0], '?')));
  }
  given.add_items_to(settings.ignored_rules);
}

void add_ignored_fields(Settings& settings, const Given& given) {
  for (const std::string_view item : given.items()) {
    const size_t colon = item.find_first_of(":.[");
    const bool has_kind = colon != std::string_view::npos && item[colon] == ':';
    settings.ignored_fields.push_back(
        {std::string(has_kind ? item.substr(0, colon) : ""), std::string(item.substr(has_kind ? colon + 1 : 0))});
  }
}

void add_kept(Settings& settings, const Given& given) {
  bool* const kept[] = {&settings.keeps_written, &settings.keeps_stored, &settings.keeps_stored_before,
                        &settings.keeps_source_lines, &settings.keeps_changes};
  for (const std::string_view item : given.items())
    *kept[Given{given.name, item}.choice({"written", "stored", "stored-before", "source-lines", "changes"})] = true;
}

template <bool Settings::*Member>
void set_switch(Settings& settings, const Given& given) {
  settings.*Member = given.is_on();
}
template <std::string Settings::*Member>
void set_text(Settings& settings, const Given& given) {
  settings.*Member = given.value;
}
template <std::vector<std::string> Settings::*Member>
void add_items(Settings& settings, const Given& given) {
  given.add_items_to(settings.*Member);
}

struct Setting {
  std::string_view name;
  void (*apply)(Settings&, const Given&);
  bool is_of_server = false;
};

constexpr Setting kSettings[] = {
    {"kubernetes-version", add_releases, true},
    {"feature-gates", add_feature_gates, true},
    {"schema", [](Settings& s, const Given& g) { s.server.schema_paths.emplace_back(g.value); }, true},
    {"input-mode",
     [](Settings& s, const Given& g) {
       s.mode = static_cast<InputMode>(g.choice({"kubectl", "server"}));
     },
     true},
    {"exclude", [](Settings& s, const Given& g) { s.excluded_paths.emplace_back(g.value); }},
    {"skip-non-manifests", set_switch<&Settings::skips_non_manifests>},
    {"stdin-name", set_text<&Settings::stdin_name>},
    {"render", set_switch<&Settings::renders>},
    {"allow-downloads", set_switch<&Settings::allows_downloads>},
    {"references", set_switch<&Settings::checks_references>},
    {"jobs", set_jobs},
    {"method", set_method},
    {"subresource", set_subresource},
    {"field-validation",
     [](Settings& s, const Given& g) {
       s.field_validation = static_cast<FieldValidation>(g.choice({"strict", "warn", "ignore"}));
     }},
    {"namespace", set_text<&Settings::default_namespace>},
    {"field-manager", set_text<&Settings::field_manager>},
    {"force-conflicts", set_switch<&Settings::forces_conflicts>},
    {"pair-lone", set_switch<&Settings::pairs_lone_objects>},
    {"allow-empty-lists", set_switch<&Settings::allows_empty_lists>},
    {"no-ignore-comments", set_switch<&Settings::passes_over_comments>},
    {"all-faults", set_switch<&Settings::judges_past_decoding>},
    {"admission", set_switch<&Settings::has_admission>},
    {"pod-security", set_pod_security},
    {"service-node-port-range", set_node_ports},
    {"service-cluster-ip-range", add_service_ranges},
    {"as", set_text<&Settings::user>},
    {"as-group", [](Settings& s, const Given& g) { s.groups.emplace_back(g.value); }},
    {"skip-kind", add_items<&Settings::skipped_kinds>},
    {"reject-kind", add_items<&Settings::rejected_kinds>},
    {"ignore-rule", add_ignored_rules},
    {"ignore-field", add_ignored_fields},
    {"missing-schema",
     [](Settings& s, const Given& g) {
       s.missing_schema = static_cast<MissingSchema>(g.choice({"error", "warn", "skip"}));
     }},
    {"warnings-as-errors", set_switch<&Settings::warnings_are_errors>},
    {"read-only", set_switch<&Settings::only_reads>},
    {"prune", set_switch<&Settings::reports_gone>},
    {"keep", add_kept},
};

}  // namespace

bool Settings::set(std::string_view name, std::string_view value) {
  for (const Setting& setting : kSettings) {
    if (setting.name != name) continue;
    setting.apply(*this, {name, value});
    return setting.is_of_server;
  }
  std::vector<std::string_view> names;
  for (const Setting& setting : kSettings) names.push_back(setting.name);
  const std::vector<std::string_view> near = nearest(name, names);
  throw std::invalid_argument(
      concat("there is no setting ", quote(name), near.empty() ? "" : concat("; did you mean ", near[0], '?')));
}

std::pair<Release, std::string> nearest_release(std::string_view text) {
  const std::optional<int64_t> minor = minor_version_of(text);
  if (!minor || (*minor >= kOldestRelease && *minor <= kNewestRelease)) return {parse_release(text), ""};
  const bool is_newer = *minor > kNewestRelease;
  const Release release = is_newer ? kNewestRelease : kOldestRelease;
  return {release, concat("Kubernetes 1.", *minor, " is ", is_newer ? "newer" : "older",
                          " than any release that kubelith knows, so objects are judged as in 1.", release)};
}

}  // namespace kubelith::run
