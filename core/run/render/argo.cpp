// Argo CD's Applications.
#include <algorithm>

#include "core/base/glob.h"
#include "core/base/text.h"
#include "core/merge/values.h"
#include "core/run/files.h"
#include "core/run/render/deployers.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

// One pattern, or several in braces.
bool matches_any(std::string_view patterns, const std::string& path) {
  if (patterns.starts_with('{') && patterns.ends_with('}')) patterns = patterns.substr(1, patterns.size() - 2);
  const std::vector<std::string_view> each = split(patterns, ',');
  return std::any_of(each.begin(), each.end(),
                     [&](std::string_view pattern) { return matches_wildcards(pattern, path); });
}

// "OLD=NEW:TAG", where all but one name may be left out, as kustomize's own `images` have it.
Value image_change(Arena& arena, Value image) {
  const std::string_view text = image.as_string();
  const size_t equals = text.find('=');
  const std::string_view target = text.substr(equals + 1);
  const size_t end = std::min(target.find('@'), target.find(':', target.substr(0, target.find('@')).rfind('/') + 1));
  merge::ObjectDraft change(arena);
  change.set("name",
             Value::string(arena, equals != std::string_view::npos ? text.substr(0, equals) : target.substr(0, end)));
  change.set("newName", Value::string(arena, target.substr(0, end)));
  if (end != std::string_view::npos)
    change.set(target[end] == '@' ? "digest" : "newTag", Value::string(arena, target.substr(end + 1)));
  return change.finish();
}

// Argo CD takes a count in quotes, and kustomize does not.
Value replica_change(Arena& arena, Value replicas) {
  const std::optional<int64_t> count = parse_int64(replicas.get("count").as_string());
  return count ? merge::with_member(arena, replicas, {"count"}, Value::integer(arena, *count)) : replicas;
}

// Argo CD keeps a comma from ending a parameter, but not in braces, which hold a list.
std::string with_commas_escaped(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) return std::string(text);
  std::string escaped;
  for (const char c : text) {
    if (c == ',' && !escaped.ends_with('\\')) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

GitSource git_source_of(Value source) {
  return {std::string(source.get("repoURL").as_string()), scalar_text(source.get("targetRevision"))};
}

// Plans one of an Application's sources.
class SourcePlanner {
 public:
  SourcePlanner(Fragment source, const Deployer& deployer, const Surroundings& surroundings)
      : source_(std::move(source)),
        deployer_(deployer),
        spec_(deployer.manifest.root["spec"]),
        surroundings_(surroundings),
        sources_(surroundings.sources()),
        arena_(sources_.new_arena()),
        recipe_(recipe_named_after(deployer)) {}

  Recipe plan() {
    recipe_.namespace_source = spec_["destination"]["namespace"];
    recipe_.default_namespace = recipe_.namespace_source->text();
    const std::string_view url = source_["repoURL"].text();
    const std::string_view chart = source_["chart"].text();
    if (!chart.empty() || (url.starts_with("oci://") && is_mapping(source_["helm"].value))) {
      // A registry is written with no scheme.
      const bool has_scheme = url.find("://") != std::string_view::npos;
      recipe_.remote_chart = {concat(has_scheme ? "" : "oci://", url), std::string(chart),
                              scalar_text(source_["targetRevision"].value)};
      add_helm_options();
      return std::move(recipe_);
    }
    const Location location = surroundings_.find_path(git_source_of(source_.value), source_["path"].text(), deployer_);
    if (!accept_location(recipe_, location, source_["path"].place())) return std::move(recipe_);
    recipe_.folder = location.path;
    top_ = location.top;
    take_overrides(".argocd-source.yaml");
    take_overrides(concat(".argocd-source-", deployer_.manifest.name(), ".yaml"));
    choose_tool();
    return std::move(recipe_);
  }

 private:
  // Image Updater writes its changes into such a file.
  void take_overrides(std::string_view name) {
    const std::string file = joined(recipe_.folder, name);
    if (!is_file(file) || !stays_inside(file, top_)) return;
    for (const Fragment& overrides : documents_of(sources_, file)) {
      if (!is_mapping(overrides.value)) continue;
      source_ = {overlaid(arena_, source_.value, overrides.value),
                 [overrides, source = source_](Steps steps, bool at_key) {
                   return (value_at(overrides.value, steps).is_absent() ? source : overrides).locate(steps, at_key);
                 }};
    }
  }

  void choose_tool() {
    const bool is_plain = is_mapping(source_["directory"].value);
    if (is_mapping(source_["plugin"].value)) {
      recipe_.skip_reason = "it needs a plugin of Argo CD, and none is run";
    } else if (!is_plain && !is_mapping(source_["kustomize"].value) && is_file(joined(recipe_.folder, "Chart.yaml"))) {
      add_helm_options();
    } else if (!is_plain && !kustomization_in(recipe_.folder).empty()) {
      add_kustomize_options();
    } else {
      add_plain_files();
    }
  }

  void add_plain_files() {
    const Value directory = source_["directory"].value;
    const bool recurses = directory.get("recurse").as_bool();
    const std::string_view included = directory.get("include").as_string();
    for (const run::Input& file :
         run::find_files(recipe_.folder, [&](const std::string& path) { return !recurses && is_folder(path); })) {
      const std::string relative(file.relative_path());
      const std::string path = joined(".", file.path);
      const bool is_passed_over =
          (!included.empty() && !matches_any(included, relative)) ||
          matches_any(directory.get("exclude").as_string(), relative) ||
          sources_.file(path).bytes().find("+argocd:skip-file-rendering") != std::string_view::npos;
      (is_passed_over ? recipe_.passed_over : recipe_.resources).push_back(path);
    }
    if (recipe_.resources.empty()) recipe_.skip_reason = "its folder holds no YAML or JSON, and Jsonnet is not run";
  }

  // The variables of Argo CD's build environment. Those of a revision stand for any.
  std::string with_environment(std::string_view text) const {
    constexpr std::string_view kRevision = "abcdef0123456789abcdef0123456789abcdef01";
    const std::string revision = scalar_text(source_["targetRevision"].value);
    const std::pair<std::string_view, std::string_view> variables[] = {
        {"ARGOCD_APP_NAMESPACE", spec_["destination"]["namespace"].text()},
        {"ARGOCD_APP_NAME", deployer_.manifest.name()},
        {"ARGOCD_APP_PROJECT_NAME", spec_["project"].text()},
        {"ARGOCD_APP_REVISION_SHORT_8", kRevision.substr(0, 8)},
        {"ARGOCD_APP_REVISION_SHORT", kRevision.substr(0, 7)},
        {"ARGOCD_APP_REVISION", kRevision},
        {"ARGOCD_APP_SOURCE_PATH", source_["path"].text()},
        {"ARGOCD_APP_SOURCE_REPO_URL", source_["repoURL"].text()},
        {"ARGOCD_APP_SOURCE_TARGET_REVISION", revision}};
    std::string result(text);
    for (const auto& [name, value] : variables) {
      replace_all(result, concat("${", name, '}'), value);
      replace_all(result, concat('$', name), value);
    }
    return result;
  }

  // Of a name or a pattern. "$values/..." is a path in the source that has that `ref`.
  Location find_input(std::string_view name) const {
    if (name.starts_with('$')) {
      const size_t slash = std::min(name.find('/'), name.size());
      for (const Value other : spec_["sources"].value.items()) {
        if (other.get("ref").as_string() == name.substr(1, slash - 1))
          return surroundings_.find_path(git_source_of(other), name.substr(slash), deployer_);
      }
    }
    if (recipe_.folder.empty() || name.starts_with('$') || name.find("://") != std::string_view::npos) return {};
    std::string path = name.starts_with('/') ? joined(top_, concat('.', name)) : joined(recipe_.folder, name);
    if ((is_file(path) || is_folder(path)) && stays_inside(path, top_))
      return {Location::Outcome::Found, top_, std::move(path)};
    return {.outcome = Location::Outcome::Missing, .problem = concat("there is no ", quote(name), " for its values")};
  }

  void add_value_files(const Fragment& entry, bool may_be_missing) {
    const std::string name = with_environment(entry.text());
    const size_t wildcard = name.find_first_of("*?[");
    const size_t fixed_size = wildcard == std::string::npos ? name.size() : name.rfind('/', wildcard) + 1;
    const Location location = find_input(name.substr(0, fixed_size));
    if (location.outcome == Location::Outcome::Missing && may_be_missing) return;
    recipe_.has_unknown_inputs |= location.outcome == Location::Outcome::Elsewhere;
    if (location.outcome == Location::Outcome::Elsewhere || !accept_location(recipe_, location, entry.place())) return;
    if (wildcard == std::string::npos) return add_values_file(recipe_, sources_, location.path);
    for (const std::string& below : paths_below(location.path, ".")) {
      const std::string path = joined(location.path, below);
      if (matches_by_names(name.substr(fixed_size), below) && is_file(path) && stays_inside(path, location.top))
        add_values_file(recipe_, sources_, path);
    }
  }

  void add_parameters(const Fragment& helm) {
    for (const Fragment& parameter : helm["parameters"].items()) {
      Fragment value = parameter["value"];
      value.value = Value::string(arena_, arena_.copy(with_environment(scalar_text(value.value))));
      add_setting(recipe_, arena_, parameter["forceString"].value.as_bool() ? "--set-string" : "--set",
                  parameter["name"].text(), with_commas_escaped(value.text()), value);
    }
    for (const Fragment& parameter : helm["fileParameters"].items()) {
      const Location location = find_input(parameter["path"].text());
      // After a comma, helm would take the rest for another name and path.
      const std::string setting =
          concat(parameter["name"].text(), '=', system::absolute_path(joined(".", location.path)));
      const bool is_known = is_file(location.path) && setting.find_first_of(",{") == std::string::npos &&
                            parameter["name"].text().find('=') == std::string_view::npos;
      recipe_.has_unknown_inputs |= !is_known;
      if (is_known) recipe_.helm_flags.push_back(concat("--set-file=", setting));
    }
  }

  void add_capabilities(const Fragment& options, std::string_view flag_start) {
    if (!options["kubeVersion"].text().empty())
      recipe_.helm_flags.push_back(concat(flag_start, "kube-version=", options["kubeVersion"].text()));
    for (const Value version : options["apiVersions"].value.items())
      recipe_.helm_flags.push_back(concat(flag_start, "api-versions=", version.as_string()));
  }

  void add_helm_options() {
    const Fragment helm = source_["helm"];
    recipe_.tool = Recipe::Tool::Helm;
    recipe_.release_name = helm["releaseName"].text().empty() ? deployer_.manifest.name() : helm["releaseName"].text();
    recipe_.skips_crds = helm["skipCrds"].value.as_bool();
    recipe_.skips_schema = helm["skipSchemaValidation"].value.as_bool();
    // Argo CD has no counterpart to helm's tests, and leaves them out.
    recipe_.skips_tests = true;
    // Of a flag that is given twice, helm takes the last.
    if (!helm["namespace"].text().empty())
      recipe_.helm_flags.push_back(concat("--namespace=", helm["namespace"].text()));
    add_capabilities(helm, "--");
    for (const Fragment& entry : helm["valueFiles"].items())
      add_value_files(entry, helm["ignoreMissingValueFiles"].value.as_bool());
    if (is_mapping(helm["valuesObject"].value)) {
      recipe_.values.push_back(helm["valuesObject"]);
    } else {
      add_values_text(recipe_, sources_, helm["values"]);
    }
    add_parameters(helm);
  }

  void add_kustomize_options() {
    const Fragment kustomize = source_["kustomize"];
    recipe_.tool = Recipe::Tool::Kustomize;
    recipe_.resources = {recipe_.folder};
    recipe_.overlay_source = kustomize;
    add_capabilities(kustomize, "--helm-");
    for (const std::string_view key : {"namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches"})
      add_overlay(recipe_, key, kustomize[key].value);
    add_components(recipe_, arena_, kustomize.value);
    const auto add_changes = [&](std::string_view key, Value (*change)(Arena&, Value)) {
      add_overlay(recipe_, key, merge::with_items_changed(arena_, kustomize[key].value, [&](Value item) {
                    return change(arena_, item);
                  }));
    };
    add_changes("images", image_change);
    add_changes("replicas", replica_change);
    if (kustomize["labelWithoutSelector"].value.as_bool()) {
      add_labels(recipe_, arena_, kustomize["commonLabels"].value, kustomize["labelIncludeTemplates"].value.as_bool());
    } else {
      add_overlay(recipe_, "commonLabels", kustomize["commonLabels"].value);
    }
  }

  Fragment source_;
  const Deployer& deployer_;
  Fragment spec_;
  const Surroundings& surroundings_;
  Sources& sources_;
  Arena& arena_;
  Recipe recipe_;
  std::string top_;  // of the repository that has the folder
};

}  // namespace

std::vector<Recipe> application_recipes(const Deployer& deployer, const Surroundings& surroundings) {
  const Fragment spec = deployer.manifest.root["spec"];
  std::vector<Fragment> sources = spec["sources"].items();
  if (sources.empty())
    sources = {is_mapping(spec["source"].value) ? spec["source"] : spec["sourceHydrator"]["drySource"]};
  std::vector<Recipe> recipes;
  for (const Fragment& source : sources) {
    // One with neither only lends its files to the others.
    if (!source["path"].value.is_absent() || !source["chart"].value.is_absent())
      recipes.push_back(SourcePlanner(source, deployer, surroundings).plan());
  }
  return recipes;
}

}  // namespace kubelith::render
