// The charts and kustomizations among the files that a run is given.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/run/files.h"
#include "core/run/render/recipe.h"

namespace kubelith::render {

// Those of `folders` that are the path, or above it.
std::vector<std::string> folders_above(const std::string& path, const std::set<std::string>& folders);
inline bool is_under_any(const std::string& path, const std::set<std::string>& folders) {
  return !folders_above(path, folders).empty();
}

struct Survey {
  Survey(Sources& sources, std::span<const run::Input> files, size_t threads);

  struct Root {
    Recipe recipe;
    bool has_deployers;
  };

  // Those that no other is built on. Components and libraries are never roots.
  std::vector<Root> roots;
  std::set<std::string> chart_folders;
  std::set<std::string> kustomized_files;    // that any kustomization names
  std::set<std::string> kustomized_folders;  // that hold such files
  std::vector<std::string> deployer_files;   // that may hold objects of Flux or Argo CD, templates left out
};

}  // namespace kubelith::render
