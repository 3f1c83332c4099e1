// The objects that tell Flux and Argo CD what to deploy.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/run/render/locations.h"

namespace kubelith::render {

class Workshop;

// Whether the text may hold such an object, or one that they refer to.
inline bool mentions_deployers(std::string_view text) {
  return text.find(".fluxcd.io/") != std::string_view::npos ||
         text.find("fluxcd.controlplane.io/") != std::string_view::npos ||
         text.find("argoproj.io/") != std::string_view::npos;
}

inline bool is_flux_kustomization(const Manifest& manifest) {
  return manifest.is("kustomize.toolkit.fluxcd.io", "Kustomization");
}
inline bool is_helm_release(const Manifest& manifest) { return manifest.is("helm.toolkit.fluxcd.io", "HelmRelease"); }
inline bool is_application(const Manifest& manifest) { return manifest.is("argoproj.io", "Application"); }
inline bool is_application_set(const Manifest& manifest) { return manifest.is("argoproj.io", "ApplicationSet"); }
inline bool is_resource_set(const Manifest& manifest) { return manifest.is("fluxcd.controlplane.io", "ResourceSet"); }
inline bool is_deployer(const Manifest& manifest) {
  return is_flux_kustomization(manifest) || is_helm_release(manifest) || is_application(manifest) ||
         is_application_set(manifest) || is_resource_set(manifest);
}

struct Deployer {
  Manifest manifest;
  std::string cluster;
  std::string default_namespace;
  std::vector<std::string> route;  // of the deploy that gave it

  std::string_view namespace_name() const {
    return manifest.namespace_name().empty() ? default_namespace : manifest.namespace_name();
  }
};

// What deployers refer to: other objects, and folders of the repository.
class Surroundings {
 public:
  Surroundings(Sources& sources, Locations locations) : sources_(sources), locations_(std::move(locations)) {}

  Sources& sources() const { return sources_; }

  // With no cluster, it is an object of a file, which may lack the namespace that it will have.
  void add(const Manifest& manifest, const std::string& cluster);
  // A repository often has one of a name for each cluster. The asker's own is preferred, and then the nearest file's.
  const Manifest* find(std::string_view kind, std::string_view space, std::string_view name,
                       const Deployer& asker) const;
  std::vector<const Manifest*> all(std::string_view kind, const Deployer& asker) const;

  Location find_path(const GitSource& source, std::string_view path, const Deployer& asker) const {
    return locations_.find(source, path, asker.manifest.file);
  }

 private:
  struct Known {
    Manifest manifest;
    std::string cluster;
  };

  Sources& sources_;
  Locations locations_;
  std::map<std::string, std::vector<Known>, std::less<>> known_;  // by "KIND/NAME"
};

// What each kind of deployer starts with: its name, place and the like.
Recipe recipe_named_after(const Deployer& deployer);
// An entry of a ConfigMap or a Secret. It is absent if there is none, and null if it is encrypted.
Fragment entry_of(const Manifest& holder, std::string_view key, Sources& sources);

// Each adds values for helm, or the failure to read them.
void add_values_file(Recipe& recipe, Sources& sources, const std::string& path);
void add_values_text(Recipe& recipe, Sources& sources, const Fragment& text);
// `--set NAME=TEXT` or its like. `value` is what the text stands for, and where it is written.
void add_setting(Recipe& recipe, Arena& arena, std::string_view flag, std::string_view name, std::string_view text,
                 const Fragment& value);

// Each adds a field of a kustomization, unless it would be empty.
void add_overlay(Recipe& recipe, std::string_view key, Value value);
void add_labels(Recipe& recipe, Arena& arena, Value labels, bool includes_templates);
// `options` has `components`, and may have `ignoreMissingComponents`.
void add_components(Recipe& recipe, Arena& arena, Value options);

// flux.cpp
Recipe flux_kustomization_recipe(const Deployer& deployer, const Surroundings& surroundings);
Recipe helm_release_recipe(const Deployer& deployer, const Surroundings& surroundings);
Variables flux_variables(const Deployer& deployer, const Fragment& post_build, const Surroundings& surroundings);

// argo.cpp: one for each of its sources.
std::vector<Recipe> application_recipes(const Deployer& deployer, const Surroundings& surroundings);
// application_sets.cpp: those of each Application that it makes, and one for each generator that cannot be followed.
std::vector<Recipe> application_set_recipes(const Deployer& deployer, const Surroundings& surroundings,
                                            Workshop& workshop);

}  // namespace kubelith::render
