// Advice on what an object refers to, among the other objects of its deploy and of the cluster.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/run/cluster.h"

namespace kubelith::run {

// Threads share one, once it is made.
class References {
 public:
  // The validator is borrowed, and `cluster` may be null.
  References(const Validator& validator, std::span<const Input> inputs, const Reading& reading,
             const KnownCluster* cluster, std::string_view default_namespace);

  // Adds warnings to the result.
  void advise(const Input& file, const Document& document, const Object& object, Result& result) const;

 private:
  class Advisor;

  // What a workload's pods will be like, or one pod.
  struct Pods {
    std::set<std::string> labels;  // "key=value"
    std::set<std::string, std::less<>> port_names;
  };
  struct Known {
    bool has_unknown_contents = false;  // as when a controller is yet to make it
    std::set<std::string, std::less<>>
        contents;  // the keys of a ConfigMap or Secret; a Service's ports, by name and number
    // Of the first input that has this identity.
    const void* input = nullptr;
    std::string file;
    uint32_t line = 0;
  };

  std::string namespace_of(const Object& object) const;
  void add(const Object& object);
  void add_pods(const std::string& space, Value pod_template);
  void add_products(const std::string& space, const Object& object);
  const Known* find(std::string_view kind, std::string_view space, std::string_view name) const;

  const Validator& validator_;
  std::string default_namespace_;
  std::unordered_map<std::string, Known> known_;        // by "KIND/NAMESPACE/NAME"
  std::unordered_map<std::string, Known> by_identity_;  // which tells apart the kinds of one name in several groups
  std::vector<Pods> pods_;
  std::unordered_map<std::string, std::vector<size_t>> pods_by_label_;  // by "NAMESPACE/key=value"
};

}  // namespace kubelith::run
