// A copy of what a kustomization is made of, for the builds that need it changed: the repository never is.
#pragma once

#include <map>
#include <string>

#include "core/run/render/downloads.h"
#include "core/run/render/recipe.h"

namespace kubelith::render {

// Where a file is in the copy at `root`.
std::string copy_of(const std::string& path, const std::string& root);

class KustomizeCopy {
 public:
  // `root` is a folder that does not exist yet.
  KustomizeCopy(Sources& sources, Downloads& downloads, std::string root)
      : sources_(sources), downloads_(downloads), root_(std::move(root)) {}

  // Gets the tree's remote bases, files and charts through the cache, and adds to it what they are made of. Returns
  // false if the recipe now says why it cannot be built.
  bool fetch_remotes(KustomizeTree& tree, Recipe& recipe);
  // Writes the files, with those downloads in place of their URLs. If `edits`, the recipe's overlay goes into its own
  // kustomization, as Flux and Argo CD put it.
  void write(const KustomizeTree& tree, const Recipe& recipe, bool edits) const;

  std::string copy_of(const std::string& path) const { return render::copy_of(path, root_); }

 private:
  Downloaded fetch(const Remote& remote, KustomizeTree& tree);
  bool holds_manifests(const Downloaded& file) const;
  void copy_chart(const std::string& from, const std::string& to) const;
  std::string with_local_names(const std::string& file, std::string text) const;

  Sources& sources_;
  Downloads& downloads_;
  std::string root_;
  std::map<std::string, std::map<std::string, std::string>> local_names_;  // by the file, then by the address in it
  std::map<std::string, std::string> files_;                               // downloads, by where they go
  std::map<std::string, std::string> charts_;                              // likewise
};

// That of the recipe's folder. Absent if it has none, and its files are built instead.
Value own_kustomization(const Recipe& recipe, Sources& sources);
// Whether a kustomization on top of that could give other objects than the recipe's overlay put into it.
bool needs_editing(const Recipe& recipe, Value own);

}  // namespace kubelith::render
