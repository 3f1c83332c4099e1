#include "core/run/render/survey.h"

#include <algorithm>

#include "core/run/render/charts.h"
#include "core/run/render/deployers.h"
#include "core/run/threads.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

std::string_view field_of_file(Sources& sources, const std::string& file, std::string_view key) {
  const std::vector<Fragment> roots = documents_of(sources, file);
  return roots.empty() ? "" : roots.front()[key].text();
}

// Only the reader can tell what a file in UTF-16 holds.
bool may_mention(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || mentions_deployers(bytes);
}

std::set<std::string> files_that_mention_deployers(std::span<const run::Input> files, size_t threads) {
  constexpr size_t kFilesPerThread = 64;
  std::vector<char> mentions(files.size());
  run::for_each_index(files.size(), std::min(threads, 1 + files.size() / kFilesPerThread), [&](size_t i) {
    // A pipe can be read only once, and is left to the run.
    const auto contents = is_file(files[i].path) ? run::Input{files[i].path}.open(nullptr) : nullptr;
    mentions[i] = static_cast<char>(contents != nullptr && may_mention(contents->bytes()));
  });
  std::set<std::string> paths;
  for (size_t i = 0; i < files.size(); ++i) {
    if (mentions[i] != 0) paths.insert(joined(".", files[i].path));
  }
  return paths;
}

Recipe standalone(Recipe::Tool tool, const std::string& file) {
  const std::string folder = folder_of(file);
  return {
      .tool = tool, .name = folder, .place = {file}, .folder = folder, .is_standalone = true, .resources = {folder}};
}

// As values-prod.yaml, or values.prod.yaml.
bool is_other_values_name(std::string_view name) {
  const bool is_yaml = name.ends_with(".yaml") || name.ends_with(".yml");
  const std::string_view stem = name.substr(0, name.rfind('.'));
  return is_yaml && (stem.starts_with("values-") || stem.starts_with("values_") || stem.starts_with("values.")) &&
         stem != "values.schema";
}

// The chart with its own values, and with each other file of values beside them.
std::vector<Recipe> chart_recipes(Sources& sources, const std::string& file, const std::vector<std::string>& others) {
  std::vector<Recipe> recipes = {standalone(Recipe::Tool::Helm, file)};
  for (const std::string& values : others) {
    // Some other tool fills it in first.
    if (const auto& error = sources.file(values).error(); error && error->rule == "helm-template"_rule.id) continue;
    Recipe& recipe = recipes.emplace_back(standalone(Recipe::Tool::Helm, file));
    recipe.name += concat(" with ", file_name_of(values));
    recipe.variant = values;
    add_values_file(recipe, sources, values);
  }
  // It may be meant to work only with those, which then tell of any fault in its templates.
  recipes.front().has_unknown_inputs = recipes.size() > 1;
  return recipes;
}

}  // namespace

std::vector<std::string> folders_above(const std::string& path, const std::set<std::string>& folders) {
  std::vector<std::string> found;
  for (std::string above = path; !folders.empty(); above = folder_of(above)) {
    if (folders.contains(above)) found.push_back(above);
    if (above == "." || system::is_root(above) || file_name_of(above) == "..") break;
  }
  return found;
}

Survey::Survey(Sources& sources, std::span<const run::Input> files, size_t threads) {
  std::set<std::string> kustomization_folders;
  std::map<std::string, std::vector<std::string>> other_values;  // by folder
  for (const run::Input& file : files) {
    if (file.document || !is_file(file.path)) continue;
    if (file_name_of(file.path) == "Chart.yaml") chart_folders.insert(folder_of(file.path));
    if (is_other_values_name(file_name_of(file.path)))
      other_values[folder_of(file.path)].push_back(joined(".", file.path));
    if (is_kustomization_name(file_name_of(file.path))) kustomization_folders.insert(folder_of(file.path));
  }
  const std::set<std::string> mentioning = files_that_mention_deployers(files, threads);
  std::copy_if(mentioning.begin(), mentioning.end(), std::back_inserter(deployer_files),
               [&](const std::string& path) { return !is_under_any(path, chart_folders); });

  std::set<std::string> bases;
  std::vector<Root> candidates;
  for (const std::string& folder : kustomization_folders) {
    // In a chart, it is for what helm gives.
    if (is_under_any(folder, chart_folders)) continue;
    KustomizeTree tree(sources);
    tree.add_resource(folder);
    kustomized_files.insert(tree.files.begin(), tree.files.end());
    bases.insert(tree.chart_folders.begin(), tree.chart_folders.end());
    // Of kustomizations in a circle, the first stays a root, so that kustomize can tell of it.
    const bool is_base = bases.contains(folder);
    for (const std::string& below : tree.folders) {
      if (below != folder && !is_base) bases.insert(below);
    }
    const std::string file = kustomization_in(folder);
    // Flux has a kind of the same name, which some keep in a file of that name.
    if (mentions_deployers(field_of_file(sources, file, "apiVersion"))) kustomized_files.erase(file);
    if (field_of_file(sources, file, "kind") == "Component" || !kustomized_files.contains(file)) continue;
    const bool has_deployers = std::any_of(tree.files.begin(), tree.files.end(),
                                           [&](const std::string& path) { return mentioning.contains(path); });
    candidates.push_back({standalone(Recipe::Tool::Kustomize, file), has_deployers});
  }
  for (const std::string& file : kustomized_files) kustomized_folders.insert(folder_of(file));

  for (const std::string& folder : chart_folders) {
    const std::string file = joined(folder, "Chart.yaml");
    for (std::string& dependency : local_dependencies(sources, folder)) bases.insert(std::move(dependency));
    const bool is_subchart =
        file_name_of(folder_of(folder)) == "charts" && chart_folders.contains(folder_of(folder_of(folder)));
    if (is_subchart || field_of_file(sources, file, "type") == "library") continue;
    const auto first = mentioning.lower_bound(folder == "." ? "" : folder + '/');
    for (Recipe& recipe : chart_recipes(sources, file, other_values[folder]))
      candidates.push_back({std::move(recipe), first != mentioning.end() && is_inside(*first, folder)});
  }
  std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(roots),
               [&](const Root& root) { return !bases.contains(root.recipe.folder); });
}

}  // namespace kubelith::render
