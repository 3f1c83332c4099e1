// What a chart depends on, as far as it takes to complete it and to trace its objects. Only helm renders.
#pragma once

#include <string>
#include <vector>

#include "core/run/render/recipe.h"

namespace kubelith::render {

// Those of Chart.yaml, or of the older requirements.yaml.
std::vector<Fragment> dependencies_of(Sources& sources, const std::string& folder);
// Those that `helm dependency build` would have to put into charts/.
std::vector<Fragment> missing_dependencies(Sources& sources, const std::string& folder);
// The locked one, if there is a lock.
std::string wanted_version(Sources& sources, const std::string& folder, const Fragment& dependency);
// Where its file:// path leads from the chart in `folder`. Empty if it has none.
std::string local_folder_of(const Fragment& dependency, const std::string& folder);
std::vector<std::string> local_dependencies(Sources& sources, const std::string& folder);
// Of the dependency with this name or alias, if it is among the user's files and unpacked. Else empty.
std::string subchart_folder(Sources& sources, const std::string& folder, std::string_view name);

// Whether a schema of values, of the chart or of one that it depends on, could refer to a URL, which helm would fetch.
bool may_download_schema(Sources& sources, const std::string& folder);
// Whether the lines of a .helmignore leave out a path of their chart.
bool is_helm_ignored(const Text& patterns, std::string_view path, bool names_folder);

// What a recipe's chart is rendered with, the one that wins first: last its own, and those of its unpacked subcharts.
std::vector<Fragment> all_values_of(const Recipe& recipe, Sources& sources);

// A path as helm gives it, such as "web/charts/db/templates/service.yaml", followed through the user's files.
struct TemplatePath {
  struct Chart {
    std::string name;    // under which the chart above has its values; empty for the first
    std::string folder;  // empty if it is not among those files
  };

  TemplatePath(Sources& sources, const std::string& chart_folder, std::string_view path);

  std::vector<Chart> charts;  // from the one that is rendered down to the template's own
  std::string file;           // empty if the user has none
};

}  // namespace kubelith::render
