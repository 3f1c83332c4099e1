// The objects that tell Flux and Argo CD what to deploy.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/run/render/recipe.h"

namespace kubelith::render {

// Whether the text may hold such an object, or one that they refer to.
inline bool mentions_deployers(std::string_view text) {
  return text.find(".fluxcd.io/") != std::string_view::npos || text.find("argoproj.io/") != std::string_view::npos;
}

inline bool is_flux_kustomization(const Manifest& manifest) {
  return manifest.is("kustomize.toolkit.fluxcd.io", "Kustomization");
}
inline bool is_helm_release(const Manifest& manifest) { return manifest.is("helm.toolkit.fluxcd.io", "HelmRelease"); }
inline bool is_application(const Manifest& manifest) { return manifest.is("argoproj.io", "Application"); }
inline bool is_deployer(const Manifest& manifest) {
  return is_flux_kustomization(manifest) || is_helm_release(manifest) || is_application(manifest);
}

struct Deployer {
  Manifest manifest;
  std::string cluster;
  std::string default_namespace;

  std::string_view namespace_name() const {
    return manifest.namespace_name().empty() ? default_namespace : manifest.namespace_name();
  }
};

// What deployers refer to: other objects, and folders of the repository.
class Surroundings {
 public:
  // `folders` are those that the user named.
  Surroundings(Sources& sources, std::vector<std::string> folders) : sources_(sources), folders_(std::move(folders)) {}

  Sources& sources() const { return sources_; }

  // With no cluster, it is an object of a file, which may lack the namespace that it will have.
  void add(const Manifest& manifest, const std::string& cluster);
  // A repository often has one of a name for each cluster. The asker's own is preferred, and then the nearest file's.
  const Manifest* find(std::string_view kind, std::string_view space, std::string_view name,
                       const Deployer& asker) const;
  std::vector<const Manifest*> all(std::string_view kind, const Deployer& asker) const;

  // The top of the checkout that holds the asker: the folder with .git, or else the one that the user named.
  std::string repository(const Deployer& asker) const;
  // Where a path from the top of a Git repository is, if that repository seems to be the asker's own. Else empty.
  std::string local_folder(std::string_view path, std::string_view url, bool is_likely_own,
                           const Deployer& asker) const;

 private:
  struct Known {
    Manifest manifest;
    std::string cluster;
  };

  Sources& sources_;
  std::vector<std::string> folders_;
  std::map<std::string, std::vector<Known>, std::less<>> known_;  // by "KIND/NAME"
};

// What each kind of deployer starts with: its name, place and the like.
Recipe recipe_named_after(const Deployer& deployer);
// Adds the values of a file, or says in the recipe that they are not at hand.
void add_values_file(Recipe& recipe, Sources& sources, const std::string& path, const std::string& repository);
// `--set NAME=VALUE` or its like, with the value taken as it is.
void add_setting(Recipe& recipe, std::string_view flag, std::string_view name, const Fragment& value);

// flux.cpp
Recipe flux_kustomization_recipe(const Deployer& deployer, const Surroundings& surroundings);
Recipe helm_release_recipe(const Deployer& deployer, const Surroundings& surroundings);
Variables flux_variables(const Deployer& deployer, const Fragment& post_build, const Surroundings& surroundings);

// argo.cpp: one for each of its sources.
std::vector<Recipe> application_recipes(const Deployer& deployer, const Surroundings& surroundings);

}  // namespace kubelith::render
