// How one deploy is built, and what comes of it.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/run/render/substitution.h"
#include "core/run/render/tracing.h"

namespace kubelith::render {

struct RemoteChart {
  std::string repository;  // a URL; with oci:// it may be the chart's own
  std::string name;
  std::string version;  // or a range; empty for the newest
};

struct Recipe {
  enum class Tool : uint8_t { None, Kustomize, Helm };  // with none, `resources` are taken as they are

  Tool tool = Tool::None;
  std::string name;  // for messages: "apps/staging", "HelmRelease shop/web"
  Place place;       // of the kustomization or chart, or of the object that deploys it
  std::string folder;
  std::string default_namespace;
  std::string skip_reason;     // if it cannot be built here, through no fault of the user's
  bool is_standalone = false;  // found in the repository, and deployed by nothing in it
  bool has_unknown_inputs = false;
  bool may_hold_variables = true;  // so that `${NAME}` is taken for a value that is not known

  std::vector<std::string> resources;
  // The fields of a kustomization to put on top of them, and the object in which the user wrote those.
  std::vector<std::pair<std::string_view, Value>> overlay;
  std::optional<Fragment> overlay_source;
  // Only if the repository is given can a kustomization read files outside its own folder: those inside that.
  std::string repository;
  std::optional<Fragment> post_build;

  std::optional<RemoteChart> remote_chart;
  std::string release_name;
  std::vector<Fragment> values;       // in the order that they are applied
  std::vector<std::string> settings;  // helm's --set flags, each one argument
  std::vector<Fragment> setting_sources;
  bool skips_crds = false;
};

// Why there is no build.
struct Failure {
  Rule rule;
  Place place;
  std::string message;
};

struct Deploy {
  Recipe recipe;
  std::string cluster;  // the folder of the first Flux or Argo CD object on the way to it
  std::string key;      // the same for the same deploy in another checkout
  std::vector<Manifest> manifests;
  std::optional<Failure> failure;
  bool needs_download = false;  // the reason that it is skipped
};

}  // namespace kubelith::render
