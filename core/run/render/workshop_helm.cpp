#include <filesystem>

#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/run/render/complaints.h"
#include "core/run/render/workshop.h"
#include "core/run/unknown_values.h"
#include "core/system/files.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

constexpr size_t kMostNestedCharts = 8;

// helm reads --values as a line of CSV.
std::string csv_field(std::string text) {
  if (text.find_first_of(",\"") == std::string::npos) return text;
  replace_all(text, "\"", "\"\"");
  return concat('"', text, '"');
}

// Links what is in the folder `below` of a chart into its copy. helm would hold the first chart's .helmignore against
// all that it depends on, and no other, so each chart's is applied here instead.
void link_chart(Sources& sources, const std::string& chart, const std::string& below, const std::string& copy) {
  namespace fs = std::filesystem;
  const Text& ignored = sources.file(joined(chart, ".helmignore"));
  fs::create_directories(system::to_path(joined(copy, below)));
  for (const std::string& name : names_in(joined(chart, below))) {
    const std::string path = joined(below, name);
    const std::string original = system::absolute_path(joined(chart, path));
    const bool names_folder = is_folder(original);
    if (path == ".helmignore") {
      // helm refuses this pattern, and is left to say so.
      if (ignored.bytes().find("**") == std::string_view::npos) continue;
    } else if (is_helm_ignored(ignored, path, names_folder) || (names_folder && stays_inside(copy, original))) {
      continue;
    }
    const bool may_lose_files = !ignored.bytes().empty() && !fs::is_symlink(system::to_path(original));
    if (names_folder && (path == "charts" || may_lose_files)) {
      link_chart(sources, chart, path, copy);
    } else {
      system::link_or_copy(original, joined(copy, path));
    }
  }
}

}  // namespace

std::string Workshop::fetch_chart(Recipe& recipe, const RemoteChart& chart, const Place& place) {
  if (concat(chart.repository, chart.name, chart.version).find("${") != std::string::npos) {
    recipe.skip_reason = "its chart is named by a variable that is not known here";
    return {};
  }
  // Only the user's own helm knows a repository by such a name, or has a plugin for such a scheme.
  if (!is_web_address(chart.repository) && !chart.repository.starts_with("oci://")) {
    recipe.skip_reason = concat("its chart is in ", quote(chart.repository), ", which is no URL that is followed");
    return {};
  }
  const Downloaded found = downloads_.chart(chart);
  if (found.path.empty() && found.problem.empty()) recipe.needs_download = true;
  if (!found.problem.empty()) recipe.failure = {"download-failed"_rule, place, found.problem};
  return found.path;
}

// `helm dependency build` would write into the repository, so what is missing goes into a copy.
std::string Workshop::complete_chart(Recipe& recipe, const std::string& folder, const std::string& copy, size_t depth) {
  const std::vector<Fragment> missing = missing_dependencies(sources_, folder);
  const bool drops_values = recipe.replaces_default_values && depth == 0;
  if (missing.empty() && depth == 0 && !drops_values) return system::absolute_path(folder);

  link_chart(sources_, folder, ".", copy);
  std::filesystem::create_directories(system::to_path(joined(copy, "charts")));
  if (drops_values) std::filesystem::remove(system::to_path(joined(copy, "values.yaml")));
  for (size_t i = 0; i < missing.size(); ++i) {
    const std::string_view repository = missing[i]["repository"].text();
    const std::string target = concat(copy, "/charts/dependency-", i);
    const std::string local = local_folder_of(missing[i], folder);
    if (local.empty()) {
      const std::string archive = fetch_chart(recipe,
                                              {std::string(repository), std::string(missing[i]["name"].text()),
                                               wanted_version(sources_, folder, missing[i])},
                                              missing[i].place());
      if (archive.empty()) return {};
      system::link_or_copy(archive, target + ".tgz");
      continue;
    }
    if (!is_file(joined(local, "Chart.yaml")) || depth == kMostNestedCharts) {
      recipe.failure = {"render-failed"_rule, missing[i]["repository"].place(),
                        depth == kMostNestedCharts ? "these charts depend on each other"
                                                   : concat("there is no chart in ", quote(local))};
      return {};
    }
    if (complete_chart(recipe, local, target, depth + 1).empty()) return {};
  }
  return copy;
}

// Every name is part of its flag's own argument.
run::Launch Workshop::helm_launch(const Recipe& recipe, const std::set<std::string>& api_versions,
                                  const std::string& work_folder) const {
  run::Launch launch{{"helm", "template", concat("--kube-version=", kube_version_)}, renderer_environment(work_folder)};
  std::vector<std::string>& arguments = launch.arguments;
  // Otherwise helm would take the namespace of the user's kubeconfig.
  arguments.push_back(concat("--namespace=", recipe.default_namespace.empty() ? "default" : recipe.default_namespace));
  if (!recipe.skips_crds) arguments.emplace_back("--include-crds");
  if (recipe.skips_tests || skips_tests_) arguments.emplace_back("--skip-tests");
  const bool could_download =
      !downloads_.are_allowed() && (recipe.remote_chart || may_download_schema(sources_, recipe.folder));
  if (recipe.skips_schema || could_download) arguments.emplace_back("--skip-schema-validation");
  arguments.push_back(concat("--api-versions=", built_in_versions_));
  for (const std::string& version : api_versions) arguments.back() += concat(',', version);
  for (size_t i = 0; i < recipe.values.size(); ++i) {
    if (!is_mapping(recipe.values[i].value)) continue;
    const std::string file = concat(work_folder, "/values-", i, ".yaml");
    std::string text;
    write_yaml(text, recipe.values[i].value);
    write_file(file, text);
    arguments.push_back(concat("--values=", csv_field(file)));
  }
  arguments.insert(arguments.end(), recipe.settings.begin(), recipe.settings.end());
  arguments.insert(arguments.end(), recipe.helm_flags.begin(), recipe.helm_flags.end());
  return launch;
}

Build Workshop::helm(Recipe& recipe, const std::set<std::string>& api_versions) {
  const std::string work_folder = new_work_folder();
  const std::string chart = recipe.remote_chart
                                ? fetch_chart(recipe, *recipe.remote_chart, recipe.place)
                                : complete_chart(recipe, recipe.folder, joined(work_folder, "chart"), 0);
  if (chart.empty()) return {};
  for (const Fragment& values : recipe.values)
    recipe.has_unknown_inputs |= run::holds_unknown(values.value, run::Unknowns::EncryptedAndVariables);
  for (const Fragment& values : all_values_of(recipe, sources_)) sources_.confidences.add_passwords(values.value);
  const auto render = [&] {
    run::Launch launch = helm_launch(recipe, api_versions, work_folder);
    launch.arguments.insert(launch.arguments.end(),
                            {"--", recipe.release_name.empty() ? "release-name" : recipe.release_name, chart});
    return launch_(launch);
  };
  run::Launched done = render();
  // A value that is not known fits no schema, and the chart's objects can be judged all the same.
  const bool misses_schema = done.errors.find("values don't meet") != std::string::npos;
  if (done.status != 0 && misses_schema && recipe.has_unknown_inputs && !recipe.is_standalone) {
    recipe.skips_schema = true;
    done = render();
  }
  if (done.status == 0) {
    HelmTrace trace{&sources_.keep(std::move(done.output)), recipe.folder, recipe.place, recipe.given_values()};
    return {.output = trace.output, .helm = std::make_shared<const HelmTrace>(std::move(trace))};
  }
  if (done.status == run::Launched::kNotFound) {
    recipe.failure = {"renderer-missing"_rule, recipe.place, "this needs helm, which is not on the PATH"};
  } else {
    explain_helm_failure(recipe, sources_, done.errors, work_folder);
  }
  return {};
}

Workshop::Evaluation Workshop::evaluate_chart(const std::map<std::string, std::string>& files) {
  const std::string work_folder = new_work_folder();
  std::filesystem::create_directory(system::to_path(joined(work_folder, "templates")));
  for (const auto& [path, text] : files) write_file(joined(work_folder, path), text);
  run::Launched done = launch_({{"helm", "template", work_folder}, renderer_environment(work_folder)});
  if (done.status == run::Launched::kNotFound) return {.problem = "it is not on the PATH"};
  if (done.status != 0) return {.problem = capped(gist_of(done.errors, work_folder, ""))};
  const Text& output = sources_.keep(std::move(done.output));
  return output.documents().empty() ? Evaluation{.problem = "it gave nothing"}
                                    : Evaluation{output.documents().front()->root};
}

}  // namespace kubelith::render
