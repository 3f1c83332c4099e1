#include "core/run/render/locations.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/system/files.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

// The last names of a repository's URL. A fork or a mirror shares one of them, and another protocol shares two.
std::string last_names(std::string_view url, size_t count) {
  while (url.ends_with('/')) url.remove_suffix(1);
  if (url.ends_with(".git")) url.remove_suffix(4);
  std::string text = ascii_lower(url);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == ':' || c == '@'; }, '/');
  const std::vector<std::string_view> names = split(text, '/');
  return join(std::span(names).last(std::min(count, names.size())), "/");
}

bool is_among(std::string_view url, const std::set<std::string>& urls, size_t name_count) {
  const auto is_same = [&](const std::string& own) {
    return last_names(own, name_count) == last_names(url, name_count);
  };
  return !url.empty() && std::any_of(urls.begin(), urls.end(), is_same);
}

bool exists_inside(const std::string& path, const std::string& top) {
  return (is_folder(path) || is_file(path)) && stays_inside(path, top);
}

}  // namespace

std::string Locations::top_above(const std::string& start) const {
  for (std::string folder = start;; folder = folder_of(folder)) {
    if (system::status_of(joined(folder, ".git"))) return folder;
    if (system::is_root(system::real_path(folder))) break;
  }
  const auto holds_start = [&](const std::string& folder) { return is_inside(start, folder); };
  const auto named = std::find_if(folders_.begin(), folders_.end(), holds_start);
  return named != folders_.end() ? *named : start;
}

// In a worktree .git is a file, which names a folder two below the repository's own.
std::string Locations::git_file(const std::string& top, std::string_view name) const {
  constexpr std::string_view kPointer = "gitdir: ";
  const std::string_view pointer = sources_.file(joined(top, ".git")).line(1);
  const std::string folder = joined(top, pointer.starts_with(kPointer) ? pointer.substr(kPointer.size()) : ".git");
  return is_file(joined(folder, name)) ? joined(folder, name) : joined(folder_of(folder_of(folder)), name);
}

std::set<std::string> Locations::urls_of(const std::string& top) const {
  std::set<std::string> urls = downloads_.holds(top) ? std::set<std::string>() : given_urls_;
  const Text& configuration = sources_.file(git_file(top, "config"));
  for (size_t line = 1; line <= configuration.line_count(); ++line) {
    const std::string_view text = trim_space(configuration.line(line));
    if (text.starts_with("url")) urls.emplace(trim_space(text.substr(text.find('=') + 1)));
  }
  return urls;
}

std::set<std::string> Locations::own_urls() const {
  std::set<std::string> urls;
  for (const std::string& folder : folders_) urls.merge(urls_of(top_above(folder)));
  return urls;
}

// A pull request is checked out on a branch of its own, and stands for the main one.
bool Locations::is_usual_revision(const std::string& top, std::string_view revision) const {
  constexpr std::string_view kBranches = "refs/heads/";
  if (revision.starts_with(kBranches)) revision.remove_prefix(kBranches.size());
  return revision.empty() || revision == "HEAD" || revision == "main" || revision == "master" ||
         sources_.file(git_file(top, "HEAD")).line(1) == concat("ref: ", kBranches, revision);
}

Location Locations::download(const GitSource& source, std::string_view path) const {
  if (!is_git_address(source.url) || concat(source.url, source.revision, path).find("${") != std::string::npos)
    return {};
  const Downloaded checkout = downloads_.checkout(source.url, source.revision);
  if (!checkout.problem.empty()) return {.outcome = Location::Outcome::DownloadFailed, .problem = checkout.problem};
  if (checkout.path.empty()) return {Location::Outcome::NeedsDownload};
  if (std::string found = joined(checkout.path, path); exists_inside(found, checkout.path))
    return {Location::Outcome::Found, checkout.path, std::move(found)};
  const bool is_whole = source.is_whole && !is_file(joined(checkout.path, ".gitmodules"));
  return {.outcome = is_whole ? Location::Outcome::Missing : Location::Outcome::Elsewhere,
          .top = checkout.path,
          .problem = concat("there is no ", quote(path), " in that repository")};
}

Location Locations::find(const GitSource& source, std::string_view path, const std::string& asker) const {
  while (take_char(path, '/')) {
  }
  const std::string top = top_above(folder_of(asker));
  const std::set<std::string> urls = urls_of(top);
  const bool is_usual = is_usual_revision(top, source.revision);
  // A checkout may hold copies of several repositories, or be a part of one.
  std::vector<std::string> tops = {top};
  for (const std::string& folder : folders_) {
    if (is_inside(asker, folder) && is_inside(folder, top)) tops.insert(tops.begin(), folder);
  }
  // Every repository has a top, so only its name can tell that this one is meant.
  if (joined(".", path) == ".") {
    const bool has_its_name = is_among(source.url, urls, 1) || is_among(source.url, {system::real_path(top)}, 1);
    if (!source.is_likely_own && !(has_its_name && is_usual)) return download(source, path);
    // An export of the previous commit may lie inside the checkout.
    const std::string& own = given_urls_.empty() ? top : tops.front();
    return {Location::Outcome::Found, own, own};
  }
  for (const std::string& candidate : tops) {
    if (std::string found = joined(candidate, path); exists_inside(found, top))
      return {Location::Outcome::Found, given_urls_.empty() ? top : candidate, std::move(found)};
  }
  if (!is_among(source.url, urls, 2) || !is_usual) return download(source, path);
  const bool is_certain =
      source.is_whole && path.find("${") == std::string_view::npos && !is_file(joined(top, ".gitmodules"));
  return {.outcome = is_certain ? Location::Outcome::Missing : Location::Outcome::Elsewhere,
          .top = top,
          .problem = concat("there is no ", quote(path), " in this repository")};
}

bool accept_location(Recipe& recipe, const Location& location, const Place& place) {
  switch (location.outcome) {
    case Location::Outcome::Found: return true;
    case Location::Outcome::Elsewhere: recipe.skip_reason = "its source is not in this checkout"; break;
    case Location::Outcome::NeedsDownload: recipe.needs_download = true; break;
    case Location::Outcome::DownloadFailed: recipe.failure = {"download-failed"_rule, place, location.problem}; break;
    case Location::Outcome::Missing:
      recipe.failure = {"render-failed"_rule, place, concat(recipe.name, " cannot be built: ", location.problem)};
      break;
  }
  return false;
}

}  // namespace kubelith::render
