// Where a path of a Git repository is on this machine: in the checkout that is judged, or in the cache.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/run/render/downloads.h"
#include "core/run/render/recipe.h"

namespace kubelith::render {

// A repository, as a deployer names it.
struct GitSource {
  std::string url;             // empty if it is not known, or is no Git repository's
  std::string revision;        // a branch, tag or commit; empty for the default one
  bool is_likely_own = false;  // by its name in the cluster
  bool is_whole = true;        // false if other repositories add to it
};

struct Location {
  enum class Outcome : uint8_t { Found, Elsewhere, NeedsDownload, DownloadFailed, Missing };

  Outcome outcome = Outcome::Elsewhere;
  std::string top;   // of the repository, if that is at hand
  std::string path;  // if it is found
  std::string problem;
};

class Locations {
 public:
  // `folders` are those that the user named. They count as checkouts of `urls` too, as an export with no .git is.
  Locations(Sources& sources, Downloads& downloads, std::vector<std::string> folders, std::set<std::string> urls)
      : sources_(sources), downloads_(downloads), folders_(std::move(folders)), given_urls_(std::move(urls)) {}

  // Of a file or a folder, for a deployer in the file `asker`.
  Location find(const GitSource& source, std::string_view path, const std::string& asker) const;
  // The remotes of the checkouts that the user named.
  std::set<std::string> own_urls() const;

 private:
  // The folder with .git, or else the one that the user named.
  std::string top_above(const std::string& start) const;
  std::set<std::string> urls_of(const std::string& top) const;
  std::string git_file(const std::string& top, std::string_view name) const;
  bool is_usual_revision(const std::string& top, std::string_view revision) const;
  Location download(const GitSource& source, std::string_view path) const;

  Sources& sources_;
  Downloads& downloads_;
  std::vector<std::string> folders_;
  std::set<std::string> given_urls_;
};

// Whether it was found. Otherwise the recipe now says why not; `place` is where the path is written.
bool accept_location(Recipe& recipe, const Location& location, const Place& place);

}  // namespace kubelith::render
