#include "core/run/render/kustomize_copy.h"

#include <algorithm>
#include <filesystem>

#include "core/base/percent.h"
#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/merge/values.h"
#include "core/run/files.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

constexpr size_t kMostRemotes = 1000;

struct GitBase {
  std::string url;
  std::string path;
  std::string revision;
  bool may_be_file;  // as nothing in its URL says that it is a repository
};

std::string query_value(std::string_view query, std::string_view name) {
  for (const std::string_view pair : split(query, '&')) {
    if (pair.starts_with(concat(name, '='))) return percent_decoded(pair.substr(name.size() + 1));
  }
  return {};
}

// How much of "org/repo/a/b" is the repository: up to "//", to ".git", to the name after "_git", or else two names.
size_t repository_size(std::string_view path) {
  constexpr std::string_view kAzure = "_git/";
  if (const size_t at = path.find(kAzure); at != std::string_view::npos)
    return std::min(path.find('/', at + kAzure.size()), path.size());
  if (const size_t at = path.find("//"); at != std::string_view::npos) return at;
  if (const size_t at = concat(path, '/').find(".git/"); at != std::string::npos) return at + 4;
  return std::min(path.find('/', path.find('/') + 1), path.size());
}

// "https://host/org/repo//path?ref=v1", and the shorter forms that kustomize takes. Nothing for the URL of a file.
std::optional<GitBase> git_base_of(std::string_view address) {
  if (address.starts_with("git::")) address.remove_prefix(5);
  const size_t mark = std::min(address.find('?'), address.size());
  const std::string_view query = address.substr(std::min(mark + 1, address.size()));
  std::string whole(address.substr(0, mark));
  std::string revision = query_value(query, "ref").empty() ? query_value(query, "version") : query_value(query, "ref");
  const std::string extension = run::extension_of(whole);
  const bool is_marked = !revision.empty() || whole.find("//", whole.find("//") + 2) != std::string::npos ||
                         concat(whole, '/').find(".git/") != std::string::npos ||
                         whole.find("://github.com/") != std::string::npos;
  if (is_web_address(whole) && (extension.starts_with(".y") || extension == ".json")) return std::nullopt;
  const bool may_be_file = is_web_address(whole) && !is_marked;
  if (ascii_lower(whole).starts_with("github.com"))
    whole = concat("https://github.com/", whole.substr(std::min<size_t>(11, whole.size())));
  const size_t scheme = whole.find("://");
  const size_t host_end = scheme != std::string::npos ? whole.find('/', scheme + 3) : whole.find_first_of(":/");
  const size_t start = std::min(host_end, whole.size() - 1) + 1;
  const size_t end = start + repository_size(std::string_view(whole).substr(start));
  return GitBase{whole.substr(0, end), joined(".", concat("./", whole.substr(end))), std::move(revision), may_be_file};
}

// Lists grow, but an image or a count of replicas takes the place of one with its name.
Value edited_field(Arena& arena, Value written, Value added) {
  if (!added.is(Value::Kind::List)) return overlaid(arena, written, added);
  std::vector<Value> items(written.items().begin(), written.items().end());
  for (const Value item : added.items()) {
    const Value name = item.get("name");
    std::erase_if(items,
                  [&](Value old) { return equal(old, item) || (!name.is_absent() && equal(old.get("name"), name)); });
    items.push_back(item);
  }
  return Value::list(arena, items);
}

std::string edited_kustomization(Value kustomization, const Recipe& recipe) {
  Arena arena;
  merge::ObjectDraft draft(arena, kustomization);
  for (const auto& [key, value] : recipe.overlay) draft.set(key, edited_field(arena, kustomization.get(key), value));
  std::string json;
  write_json(json, draft.finish());
  return json;
}

void write_with_folders(const std::string& path, std::string_view text) {
  std::filesystem::create_directories(system::to_path(folder_of(path)));
  write_file(path, text);
}

}  // namespace

Value own_kustomization(const Recipe& recipe, Sources& sources) {
  if (recipe.resources != std::vector{recipe.folder}) return {};
  const std::vector<Fragment> own = documents_of(sources, kustomization_in(recipe.folder));
  return own.empty() ? Value() : own.front().value;
}

bool needs_editing(const Recipe& recipe, Value own) {
  const auto has = [&](std::string_view key) { return !own.get(key).is_absent(); };
  bool does_more = false;
  own.for_each_member([&](std::string_view key, Value /*member*/) {
    does_more |= key != "apiVersion" && key != "kind" && key != "resources";
  });
  return std::any_of(recipe.overlay.begin(), recipe.overlay.end(), [&](const auto& field) {
    const std::string_view key = field.first;
    // What these two add is subject to all else that the kustomization does.
    if (key == "components" || key == "patches") return does_more;
    const bool takes_its_place = (key == "namePrefix" || key == "nameSuffix" || key == "images") && has(key);
    // These come after the overlay's steps, or hand its namespace to helm.
    return takes_its_place || has("replacements") || has("transformers") || has("helmCharts");
  });
}

std::string copy_of(const std::string& path, const std::string& root) {
  std::string whole = joined(system::absolute_path(path), ".");
  // A drive's colon cannot be inside a path.
  if (!whole.starts_with('/')) std::erase(whole, ':');
  return joined(root, concat("./", whole));
}

// A repository's URL gives a web page.
bool KustomizeCopy::holds_manifests(const Downloaded& file) const {
  const std::vector<Manifest> manifests = manifests_of(sources_, file.path);
  return !manifests.empty() && !manifests.front().object->kind.empty();
}

Downloaded KustomizeCopy::fetch(const Remote& remote, KustomizeTree& tree) {
  if (remote.chart) {
    Downloaded chart = downloads_.unpacked_chart(*remote.chart);
    charts_[remote.folder] = chart.path;
    return chart;
  }
  std::string& local_name = local_names_[remote.name.place().file][remote.address];
  const std::optional<GitBase> base = remote.may_be_base ? git_base_of(remote.address) : std::nullopt;
  const bool tries_file = !base || base->may_be_file;
  Downloaded file = tries_file ? downloads_.file(remote.address) : Downloaded();
  Downloaded checkout = base && !holds_manifests(file) ? downloads_.checkout(base->url, base->revision) : Downloaded();
  if (!base || (tries_file && checkout.path.empty())) {
    // A generator takes the last name for a key.
    local_name = concat("kubelith-download-", files_.size(), '/',
                        file_name_of(remote.address.substr(0, remote.address.find('?'))));
    if (local_name.ends_with('/') || local_name.ends_with('.')) local_name += "file";
    files_[joined(remote.folder, local_name)] = file.path;
    return file;
  }
  if (checkout.path.empty()) return checkout;
  const std::string folder = joined(checkout.path, base->path);
  if (!is_inside(folder, checkout.path) || kustomization_in(folder).empty())
    return {"", concat("that repository has no kustomization in ", quote(base->path))};
  local_name = way_to(copy_of(folder), copy_of(remote.folder));
  tree.add_resource(folder);
  return checkout;
}

bool KustomizeCopy::fetch_remotes(KustomizeTree& tree, Recipe& recipe) {
  // A base that is fetched may add more.
  for (size_t i = 0; i < tree.remotes.size(); ++i) {
    const Remote remote = tree.remotes[i];
    const Downloaded found = i < kMostRemotes
                                 ? fetch(remote, tree)
                                 : Downloaded{"", concat("a build may have at most ", kMostRemotes, " downloads")};
    if (!found.problem.empty()) recipe.failure = {"download-failed"_rule, remote.name.place(), found.problem};
    recipe.needs_download = found.path.empty() && found.problem.empty();
    if (found.path.empty()) return false;
  }
  return true;
}

// The longest go first, since one address may hold another.
std::string KustomizeCopy::with_local_names(const std::string& file, std::string text) const {
  const auto found = local_names_.find(file);
  if (found == local_names_.end()) return text;
  std::vector<std::pair<std::string, std::string>> names(found->second.begin(), found->second.end());
  std::sort(names.begin(), names.end(), [](const auto& a, const auto& b) { return a.first.size() > b.first.size(); });
  for (const auto& [address, name] : names) replace_all(text, address, name);
  return text;
}

void KustomizeCopy::copy_chart(const std::string& from, const std::string& to) const {
  for (const std::string& below : paths_below(from, ".")) {
    const std::string file = joined(from, below);
    // helm would download what a schema of values refers to.
    const bool is_left_out = file_name_of(file) == "values.schema.json" && !downloads_.are_allowed();
    if (is_file(file) && !is_left_out) write_with_folders(joined(copy_of(to), below), sources_.file(file).bytes());
  }
}

void KustomizeCopy::write(const KustomizeTree& tree, const Recipe& recipe, bool edits) const {
  for (const std::string& folder : tree.chart_folders) copy_chart(folder, folder);
  for (const auto& [folder, download] : charts_) copy_chart(download, folder);
  for (const auto& [file, download] : files_) write_with_folders(copy_of(file), sources_.file(download).bytes());
  for (const std::string& file : tree.files) {
    // In a copy kustomize could not see that a link leads out of its root.
    const auto holds_file = [&](const std::string& folder) {
      return is_inside(file, folder) && stays_inside(file, folder);
    };
    if (!is_file(file) ||
        (recipe.repository.empty() && std::none_of(tree.folders.begin(), tree.folders.end(), holds_file)))
      continue;
    const Text& text = sources_.file(file);
    const bool is_edited = edits && file == kustomization_in(recipe.folder);
    write_with_folders(copy_of(file),
                       with_local_names(file, is_edited ? edited_kustomization(text.documents().front()->root, recipe)
                                                        : std::string(text.bytes())));
  }
}

}  // namespace kubelith::render
