#include "core/run/render/downloads.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <utility>

#include "core/base/semver.h"
#include "core/base/text.h"
#include "core/merge/passwords.h"
#include "core/run/render/complaints.h"
#include "core/system/files.h"
#include "core/system/paths.h"

namespace kubelith::render {
namespace {

// Spelt out and not hashed, so that no two addresses can share an entry. A long one takes several folders.
std::filesystem::path entry_for(std::string_view what) {
  constexpr size_t kLongestName = 200;
  std::filesystem::path path = "downloads";
  std::string name;
  for (const char c : what) {
    const bool is_plain = is_ascii_letter(c) || is_ascii_digit(c) || c == '-';
    name += is_plain ? concat(c) : concat('_', int{static_cast<unsigned char>(c)}, '_');
    if (name.size() > kLongestName) path /= std::exchange(name, {});
  }
  return path / (name + ".download");
}

bool is_older_than_a_day(const std::filesystem::path& file) {
  return std::filesystem::file_time_type::clock::now() - std::filesystem::last_write_time(file) >
         std::chrono::hours(24);
}

bool is_exact_version(std::string_view version) {
  return Semver::parse(version.substr(version.starts_with('v') ? 1 : 0)).has_value();
}

bool is_commit(std::string_view revision) {
  return revision.size() >= 40 &&
         std::all_of(revision.begin(), revision.end(), [](char c) { return hex_digit_value(c) >= 0; });
}

// The one file or folder that a download has left. `helm pull --untar` leaves an empty folder beside it.
std::optional<std::filesystem::path> downloaded_in(const std::string& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(system::to_path(folder))) {
    if (!entry.is_directory() || !std::filesystem::is_empty(entry.path())) return entry.path();
  }
  return std::nullopt;
}

}  // namespace

bool is_git_address(std::string_view text) {
  const std::string_view start = text.substr(0, text.find(':'));
  const bool is_short_ssh = start.size() < text.size() && start.find('@') != std::string_view::npos &&
                            start.find('/') == std::string_view::npos && !start.starts_with('-');
  return is_web_address(text) || text.starts_with("ssh://") || is_short_ssh;
}

std::string Downloads::cache_folder() {
  if (const std::string cache = system::path_in_variable("XDG_CACHE_HOME"); system::is_absolute(cache))
    return joined(cache, "kubelith");
  const std::string home = system::home_folder();
  return home.empty() ? "" : joined(system::absolute_path(home), ".cache/kubelith");
}

Downloaded Downloads::download(const std::string& what, bool may_change, const Plan& plan) const {
  namespace fs = std::filesystem;
  if (folder_.empty()) return {"", are_allowed_ ? "there is no folder for the cache; set XDG_CACHE_HOME" : ""};
  const fs::path entry = system::to_path(folder_) / entry_for(what);
  const std::string path = system::to_text(entry);
  const bool is_cached = is_file(path) || is_folder(path);
  if (!are_allowed_ || (is_cached && !(may_change && is_older_than_a_day(entry)))) return {is_cached ? path : ""};

  // It is moved into place whole, since other runs share the cache.
  fs::create_directories(entry.parent_path());
  const std::string folder = system::make_private_folder(system::to_text(entry.parent_path() / "partial-"));
  std::string why = "nothing came";
  bool has_failed = false;
  for (const run::Launch& launch : plan(folder)) {
    const run::Launched done = launch_(launch);
    has_failed = done.status != 0;
    if (!has_failed) continue;
    why = done.status == run::Launched::kNotFound ? concat(launch.arguments[0], " is not on the PATH")
                                                  : capped(gist_of(done.errors, folder, ""));
    break;
  }
  if (const std::optional<fs::path> fetched = has_failed ? std::nullopt : downloaded_in(folder)) {
    // Either fails only if another run has just done the same.
    std::error_code ignored;
    fs::last_write_time(*fetched, fs::file_time_type::clock::now(), ignored);
    if (is_folder(path)) fs::rename(entry, system::to_path(folder) / "outdated", ignored);
    fs::rename(*fetched, entry, ignored);
  }
  fs::remove_all(system::to_path(folder));
  if (is_file(path) || is_folder(path)) return {path};
  return {"", concat("cannot download ", quote(merge::with_passwords_hidden(what)), ": ",
                     merge::with_passwords_hidden(why))};
}

Downloaded Downloads::fetch(const std::string& what, bool may_change, const Plan& plan) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[what];
  lock.unlock();
  std::call_once(entry.is_fetched, [&] { entry.result = download(what, may_change, plan); });
  return entry.result;
}

Downloaded Downloads::pull(const RemoteChart& chart, bool unpacks) {
  const std::string& repository = chart.repository;
  const bool is_registry = repository.starts_with("oci://");
  if (!is_registry && !is_web_address(repository))
    return {"", are_allowed_ ? concat(quote(repository), " is not the URL of a repository of charts") : ""};
  const bool is_digest = is_registry && chart.version.starts_with("sha256:");
  const std::string version = is_digest ? "" : chart.version;
  std::string address = repository;
  if (!chart.name.empty()) address += concat(address.ends_with('/') ? "" : "/", chart.name);
  if (is_digest) address += concat('@', chart.version);
  const bool is_fixed = is_exact_version(version) || address.find("@sha256:") != std::string::npos;
  const std::string what = concat(address, version.empty() ? "" : " ", version, unpacks ? " (unpacked)" : "");
  return fetch(what, !is_fixed, [&](const std::string& folder) {
    run::Launch launch{{"helm", "pull", concat("--destination=", folder)},
                       {concat("HELM_PLUGINS=", folder, "/no-plugins")}};
    if (!version.empty()) launch.arguments.push_back(concat("--version=", version));
    if (!is_registry) launch.arguments.push_back(concat("--repo=", repository));
    if (is_registry && chart.is_plain_http) launch.arguments.emplace_back("--plain-http");
    if (unpacks) launch.arguments.emplace_back("--untar");
    launch.arguments.insert(launch.arguments.end(), {"--", is_registry ? address : chart.name});
    return std::vector{launch};
  });
}

Downloaded Downloads::file(const std::string& url) {
  if (!is_web_address(url)) return {"", are_allowed_ ? concat(quote(url), " is not the URL of a file") : ""};
  return fetch(url, true, [&](const std::string& folder) {
    return std::vector{run::Launch{{"curl", "--disable", "--globoff", "--fail", "--silent", "--show-error",
                                    "--location", "--proto", "=http,https", "--max-time", "60", "--max-filesize", "64M",
                                    "--output", folder + "/file", "--url", url}}};
  });
}

Downloaded Downloads::checkout(const std::string& url, const std::string& revision) {
  if (!is_git_address(url)) return {"", are_allowed_ ? concat(quote(url), " is not the URL of a Git repository") : ""};
  const std::string wanted = revision.empty() ? "HEAD" : revision;
  return fetch(concat(url, " at ", wanted), !is_commit(wanted), [&](const std::string& folder) {
    // A hook of the user's repository runs with variables that would send git there, so each place is named.
    const std::string tree = folder + "/checkout";
    const std::vector<std::string> environment = {"GIT_ALLOW_PROTOCOL=http:https:ssh", "GIT_TERMINAL_PROMPT=0",
                                                  concat("GIT_DIR=", tree, "/.git"), concat("GIT_WORK_TREE=", tree),
                                                  concat("GIT_INDEX_FILE=", tree, "/.git/index")};
    std::filesystem::create_directory(system::to_path(tree));
    // Links become files, so that none leads out of the cache.
    return std::vector<run::Launch>{
        {{"git", "init", "--quiet", "--template="}, environment},
        {{"git", "fetch", "--quiet", "--depth=1", "--no-tags", "--", url, wanted}, environment},
        {{"git", "-c", "core.symlinks=false", "-c", concat("core.hooksPath=", folder, "/no-hooks"), "checkout",
          "--quiet", "FETCH_HEAD"},
         environment}};
  });
}

}  // namespace kubelith::render
