// Charts, schemas and repositories from elsewhere, kept in the user's cache.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/run/render/launcher.h"

namespace kubelith::render {

struct RemoteChart {
  std::string repository;  // a URL; with oci:// it may be the chart's own
  std::string name;
  std::string version;         // or a range, or a digest; empty for the newest
  bool is_plain_http = false;  // of a registry
};

// With neither set, it is not in the cache and may not be downloaded.
struct Downloaded {
  std::string path;
  std::string problem;
};

// Threads share it. What is in the cache is used whether or not downloads are allowed.
class Downloads {
 public:
  // `launch` is borrowed.
  Downloads(const run::Launcher& launch, bool are_allowed) : launch_(launch), are_allowed_(are_allowed && launch) {}

  bool are_allowed() const { return are_allowed_; }
  // The archive, by `helm pull`.
  Downloaded chart(const RemoteChart& chart) { return pull(chart, false); }
  Downloaded unpacked_chart(const RemoteChart& chart) { return pull(chart, true); }
  // By `curl`.
  Downloaded file(const std::string& url);
  // The files of a branch, tag or commit, by `git`. With no revision, those of the default branch.
  Downloaded checkout(const std::string& url, const std::string& revision);
  // Whether the path is in the cache.
  bool holds(const std::string& path) const { return !folder_.empty() && path.starts_with(folder_ + '/'); }

 private:
  using Plan = std::function<std::vector<run::Launch>(const std::string& folder)>;

  static std::string cache_folder();
  Downloaded pull(const RemoteChart& chart, bool unpacks);
  // `plan` gives the commands that put one file or folder into a folder. What may change is fetched again after a day.
  Downloaded fetch(const std::string& what, bool may_change, const Plan& plan);
  Downloaded download(const std::string& what, bool may_change, const Plan& plan) const;

  struct Entry {
    std::once_flag is_fetched;
    Downloaded result;
  };

  const run::Launcher& launch_;
  bool are_allowed_;
  std::string folder_ = cache_folder();
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

inline bool is_web_address(std::string_view text) {
  return text.starts_with("https://") || text.starts_with("http://");
}

// Over HTTP or SSH. git takes other forms too, which read this machine's files or run programs.
bool is_git_address(std::string_view text);

}  // namespace kubelith::render
