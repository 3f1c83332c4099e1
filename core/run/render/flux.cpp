// Flux's Kustomizations and HelmReleases.
#include <algorithm>

#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/merge/values.h"
#include "core/run/files.h"
#include "core/run/manifests.h"
#include "core/run/render/deployers.h"
#include "core/run/unknown_values.h"

namespace kubelith::render {
namespace {

// The name that `flux bootstrap` gives the repository that it is run on.
constexpr std::string_view kOwnRepository = "flux-system";

const Manifest* find_referred(Value reference, const Deployer& deployer, const Surroundings& surroundings) {
  const std::string_view space = reference.get("namespace").as_string();
  return surroundings.find(reference.get("kind").as_string(), space.empty() ? deployer.namespace_name() : space,
                           reference.get("name").as_string(), deployer);
}

// "@alias/a/b/**" is "a/b".
std::string copied_folder(std::string_view pattern) {
  pattern = pattern.substr(0, pattern.find('*'));
  const size_t slash = pattern.find('/');
  return joined(".", slash == std::string_view::npos ? "" : pattern.substr(slash + 1));
}

// An ArtifactGenerator makes an artifact from folders of the repository. This is where a path in one came from.
std::optional<std::string> path_before_copying(std::string_view artifact, const std::string& path,
                                               const Deployer& deployer, const Surroundings& surroundings) {
  std::optional<std::string> found;
  for (const Manifest* generator : surroundings.all("ArtifactGenerator", deployer)) {
    for (const Value made : generator->object->value.get("spec").get("artifacts").items()) {
      if (made.get("name").as_string() != artifact) continue;
      for (const Value copy : made.get("copy").items()) {
        const std::string to = copied_folder(copy.get("to").as_string());
        if (!copy.get("from").as_string().ends_with("/**") || !is_inside(path, to)) continue;
        found = joined(copied_folder(copy.get("from").as_string()), to == "." ? path : "." + path.substr(to.size()));
      }
    }
  }
  return found;
}

// In the order in which Flux prefers them. A range of versions would take a list of the tags.
std::optional<std::string> revision_of(Value reference) {
  for (const std::string_view key : {"commit", "name", "semver", "tag", "branch"}) {
    const std::string text = scalar_text(reference.get(key));
    if (!text.empty()) return key == "semver" ? std::nullopt : std::optional(text);
  }
  return "";
}

Location find_in_source(Value reference, std::string_view path, const Deployer& deployer,
                        const Surroundings& surroundings) {
  const std::string_view name = reference.get("name").as_string();
  if (reference.get("kind").as_string() == "ExternalArtifact") {
    const std::optional<std::string> original =
        path_before_copying(name, joined(".", concat("./", path)), deployer, surroundings);
    return original ? surroundings.find_path({.is_likely_own = true}, *original, deployer) : Location();
  }
  GitSource source{.is_likely_own = name == kOwnRepository};
  if (const Manifest* found = find_referred(reference, deployer, surroundings)) {
    const Value spec = found->object->value.get("spec");
    const std::optional<std::string> revision = revision_of(spec.get("ref"));
    source.url = revision ? spec.get("url").as_string() : "";
    source.revision = revision.value_or("");
    source.is_whole = found->object->kind == "GitRepository" && spec.get("include").items().empty();
  }
  return surroundings.find_path(source, path, deployer);
}

// Whether the last line of a .sourceignore that matches the path, or a folder above it, leaves it out.
bool is_source_ignored(const Text& patterns, const std::string& path) {
  bool is_ignored = false;
  for (size_t line = 1; line <= patterns.line_count(); ++line) {
    std::string_view pattern = trim_space(patterns.line(line));
    if (pattern.empty() || pattern.starts_with('#')) continue;
    const bool is_exception = take_char(pattern, '!');
    const bool is_anchored = pattern.find('/') < pattern.size() - 1;
    if (matches_by_names(concat(is_anchored ? "" : "**/", pattern, "/**"), path)) is_ignored = !is_exception;
  }
  return is_ignored;
}

// With no kustomization, Flux takes every manifest below the folder, and each folder that has one as a whole.
std::vector<std::string> resources_below(Sources& sources, Recipe& recipe) {
  const std::string& folder = recipe.folder;
  if (!kustomization_in(folder).empty()) return {folder};
  std::vector<run::Input> files =
      run::find_files(folder, [](const std::string& path) { return file_name_of(path).starts_with('.'); });
  const Text& ignored = sources.file(joined(recipe.repository, ".sourceignore"));
  std::erase_if(files, [&](const run::Input& file) {
    const bool is_ignored =
        !ignored.bytes().empty() && is_source_ignored(ignored, way_to(file.path, recipe.repository));
    if (is_ignored) recipe.passed_over.push_back(joined(".", file.path));
    return is_ignored;
  });
  std::set<std::string> whole_folders;
  for (const run::Input& file : files) {
    const std::string_view name = file_name_of(file.path);
    if (is_kustomization_name(name) || name == "Chart.yaml") whole_folders.insert(folder_of(file.path));
  }
  std::set<std::string> resources;
  for (const run::Input& file : files) {
    const std::string path = joined(".", file.path);
    std::string outermost;
    for (std::string above = folder_of(path); above != folder && is_inside(above, folder); above = folder_of(above)) {
      if (whole_folders.contains(above)) outermost = above;
    }
    if (!outermost.empty()) {
      if (!kustomization_in(outermost).empty()) resources.insert(outermost);
    } else if (run::extension_of(path).starts_with(".y")) {
      const std::vector<Manifest> manifests = manifests_of(sources, path);
      const bool is_manifest = !manifests.empty() && run::why_not_a_manifest(*manifests.front().object).empty();
      const std::optional<Finding>& error = sources.file(path).error();
      if (is_manifest || (error && run::may_be_broken_manifest(file, sources.file(path).bytes(), error->rule)))
        resources.insert(path);
    }
  }
  return {resources.begin(), resources.end()};
}

void add_values_from(Recipe& recipe, Value reference, const Deployer& deployer, const Surroundings& surroundings) {
  const Manifest* holder = find_referred(reference, deployer, surroundings);
  const std::string_view key = reference.get("valuesKey").as_string();
  const Fragment entry =
      holder != nullptr ? entry_of(*holder, key.empty() ? "values.yaml" : key, surroundings.sources()) : Fragment();
  if (holder != nullptr && holder->object->kind == "Secret") {
    Sources& sources = surroundings.sources();
    sources.confidences.add(entry.text());
    for (const Fragment& values : documents_in(sources, entry)) sources.confidences.add_all(values.value);
  }
  if (!entry.value.is(Value::Kind::String)) {
    recipe.has_unknown_inputs = true;
  } else if (const std::string_view path = reference.get("targetPath").as_string(); !path.empty()) {
    // Flux takes a value in quotes for a string, as a shell would.
    const std::string_view text = entry.text();
    const bool is_literal = reference.get("literal").as_bool();
    const bool is_quoted =
        !is_literal && text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
    Arena& arena = surroundings.sources().new_arena();
    const Value value = is_quoted ? Value::string(arena, text.substr(1, text.size() - 2)) : entry.value;
    add_setting(recipe, arena,
                is_literal  ? "--set-literal"
                : is_quoted ? "--set-string"
                            : "--set",
                path, value.as_string(), {value, entry.locate});
  } else {
    add_values_text(recipe, surroundings.sources(), entry);
  }
}

void take_chart_folder(Recipe& recipe, const Location& location, const Place& place) {
  if (accept_location(recipe, location, place) && is_file(joined(location.path, "Chart.yaml")))
    recipe.folder = location.path;
}

// `chart` has the fields of a HelmChart's spec.
void find_chart(Recipe& recipe, const Fragment& chart, const Deployer& deployer, const Surroundings& surroundings) {
  const Value reference = chart["sourceRef"].value;
  const std::string_view name = chart["chart"].text();
  if (reference.get("kind").as_string() == "HelmRepository") {
    const Manifest* repository = find_referred(reference, deployer, surroundings);
    if (repository == nullptr) return;
    const Value spec = repository->object->value.get("spec");
    const std::string version = scalar_text(chart["version"].value);
    recipe.remote_chart = {std::string(spec.get("url").as_string()), std::string(name), version == "*" ? "" : version,
                           spec.get("insecure").as_bool()};
    recipe.has_unknown_inputs |= !chart["valuesFiles"].items().empty();
    return;
  }
  take_chart_folder(recipe, find_in_source(reference, name, deployer, surroundings), chart["chart"].place());
  if (recipe.folder.empty()) return;
  for (const Fragment& file : chart["valuesFiles"].items()) {
    const Location location = find_in_source(reference, file.text(), deployer, surroundings);
    if (location.outcome == Location::Outcome::Found) {
      add_values_file(recipe, surroundings.sources(), location.path);
      recipe.replaces_default_values = true;
    } else if (location.outcome != Location::Outcome::Missing) {
      recipe.has_unknown_inputs = true;
    } else if (!chart["ignoreMissingValuesFiles"].value.as_bool()) {
      accept_location(recipe, location, file.place());
    }
  }
}

RemoteChart chart_in_registry(Value spec) {
  const Value reference = spec.get("ref");
  RemoteChart chart{.repository = std::string(spec.get("url").as_string()),
                    .is_plain_http = spec.get("insecure").as_bool()};
  for (const std::string_view key : {"digest", "semver", "tag"}) {
    if (chart.version.empty()) chart.version = scalar_text(reference.get(key));
  }
  if (chart.version == "latest") chart.version.clear();
  return chart;
}

void find_referred_chart(Recipe& recipe, const Fragment& reference, const Deployer& deployer,
                         const Surroundings& surroundings) {
  const std::string_view kind = reference["kind"].text();
  if (kind == "ExternalArtifact")
    take_chart_folder(recipe, find_in_source(reference.value, ".", deployer, surroundings), reference.place());
  const Manifest* source = find_referred(reference.value, deployer, surroundings);
  if (source == nullptr) return;
  if (kind == "HelmChart")
    find_chart(recipe, source->root["spec"], {*source, deployer.cluster, std::string(deployer.namespace_name())},
               surroundings);
  if (kind == "OCIRepository") recipe.remote_chart = chart_in_registry(source->root["spec"].value);
}

// Flux fits a name to helm's limit with a hash. Most objects of a chart are named after it.
std::string shortened_release_name(const std::string& name) {
  constexpr size_t kLongestName = 53;
  constexpr size_t kHashDigits = 12;
  if (name.size() <= kLongestName) return name;
  return concat(name.substr(0, kLongestName - kHashDigits - 1), '-', sha256_in_hex(name).substr(0, kHashDigits));
}

// Unlike a kustomization's `commonAnnotations`, Flux's leave the templates of pods alone.
void add_common_annotations(Recipe& recipe, Arena& arena, Value annotations) {
  if (!merge::has_members(annotations)) return;
  std::string json = R"({"apiVersion":"builtin","kind":"AnnotationsTransformer","metadata":{"name":"common"},)"
                     R"("fieldSpecs":[{"path":"metadata/annotations","create":true}],"annotations":)";
  write_json(json, annotations);
  const Value transformer = Value::string(arena, arena.copy(json + '}'));
  add_overlay(recipe, "transformers", Value::list(arena, {&transformer, 1}));
}

}  // namespace

Recipe flux_kustomization_recipe(const Deployer& deployer, const Surroundings& surroundings) {
  const Fragment spec = deployer.manifest.root["spec"];
  Recipe recipe = recipe_named_after(deployer);
  recipe.tool = Recipe::Tool::Kustomize;
  const Location location = find_in_source(spec["sourceRef"].value, spec["path"].text(), deployer, surroundings);
  if (!accept_location(recipe, location, spec["path"].place())) return recipe;
  recipe.folder = location.path;
  recipe.repository = location.top;
  if (!is_folder(recipe.folder))
    recipe.failure = {"render-failed"_rule, spec["path"].place(), "this is a file, and Flux takes a folder"};
  recipe.resources = resources_below(surroundings.sources(), recipe);
  if (recipe.resources.empty()) recipe.tool = Recipe::Tool::None;
  Arena& arena = surroundings.sources().new_arena();
  add_overlay(recipe, "namespace", spec["targetNamespace"].value);
  for (const std::string_view key : {"namePrefix", "nameSuffix", "images", "patches"})
    add_overlay(recipe, key, spec[key].value);
  add_components(recipe, arena, spec.value);
  add_labels(recipe, arena, spec["commonMetadata"]["labels"].value, false);
  add_common_annotations(recipe, arena, spec["commonMetadata"]["annotations"].value);
  recipe.recreates = spec["force"].value.as_bool();
  recipe.overlay_source = spec;
  recipe.may_hold_variables = is_mapping(spec["postBuild"].value);
  if (recipe.may_hold_variables) recipe.post_build = spec["postBuild"];
  return recipe;
}

Variables flux_variables(const Deployer& deployer, const Fragment& post_build, const Surroundings& surroundings) {
  Variables variables;
  Confidences& confidences = surroundings.sources().confidences;
  confidences.add_passwords(post_build["substitute"].value);
  for (const Value reference : post_build["substituteFrom"].value.items()) {
    const Manifest* holder = find_referred(reference, deployer, surroundings);
    variables.has_unknown_names |= holder == nullptr;
    if (holder == nullptr) continue;
    if (holder->object->kind != "Secret") confidences.add_passwords(holder->object->value.get("data"));
    for (const std::string_view field : {"data", "stringData"}) {
      for (const Entry& entry : holder->object->value.get(field).entries()) {
        const Value value = entry_of(*holder, entry.key.as_string(), surroundings.sources()).value;
        if (holder->object->kind == "Secret") confidences.add_all(value);
        variables.values[std::string(entry.key.as_string())] =
            value.is(Value::Kind::Null) ? std::nullopt : std::optional(scalar_text(value));
      }
    }
  }
  for (const Entry& entry : post_build["substitute"].value.entries())
    variables.values[std::string(entry.key.as_string())] = scalar_text(entry.value);
  return variables;
}

Recipe helm_release_recipe(const Deployer& deployer, const Surroundings& surroundings) {
  const Fragment spec = deployer.manifest.root["spec"];
  Recipe recipe = recipe_named_after(deployer);
  recipe.tool = Recipe::Tool::Helm;
  if (is_mapping(spec["chartRef"].value)) {
    find_referred_chart(recipe, spec["chartRef"], deployer, surroundings);
  } else {
    find_chart(recipe, spec["chart"]["spec"], deployer, surroundings);
  }
  if (!recipe.remote_chart && recipe.folder.empty() && !recipe.is_unbuilt()) accept_location(recipe, {}, recipe.place);
  const std::string_view target = spec["targetNamespace"].text();
  recipe.default_namespace = target.empty() ? deployer.namespace_name() : target;
  if (!target.empty()) recipe.namespace_source = spec["targetNamespace"];
  recipe.release_name = spec["releaseName"].text();
  if (recipe.release_name.empty())
    recipe.release_name = shortened_release_name(concat(target, target.empty() ? "" : "-", deployer.manifest.name()));
  for (const Value reference : spec["valuesFrom"].value.items())
    add_values_from(recipe, reference, deployer, surroundings);
  recipe.values.push_back(spec["values"]);
  recipe.skips_crds = spec["install"]["crds"].text() == "Skip";
  recipe.skips_tests = !spec["test"]["enable"].value.as_bool();
  recipe.skips_schema = spec["install"]["disableSchemaValidation"].value.as_bool();
  recipe.has_unknown_inputs |= run::holds_unknown(spec.value, run::Unknowns::EncryptedAndVariables);
  return recipe;
}

}  // namespace kubelith::render
