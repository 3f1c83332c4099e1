// How one deploy is built, and what comes of it.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/run/render/substitution.h"
#include "core/run/render/tracing.h"

namespace kubelith::render {

// Why there is no build.
struct Failure {
  Rule rule;
  Place place;
  std::string message;
};

struct Recipe {
  enum class Tool : uint8_t { None, Kustomize, Helm };  // with none, `resources` are taken as they are

  Tool tool = Tool::None;
  std::string name;  // for messages: "apps/staging", "HelmRelease shop/web"
  Place place;       // of the kustomization or chart, or of the object that deploys it
  std::string folder;
  std::string default_namespace;
  std::optional<Fragment> namespace_source;  // where that is written
  std::optional<Failure> failure;
  std::string skip_reason;      // if it cannot be built here, through no fault of the user's
  bool needs_download = false;  // another reason to skip it
  bool is_standalone = false;   // found in the repository, and deployed by nothing in it
  bool has_unknown_inputs = false;
  bool may_hold_variables = true;  // so that `${NAME}` is taken for a value that is not known
  bool recreates = false;          // an object whose change the server refuses

  std::vector<std::string> resources;
  std::vector<std::string> passed_over;  // files of the folder that its deployer is told to leave out
  // The fields of a kustomization to put on top of them, and the object in which the user wrote those.
  std::vector<std::pair<std::string_view, Value>> overlay;
  std::optional<Fragment> overlay_source;
  // Only if the repository is given can a kustomization read files outside its own folder: those inside that.
  std::string repository;
  std::optional<Fragment> post_build;

  std::optional<RemoteChart> remote_chart;
  std::string release_name;
  std::vector<Fragment> values;           // in the order that they are applied
  std::vector<std::string> settings;      // helm's --set flags, each one argument
  std::vector<Fragment> setting_sources;  // each as a file of values with just that one
  std::vector<std::string> helm_flags;    // any others, likewise; or those that kustomize hands on to helm
  std::string variant;                    // the file of values that a standalone chart is built with, if any
  bool replaces_default_values = false;
  bool skips_crds = false;
  bool skips_tests = false;
  bool skips_schema = false;

  bool is_unbuilt() const { return failure || needs_download || !skip_reason.empty(); }
  // The one that wins first.
  std::vector<Fragment> given_values() const {
    std::vector<Fragment> all(setting_sources.rbegin(), setting_sources.rend());
    all.insert(all.end(), values.rbegin(), values.rend());
    return all;
  }
};

struct Deploy {
  Recipe recipe;
  std::string cluster;  // the folder of the first Flux or Argo CD object on the way to it
  // The files of the objects on the way to it, and last the one that declares it.
  std::vector<std::string> route;
  // Both are the same for the same deploy in another checkout, and the second also if its file has moved.
  std::string key;
  std::string identity;
  std::vector<Manifest> manifests;
  bool is_as_written = false;  // its recipe's resources are the user's files, and are judged themselves
};

}  // namespace kubelith::render
