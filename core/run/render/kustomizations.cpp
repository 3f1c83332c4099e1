#include "core/run/render/kustomizations.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith::render {
namespace {

constexpr std::string_view kKustomizationFiles[] = {"kustomization.yaml", "kustomization.yml", "Kustomization"};
// Links can make a path that never ends.
constexpr size_t kMostNestedKustomizations = 64;

// kustomize takes a key in any case.
Fragment field(const Fragment& holder, std::string_view name) {
  const std::string wanted = ascii_lower(name);
  holder.value.for_each_member([&](std::string_view key, Value /*member*/) {
    if (ascii_lower(key) == wanted) name = key;
  });
  return holder[name];
}

std::vector<Fragment> last_first(const Fragment& list) {
  std::vector<Fragment> items = list.items();
  std::reverse(items.begin(), items.end());
  return items;
}

// A URL, or one of the short forms of a Git repository's address. kustomize tries a file of that name before a
// repository, and "system:viewer.yaml" is neither.
bool is_remote(std::string_view name, const std::string& folder) {
  const std::string text = ascii_lower(name);
  if (text.starts_with("http:") || text.starts_with("https:")) return true;
  const std::string_view start = std::string_view(text).substr(0, text.find('/'));
  const bool has_scheme = start.ends_with(':') && text.starts_with(concat(start, "//"));
  // As in git@example.com:team/shop.
  const size_t user_end = start.find('@');
  const bool has_user = user_end != std::string_view::npos && text.find_first_of(":/", user_end) != std::string::npos;
  const bool is_on_github = start == "github.com" || start.starts_with("github.com:");
  return (has_scheme || has_user || is_on_github || start.starts_with("git::")) && !is_file(joined(folder, name));
}

bool is_inline(std::string_view text) {
  return text.find('\n') != std::string_view::npos || text.find(": ") != std::string_view::npos ||
         text.starts_with('{');
}

}  // namespace

bool is_kustomization_name(std::string_view file_name) {
  return std::find(std::begin(kKustomizationFiles), std::end(kKustomizationFiles), file_name) !=
         std::end(kKustomizationFiles);
}

std::string kustomization_in(const std::string& folder) {
  for (const std::string_view name : kKustomizationFiles) {
    if (std::string path = joined(folder, name); is_file(path)) return path;
  }
  return {};
}

std::string KustomizeTree::add_named(const Fragment& name, const std::string& folder, bool may_be_base) {
  if (name.text().empty()) return {};
  if (is_remote(name.text(), folder)) {
    remotes.push_back({name, std::string(name.text()), folder, may_be_base});
    return {};
  }
  std::string path = joined(folder, name.text());
  if (is_file(path)) {
    files.insert(path);
  } else if (!is_folder(path)) {
    missing.push_back(name);
  }
  return path;
}

void KustomizeTree::add_resource(const std::string& path) {
  if (path.empty()) return;
  if (is_file(path)) files.insert(path);
  const std::string file = kustomization_in(path);
  if (file.empty() || !folders.insert(path).second) return;
  files.insert(file);
  // What cannot be read here could hide a download.
  if (const std::optional<Finding>& error = sources_->file(file).error();
      error || depth_ == kMostNestedKustomizations) {
    const Position position = error ? error->position : Position{1, 1};
    refusal = Fragment{Value(), [file, position](Steps /*steps*/, bool /*at_key*/) { return Place{file, position}; }};
    return;
  }
  ++depth_;
  for (const Fragment& kustomization : documents_of(*sources_, file)) add_kustomization(kustomization, path);
  --depth_;
}

void KustomizeTree::add_patches(const std::vector<Fragment>& bodies, Value target) {
  for (const Fragment& body : bodies) patches.push_back({body, target});
}

// An entry is a path, the text of a patch, or an object that has either.
void KustomizeTree::add_patch(const Fragment& entry, const std::string& folder) {
  const Value target = field(entry, "target").value;
  const Fragment text = is_mapping(entry.value) ? field(entry, "patch") : entry;
  if (is_mapping(entry.value) ? !text.text().empty() : is_inline(text.text()))
    return add_patches(documents_in(*sources_, text), target);
  const std::string path = add_named(is_mapping(entry.value) ? field(entry, "path") : entry, folder);
  add_patches(documents_of(*sources_, path), target);
}

void KustomizeTree::add_data_files(const Fragment& holder, const std::string& folder) {
  for (const std::string_view key : {"files", "envs", "additionalValuesFiles"}) {
    for (const Fragment& name : field(holder, key).items()) {
      const size_t equals = key == "files" ? name.text().find('=') : std::string_view::npos;
      if (equals != std::string_view::npos && !is_remote(name.text().substr(equals + 1), folder)) {
        files.insert(joined(folder, name.text().substr(equals + 1)));
      } else if (equals != std::string_view::npos) {
        remotes.push_back({name, std::string(name.text().substr(equals + 1)), folder});
      } else {
        add_named(name, folder);
      }
    }
  }
  for (const std::string_view key : {"env", "valuesFile", "targetFilePath"}) add_named(field(holder, key), folder);
  for (const Fragment& replacement : field(holder, "replacements").items())
    add_named(field(replacement, "path"), folder);
}

// Of generators and transformers, which can name files of their own.
void KustomizeTree::add_configurations(const Fragment& entry, const std::string& folder) {
  std::vector<std::string> paths;
  if (!is_inline(entry.text())) {
    const std::string path = add_named(entry, folder, true);
    const std::set<std::string> before = files;
    add_resource(path);
    paths = {path};
    std::set_difference(files.begin(), files.end(), before.begin(), before.end(), std::back_inserter(paths));
  }
  std::vector<Fragment> configurations = paths.empty() ? documents_in(*sources_, entry) : std::vector<Fragment>();
  for (const std::string& path : paths) {
    for (Fragment& configuration : documents_of(*sources_, path)) configurations.push_back(std::move(configuration));
  }
  for (const Fragment& configuration : configurations) {
    if (configuration["apiVersion"].text() != "builtin") continue;
    if (configuration["kind"].text() == "HelmChartInflationGenerator") refusal = configuration["kind"];
    add_patch(configuration, folder);
    for (const Fragment& path : field(configuration, "paths").items()) add_patch(path, folder);
    add_data_files(configuration, folder);
    kustomizations.push_back(configuration);
  }
}

void KustomizeTree::add_chart(const Fragment& chart, const std::string& home, const std::string& folder) {
  sets_kube_version |= !field(chart, "kubeVersion").value.is_absent();
  sets_api_versions |= !field(chart, "apiVersions").value.is_absent();
  // kustomize hands these to helm, which would take one for a flag.
  chart.value.for_each_member([&](std::string_view key, Value member) {
    if (member.as_string().starts_with('-')) refusal = chart[key];
  });
  add_data_files(chart, folder);
  const auto add_values = [&](const std::string& file) {
    for (Fragment& values : documents_of(*sources_, file)) chart_values.push_back(std::move(values));
  };
  for (const Fragment& file : last_first(field(chart, "additionalValuesFiles")))
    add_values(joined(folder, file.text()));
  chart_values.push_back(field(chart, "valuesInline"));
  add_values(joined(folder, field(chart, "valuesFile").text()));
  const std::string_view name = field(chart, "name").text();
  const std::string_view version = field(chart, "version").text();
  const bool has_repository = !field(chart, "repo").text().empty();
  const std::string path =
      joined(home, has_repository && !version.empty() ? concat(name, '-', version, '/', name) : std::string(name));
  chart_folders.insert(path);
  add_values(joined(path, "values.yaml"));
  if (!has_repository || is_folder(path)) return;
  const RemoteChart remote{std::string(field(chart, "repo").text()), std::string(name), std::string(version)};
  remotes.push_back({.name = field(chart, "repo"), .folder = path, .chart = remote});
}

void KustomizeTree::add_kustomization(const Fragment& kustomization, const std::string& folder) {
  kustomizations.push_back(kustomization);
  for (const std::string_view key : {"transformers", "generators", "validators"}) {
    for (const Fragment& entry : last_first(field(kustomization, key))) add_configurations(entry, folder);
  }
  for (const std::string_view key : {"patchesJson6902", "patches", "patchesStrategicMerge"}) {
    for (const Fragment& entry : last_first(field(kustomization, key))) add_patch(entry, folder);
  }
  for (const std::string_view key : {"configurations", "crds"}) {
    for (const Fragment& name : field(kustomization, key).items()) add_named(name, folder);
  }
  add_named(field(field(kustomization, "openapi"), "path"), folder);
  add_data_files(kustomization, folder);
  for (const std::string_view key : {"configMapGenerator", "secretGenerator"}) {
    for (const Fragment& generator : field(kustomization, key).items()) add_data_files(generator, folder);
  }
  const std::string_view home = field(field(kustomization, "helmGlobals"), "chartHome").text();
  for (const Fragment& chart : field(kustomization, "helmCharts").items())
    add_chart(chart, joined(folder, home.empty() ? "charts" : home), folder);
  if (const Fragment older = field(kustomization, "helmChartInflationGenerator"); !older.value.items().empty())
    refusal = older;
  for (const std::string_view key : {"components", "resources", "bases"}) {
    for (const Fragment& name : last_first(field(kustomization, key))) add_resource(add_named(name, folder, true));
  }
}

}  // namespace kubelith::render
