// Builds recipes with the user's own kustomize and helm.
#pragma once

#include <atomic>
#include <string>
#include <vector>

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
  Workshop(Sources& sources, const run::Launcher& launch, Downloads& downloads, Release release)
      : sources_(sources), launch_(launch), downloads_(downloads), release_(release) {}
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  // `tree` is of the deploy's recipe. Failures, and reasons to skip, go into the deploy.
  Build kustomize(Deploy& deploy, std::shared_ptr<const KustomizeTree> tree);
  // `api_versions` are those that the chart is told the cluster serves, beside the built-in ones.
  Build helm(Deploy& deploy, const std::vector<std::string>& api_versions);

  // Adds the objects of `output` to the deploy, each traced to its sources. It is the build's, perhaps with variables
  // set.
  void take_objects(Deploy& deploy, const Build& build, const Text& output);

 private:
  std::string new_work_folder();
  // The chart, with its dependencies. Empty if there is none to be had, and the deploy then says why.
  std::string complete_chart(Deploy& deploy, const std::string& folder, const std::string& copy, size_t depth);
  std::string fetch_chart(Deploy& deploy, const RemoteChart& chart);

  Sources& sources_;
  const run::Launcher& launch_;
  Downloads& downloads_;
  Release release_;
  std::once_flag has_folder_;
  std::string folder_;
  std::atomic<size_t> work_folder_count_ = 0;
  std::atomic<bool> lacks_kustomize_ = false;
};

// The folders of the charts that one depends on by a file:// path.
std::vector<std::string> local_dependencies(Sources& sources, const std::string& chart_folder);

// The line of a renderer's complaint that says what is wrong, without the temporary folder or anything of a Secret.
std::string gist_of(std::string_view errors, const std::string& work_folder, const std::string& folder);

void write_file(const std::string& path, std::string_view text);

}  // namespace kubelith::render
