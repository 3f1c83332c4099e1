// Flux's Kustomizations and HelmReleases.
#include <algorithm>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/run/files.h"
#include "core/run/manifests.h"
#include "core/run/render/deployers.h"
#include "core/run/unknown_values.h"

namespace kubelith::render {
namespace {

// The name that `flux bootstrap` gives the repository that it is run on.
constexpr std::string_view kOwnRepository = "flux-system";
constexpr std::string_view kElsewhere = "its source is not in this checkout";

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

// Empty if the source is not this checkout.
std::string folder_in_source(Value reference, std::string_view path, const Deployer& deployer,
                             const Surroundings& surroundings) {
  const std::string_view name = reference.get("name").as_string();
  if (reference.get("kind").as_string() == "ExternalArtifact") {
    const std::optional<std::string> original =
        path_before_copying(name, joined(".", concat("./", path)), deployer, surroundings);
    return original ? surroundings.local_folder(*original, "", true, deployer) : "";
  }
  const Manifest* source = find_referred(reference, deployer, surroundings);
  const std::string_view url = source != nullptr ? source->object->value.get("spec").get("url").as_string() : "";
  return surroundings.local_folder(path, url, name == kOwnRepository, deployer);
}

// With no kustomization, Flux takes every manifest below the folder, and each folder that has one as a whole.
std::vector<std::string> resources_below(Sources& sources, const std::string& folder) {
  if (!kustomization_in(folder).empty()) return {folder};
  const std::vector<run::Input> files =
      run::find_files(folder, [](const std::string& path) { return file_name_of(path).starts_with('.'); });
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

// An entry of a ConfigMap or a Secret. It is absent if there is none, and null if it is encrypted.
Fragment entry_of(const Manifest& holder, std::string_view key, Sources& sources) {
  const bool is_encoded = holder.object->kind == "Secret" && holder.root["stringData"][key].value.is_absent();
  Fragment entry = holder.root[holder.object->kind == "Secret" && !is_encoded ? "stringData" : "data"][key];
  if (run::is_encrypted(entry.text())) return {Value::null(), entry.locate};
  if (!is_encoded || entry.value.is_absent()) return entry;
  std::string json = "[";
  append_json_string(json, base64_decode(entry.text()).value_or(""));
  const auto& decoded = sources.keep(json + ']').documents();
  return {decoded.empty() ? Value::null() : decoded.front()->root.items().front(), entry.locate};
}

void add_values_from(Recipe& recipe, Value reference, const Deployer& deployer, const Surroundings& surroundings) {
  const Manifest* holder = find_referred(reference, deployer, surroundings);
  const std::string_view key = reference.get("valuesKey").as_string();
  const Fragment entry =
      holder != nullptr ? entry_of(*holder, key.empty() ? "values.yaml" : key, surroundings.sources()) : Fragment();
  if (!entry.value.is(Value::Kind::String)) {
    recipe.has_unknown_inputs = true;
  } else if (const std::string_view path = reference.get("targetPath").as_string(); !path.empty()) {
    add_setting(recipe, "--set", path, entry);
  } else {
    for (Fragment& values : documents_in(surroundings.sources(), entry)) recipe.values.push_back(std::move(values));
  }
}

// `chart` has the fields of a HelmChart's spec.
void find_chart(Recipe& recipe, Value chart, const Deployer& deployer, const Surroundings& surroundings) {
  const Value reference = chart.get("sourceRef");
  const std::string_view name = chart.get("chart").as_string();
  if (reference.get("kind").as_string() == "HelmRepository") {
    const Manifest* repository = find_referred(reference, deployer, surroundings);
    if (repository == nullptr) return;
    const std::string version = scalar_text(chart.get("version"));
    recipe.remote_chart = {std::string(repository->object->value.get("spec").get("url").as_string()), std::string(name),
                           version == "*" ? "" : version};
    recipe.has_unknown_inputs |= !chart.get("valuesFiles").items().empty();
    return;
  }
  recipe.folder = folder_in_source(reference, name, deployer, surroundings);
  const std::string top = surroundings.repository(deployer);
  for (const Value file : chart.get("valuesFiles").items()) {
    const std::string folder = folder_in_source(reference, folder_of(file.as_string()), deployer, surroundings);
    add_values_file(recipe, surroundings.sources(), joined(folder, file_name_of(file.as_string())), top);
  }
}

void find_referred_chart(Recipe& recipe, Value reference, const Deployer& deployer, const Surroundings& surroundings) {
  const std::string_view kind = reference.get("kind").as_string();
  if (kind == "ExternalArtifact") recipe.folder = folder_in_source(reference, ".", deployer, surroundings);
  const Manifest* source = find_referred(reference, deployer, surroundings);
  if (source == nullptr) return;
  const Value spec = source->object->value.get("spec");
  if (kind == "HelmChart")
    return find_chart(recipe, spec, {*source, deployer.cluster, std::string(deployer.namespace_name())}, surroundings);
  const Value version = spec.get("ref").get(spec.get("ref").get("semver").is_absent() ? "tag" : "semver");
  const std::string text = scalar_text(version);
  if (kind == "OCIRepository")
    recipe.remote_chart = {std::string(spec.get("url").as_string()), "", text == "latest" ? "" : text};
}

}  // namespace

Recipe flux_kustomization_recipe(const Deployer& deployer, const Surroundings& surroundings) {
  const Fragment spec = deployer.manifest.root["spec"];
  Recipe recipe = recipe_named_after(deployer);
  recipe.tool = Recipe::Tool::Kustomize;
  recipe.folder = folder_in_source(spec["sourceRef"].value, spec["path"].text(), deployer, surroundings);
  if (recipe.folder.empty()) {
    recipe.skip_reason = kElsewhere;
    return recipe;
  }
  recipe.repository = surroundings.repository(deployer);
  recipe.resources = resources_below(surroundings.sources(), recipe.folder);
  if (recipe.resources.empty()) recipe.tool = Recipe::Tool::None;
  for (const std::string_view key :
       {"targetNamespace", "namePrefix", "nameSuffix", "images", "patches", "components"}) {
    if (const Value value = spec[key].value; !value.is_absent())
      recipe.overlay.emplace_back(key == "targetNamespace" ? "namespace" : key, value);
  }
  recipe.overlay_source = spec;
  recipe.may_hold_variables = is_mapping(spec["postBuild"].value);
  if (recipe.may_hold_variables) recipe.post_build = spec["postBuild"];
  return recipe;
}

Variables flux_variables(const Deployer& deployer, const Fragment& post_build, const Surroundings& surroundings) {
  Variables variables;
  for (const Value reference : post_build["substituteFrom"].value.items()) {
    const Manifest* holder = find_referred(reference, deployer, surroundings);
    variables.has_unknown_names |= holder == nullptr;
    if (holder == nullptr) continue;
    for (const std::string_view field : {"data", "stringData"}) {
      for (const Entry& entry : holder->object->value.get(field).entries()) {
        const Value value = entry_of(*holder, entry.key.as_string(), surroundings.sources()).value;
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
    find_referred_chart(recipe, spec["chartRef"].value, deployer, surroundings);
  } else {
    find_chart(recipe, spec["chart"]["spec"].value, deployer, surroundings);
  }
  if (!recipe.remote_chart && (recipe.folder.empty() || !is_file(joined(recipe.folder, "Chart.yaml")))) {
    recipe.folder.clear();
    recipe.skip_reason = kElsewhere;
  }
  const std::string_view target = spec["targetNamespace"].text();
  recipe.default_namespace = target.empty() ? deployer.namespace_name() : target;
  recipe.release_name = spec["releaseName"].text();
  if (recipe.release_name.empty()) {
    // Flux shortens a longer one with a hash, which changes no verdict.
    constexpr size_t kLongestReleaseName = 53;
    recipe.release_name = concat(target, target.empty() ? "" : "-", deployer.manifest.name());
    if (recipe.release_name.size() > kLongestReleaseName)
      recipe.release_name.replace(kLongestReleaseName - 1, std::string::npos, "0");
  }
  for (const Value reference : spec["valuesFrom"].value.items())
    add_values_from(recipe, reference, deployer, surroundings);
  recipe.values.push_back(spec["values"]);
  recipe.skips_crds = spec["install"]["crds"].text() == "Skip";
  recipe.has_unknown_inputs |= run::holds_unknown(spec.value, run::Unknowns::EncryptedAndVariables);
  return recipe;
}

}  // namespace kubelith::render
