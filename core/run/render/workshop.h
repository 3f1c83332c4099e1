// Builds recipes with the user's own kustomize and helm.
#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/run/render/charts.h"
#include "core/run/render/downloads.h"
#include "core/run/render/recipe.h"

namespace kubelith::render {

// What a renderer printed. Its objects are taken from it once Flux's variables are known.
struct Build {
  const Text* output = nullptr;  // null if the deploy failed or is skipped
  std::shared_ptr<const KustomizeTree> tree;
  std::string work_folder;  // that kustomize's origins are relative to
  std::shared_ptr<const HelmTrace> helm;
};

// Threads share it. It writes only in a temporary folder of its own, and in the cache of downloads.
class Workshop {
 public:
  // Tests of a chart are no part of a release, and often have random names, so a run that compares `skips_tests`.
  Workshop(Sources& sources, const run::Launcher& launch, Downloads& downloads, Release release, bool skips_tests);
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  // `planned` is of the recipe. Failures, and reasons to skip, go into the recipe.
  Build kustomize(Recipe& recipe, const KustomizeTree& planned);
  // `api_versions` are those that the chart is told the cluster serves, beside the built-in ones.
  Build helm(Recipe& recipe, const std::set<std::string>& api_versions);

  struct Evaluation {
    Value value;  // absent if there is a problem
    std::string problem;
  };
  // The one document that helm makes of a chart of our own, given as the text of each path.
  Evaluation evaluate_chart(const std::map<std::string, std::string>& files);
  Downloads& downloads() const { return downloads_; }

  // Adds the objects of `output` to the deploy, each traced to its sources. It is the build's, perhaps with variables
  // set.
  void take_objects(Deploy& deploy, const Build& build, const Text& output);

 private:
  std::string new_work_folder();
  // The chart, with its dependencies. Empty if there is none to be had, and the recipe then says why.
  std::string complete_chart(Recipe& recipe, const std::string& folder, const std::string& copy, size_t depth);
  std::string fetch_chart(Recipe& recipe, const RemoteChart& chart, const Place& place);
  run::Launch helm_launch(const Recipe& recipe, const std::set<std::string>& api_versions,
                          const std::string& work_folder) const;
  bool needs_copy(const KustomizeTree& tree, const std::string& work_folder) const;
  run::Launched build_wrapper(const Recipe& recipe, const KustomizeTree& tree, const std::string& work_folder);
  // Of kustomize, or else of kubectl.
  run::Launched launch_kustomize(run::Launch launch);

  Sources& sources_;
  const run::Launcher& launch_;
  Downloads& downloads_;
  std::string kube_version_;
  std::string built_in_versions_;  // with commas
  bool skips_tests_;
  std::once_flag has_folder_;
  std::string folder_;
  std::atomic<size_t> work_folder_count_ = 0;
  std::atomic<bool> lacks_kustomize_ = false;
};

// What each run of a renderer is given, on top of the user's environment.
std::vector<std::string> renderer_environment(const std::string& work_folder);

}  // namespace kubelith::render
