// What a kustomization is made of, as far as it takes to tell roots from bases and to trace values. Only kustomize
// builds.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/run/render/downloads.h"
#include "core/run/render/sources.h"

namespace kubelith::render {

bool is_kustomization_name(std::string_view file_name);
// The folder's kustomization file, or empty.
std::string kustomization_in(const std::string& folder);

struct Patch {
  Fragment body;  // an object to merge, or a list of JSON Patch operations
  Value target;   // absent if the body names its own
};

// What kustomize would download.
struct Remote {
  Fragment name;
  std::string address;  // within that text
  std::string folder;   // of the kustomization that names it, or where kustomize looks for the chart
  bool may_be_base = false;
  std::optional<RemoteChart> chart;
};

// Some kustomizations, and all that they lead to.
class KustomizeTree {
 public:
  explicit KustomizeTree(Sources& sources) : sources_(&sources) {}

  // A file of resources, or a folder with a kustomization. What is added first is applied last.
  void add_resource(const std::string& path);
  // The same for a kustomization that is in no file, or an object that has the fields of one.
  void add_kustomization(const Fragment& kustomization, const std::string& folder);

  std::set<std::string> folders;         // of kustomizations
  std::set<std::string> files;           // that they name, and their own
  std::vector<Fragment> kustomizations;  // the last to be applied first
  std::vector<Patch> patches;            // likewise
  std::vector<Fragment> chart_values;    // of helmCharts, the one that wins first
  std::vector<Remote> remotes;
  std::vector<Fragment> missing;        // names of what is not there
  std::set<std::string> chart_folders;  // of helmCharts
  bool sets_kube_version = false;       // for one of those
  bool sets_api_versions = false;
  std::optional<Fragment> refusal;  // a value with which kustomize may not be run

 private:
  // The path, or empty if it is remote.
  std::string add_named(const Fragment& name, const std::string& folder, bool may_be_base = false);
  void add_patches(const std::vector<Fragment>& bodies, Value target);
  void add_patch(const Fragment& entry, const std::string& folder);
  void add_configurations(const Fragment& entry, const std::string& folder);
  void add_data_files(const Fragment& holder, const std::string& folder);
  void add_chart(const Fragment& chart, const std::string& home, const std::string& folder);

  Sources* sources_;
  size_t depth_ = 0;
};

}  // namespace kubelith::render
