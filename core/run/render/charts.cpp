#include "core/run/render/charts.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/merge/values.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

std::vector<Fragment> dependencies_in(Sources& sources, const std::string& folder,
                                      std::initializer_list<std::string_view> files) {
  std::vector<Fragment> all;
  for (const std::string_view file : files) {
    for (const Fragment& root : documents_of(sources, joined(folder, file))) {
      for (Fragment& dependency : root["dependencies"].items()) all.push_back(std::move(dependency));
    }
  }
  return all;
}

// The folder in charts/ that has the chart, or empty. helm goes by the name in Chart.yaml, and not by the folder's.
std::string vendored_folder(Sources& sources, const std::string& folder, std::string_view name) {
  for (const std::string& entry : names_in(joined(folder, "charts"))) {
    if (entry.starts_with('_') || entry.starts_with('.')) continue;
    std::string subchart = joined(folder, concat("charts/", entry));
    const std::vector<Fragment> chart = documents_of(sources, joined(subchart, "Chart.yaml"));
    if (chart.empty() ? entry == name && is_file(joined(subchart, "Chart.yaml")) : chart.front()["name"].text() == name)
      return subchart;
  }
  return {};
}

// As NAME-VERSION.tgz, or NAME.tgz.
bool has_archive(const std::string& folder, std::string_view name) {
  const std::vector<std::string> files = names_in(joined(folder, "charts"));
  return std::any_of(files.begin(), files.end(), [&](std::string_view file) {
    if (!file.starts_with(name) || !file.ends_with(".tgz")) return false;
    file.remove_prefix(name.size());
    if (!take_char(file, '-')) return file == ".tgz";
    take_char(file, 'v');
    return !take_digits(file).empty();
  });
}

// helm has the drafts of JSON Schema built in.
bool refers_elsewhere(std::string_view schema) {
  for (const std::string_view key : {"\"$ref\"", "\"$dynamicRef\"", "\"$schema\""}) {
    for (size_t at = schema.find(key); at != std::string_view::npos; at = schema.find(key, at + 1)) {
      const std::string_view value = schema.substr(std::min(schema.find('"', at + key.size()), schema.size()));
      const bool is_draft = key == "\"$schema\"" && (value.starts_with("\"http://json-schema.org/") ||
                                                     value.starts_with("\"https://json-schema.org/"));
      if (!value.empty() && !value.starts_with("\"#") && !is_draft) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Fragment> dependencies_of(Sources& sources, const std::string& folder) {
  return dependencies_in(sources, folder, {"Chart.yaml", "requirements.yaml"});
}

std::vector<Fragment> missing_dependencies(Sources& sources, const std::string& folder) {
  std::vector<Fragment> missing = dependencies_of(sources, folder);
  std::erase_if(missing, [&](const Fragment& dependency) {
    const std::string_view name = dependency["name"].text();
    return dependency["repository"].text().empty() || has_archive(folder, name) ||
           !vendored_folder(sources, folder, name).empty();
  });
  return missing;
}

std::string wanted_version(Sources& sources, const std::string& folder, const Fragment& dependency) {
  // A chart may be there under several aliases. A lock has none, but keeps the order.
  const auto has_its_name = [&](const Fragment& other) { return other["name"].text() == dependency["name"].text(); };
  size_t earlier = 0;
  for (const Fragment& other : dependencies_of(sources, folder)) {
    if (merge::identical(other.value, dependency.value)) break;
    if (has_its_name(other)) ++earlier;
  }
  for (const Fragment& locked : dependencies_in(sources, folder, {"Chart.lock", "requirements.lock"})) {
    if (has_its_name(locked) && earlier-- == 0) return scalar_text(locked["version"].value);
  }
  return scalar_text(dependency["version"].value);
}

std::string local_folder_of(const Fragment& dependency, const std::string& folder) {
  constexpr std::string_view kFileScheme = "file://";
  const std::string_view repository = dependency["repository"].text();
  return repository.starts_with(kFileScheme) ? joined(folder, repository.substr(kFileScheme.size())) : "";
}

std::vector<std::string> local_dependencies(Sources& sources, const std::string& folder) {
  std::vector<std::string> folders;
  for (const Fragment& dependency : dependencies_of(sources, folder)) {
    if (std::string local = local_folder_of(dependency, folder); !local.empty()) folders.push_back(std::move(local));
  }
  return folders;
}

std::string subchart_folder(Sources& sources, const std::string& folder, std::string_view name) {
  std::vector<std::string> candidates = {vendored_folder(sources, folder, name)};
  for (const Fragment& dependency : dependencies_of(sources, folder)) {
    if (dependency[dependency["alias"].text().empty() ? "name" : "alias"].text() != name) continue;
    candidates = {vendored_folder(sources, folder, dependency["name"].text()), local_folder_of(dependency, folder)};
  }
  for (const std::string& candidate : candidates) {
    if (!candidate.empty() && is_file(joined(candidate, "Chart.yaml"))) return candidate;
  }
  return {};
}

bool may_download_schema(Sources& sources, const std::string& folder) {
  std::set<std::string> seen;
  for (std::vector<std::string> charts = {folder}; !charts.empty();) {
    const std::string chart = std::move(charts.back());
    charts.pop_back();
    // There is no telling what an archive holds.
    if (chart.ends_with(".tgz")) return true;
    if (!is_file(joined(chart, "Chart.yaml")) || !seen.insert(system::real_path(chart)).second) continue;
    if (refers_elsewhere(sources.file(joined(chart, "values.schema.json")).bytes())) return true;
    for (const std::string& name : names_in(joined(chart, "charts"))) charts.push_back(joined(chart, "charts/" + name));
    for (const Fragment& dependency : missing_dependencies(sources, chart)) {
      charts.push_back(local_folder_of(dependency, chart));
      if (charts.back().empty()) return true;
    }
  }
  return false;
}

bool is_helm_ignored(const Text& patterns, std::string_view path, bool names_folder) {
  for (size_t line = 1; line <= patterns.line_count(); ++line) {
    std::string_view pattern = trim_space(patterns.line(line));
    if (pattern.empty() || pattern.starts_with('#')) continue;
    // Unlike in Git, this makes no exception: it leaves out all that does not match.
    const bool is_inverted = take_char(pattern, '!');
    const bool is_anchored = pattern.find('/') < pattern.size() - 1;
    const bool matches =
        (names_folder || !pattern.ends_with('/')) && matches_by_names(pattern, is_anchored ? path : file_name_of(path));
    if (matches != is_inverted) return true;
  }
  return false;
}

std::vector<Fragment> all_values_of(const Recipe& recipe, Sources& sources) {
  std::vector<Fragment> all = recipe.given_values();
  if (recipe.folder.empty()) return all;
  std::vector<std::string> charts = local_dependencies(sources, recipe.folder);
  for (const std::string& name : names_in(joined(recipe.folder, "charts")))
    charts.push_back(joined(recipe.folder, "charts/" + name));
  charts.insert(charts.begin(), recipe.folder);
  for (const std::string& chart : charts) {
    for (Fragment& values : documents_of(sources, joined(chart, "values.yaml"))) all.push_back(std::move(values));
  }
  return all;
}

TemplatePath::TemplatePath(Sources& sources, const std::string& chart_folder, std::string_view path)
    : charts{{"", chart_folder}} {
  constexpr std::string_view kBelow = "charts/";
  // It starts with the chart's name, which need not be its folder's.
  path.remove_prefix(path.find('/') + 1);
  while (path.starts_with(kBelow)) {
    path.remove_prefix(kBelow.size());
    const std::string_view name = path.substr(0, path.find('/'));
    const std::string above = charts.back().folder;
    charts.push_back({std::string(name), above.empty() ? "" : subchart_folder(sources, above, name)});
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  const std::string& folder = charts.back().folder;
  if (const std::string found = joined(folder, path); !folder.empty() && is_inside(found, folder) && is_file(found))
    file = found;
}

}  // namespace kubelith::render
