// Binding a pod to a node, and evicting it.
#include "core/api/chance.h"
#include "core/api/deleting.h"
#include "core/api/judging.h"
#include "core/api/writing.h"
#include "core/gen/core_v1.h"
#include "core/gen/gates.h"
#include "core/gen/policy_v1.h"
#include "core/rules/metadata.h"

namespace kubelith::api {
namespace {

void check_can_be_bound(const Stored& pod, const Tree& tree, Value binding) {
  const Topic topic{"", "pods/binding", pod.key.name};
  const std::string_view uid = text_at(binding, "metadata.uid");
  const std::string_view version = text_at(binding, "metadata.resourceVersion");
  if ((!uid.empty() && uid != pod.uid) || (!version.empty() && version != std::to_string(pod.version)))
    throw conflict({"", "pods", pod.key.name}, "Precondition failed: the pod has another UID or version");
  if (pod.is_deleting) throw conflict(topic, "the pod is being deleted");
  if (const std::string_view node = tree["spec.nodeName"].as_string(); !node.empty())
    throw conflict(topic, concat("pod ", pod.key.name, " is already assigned to node ", quote(node)));
  if (!tree["spec.schedulingGates"].items().empty()) throw conflict(topic, "the pod has scheduling gates");
}

// `path` leads to the labels or the annotations.
void pass_on(Value binding, std::string_view path, Tree& pod) {
  std::map<std::string_view, Json> all;
  for (const Value entries : {pod[path], at(binding, path)}) {
    for (const Entry& entry : entries.entries()) all[entry.key.as_string()] = entry.value.as_string();
  }
  pod.set(path, Json::object({all.begin(), all.end()}).or_absent());
}

// Null if no budget counts the pod.
StoredPtr budget_of(const Cluster& cluster, const Stored& pod) {
  StoredPtr found;
  for (const StoredPtr& budget : cluster.storage.all({"policy", "PodDisruptionBudget"}, pod.key.space)) {
    if (!matches(budget->item.as<policy::v1::PodDisruptionBudget>().spec().selector(),
                 pod.item.as<core::v1::Pod>().metadata().labels()))
      continue;
    if (found != nullptr) throw Refusal(500, "", "a pod with more than one PodDisruptionBudget cannot be evicted");
    found = budget;
  }
  return found;
}

bool is_spared_by_budget(const Tree& pod, const Tree& budget) {
  if (has_condition(pod.root(), "Ready")) return false;
  const int64_t desired = budget["status.desiredHealthy"].as_int();
  return budget["spec.unhealthyPodEvictionPolicy"].as_string() == "AlwaysAllow" ||
         (desired > 0 && budget["status.currentHealthy"].as_int() >= desired);
}

void spend_disruption(Call& call, const Stored& pod, bool is_dry_run) {
  const Tree tree = pod.tree();
  const std::string_view phase = tree["status.phase"].as_string();
  if (pod.is_deleting || phase == "Succeeded" || phase == "Failed" || phase == "Pending") return;
  const StoredPtr stored = budget_of(call.cluster(), pod);
  if (stored == nullptr) return;
  Tree budget = stored->tree();
  if (is_spared_by_budget(tree, budget)) return;
  const int64_t allowed = budget["status.disruptionsAllowed"].as_int();
  const bool is_outdated = budget["status.observedGeneration"].as_int() < budget["metadata.generation"].as_int();
  if (is_outdated || allowed <= 0) {
    const std::string why = concat("the disruption budget ", stored->key.name,
                                   is_outdated ? " has a status that is out of date" : " allows no more disruptions");
    Refusal refusal(429, "TooManyRequests", "Cannot evict pod as it would violate the pod's disruption budget.", {},
                    {{"DisruptionBudget", why, ""}});
    constexpr int kSecondsForController = 10;
    if (is_outdated) refusal.retry_after_seconds = kSecondsForController;
    throw Refusal(refusal);
  }
  if (is_dry_run) return;
  std::map<std::string_view, Json> disrupted{{pod.key.name, format_rfc3339(now())}};
  for (const Entry& entry : budget["status.disruptedPods"].entries())
    disrupted.emplace(entry.key.as_string(), entry.value);
  budget.set("status.disruptedPods", Json::object({disrupted.begin(), disrupted.end()}));
  budget.set("status.disruptionsAllowed", allowed - 1);
  if (allowed == 1) set_condition(budget, "DisruptionAllowed", false, "InsufficientPods");
  update_object(call.cluster(), call.agenda, stored, budget, stored->loader);
}

}  // namespace

HttpResponse bind_pod(Call& call) {
  const WriteOptions options(call);
  const auto sent = read_sent_object(call, call.http.body, call.http.content_type());
  const Tree binding(admit_action(call, options, Tree(sent->root)), sent->root.type());
  const std::string name(binding["metadata.name"].as_string());
  if (!call.route.name.empty() && name != call.route.name)
    throw bad_request("the Binding and the path name different pods");
  const std::string_view kind = binding["target.kind"].as_string();
  const std::string_view node = binding["target.name"].as_string();
  if (node.empty() || (!kind.empty() && kind != "Node"))
    throw Refusal(500, "", "the target of a Binding is a Node, with its name");

  const Turn turn(call.cluster());
  const StoredPtr pod = call.cluster().storage.get({"", "Pod", call.route.space, name});
  if (pod == nullptr) throw not_found({"", "pods", name});
  Tree tree = pod->tree();
  check_can_be_bound(*pod, tree, binding.root());
  tree.set("spec.nodeName", node);
  pass_on(binding.root(), "metadata.annotations", tree);
  if (call.cluster().validator->catalog().gates().enabled(Gate::PodTopologyLabelsAdmission))
    pass_on(binding.root(), "metadata.labels", tree);
  set_condition(tree, "PodScheduled", true);
  if (!options.is_dry_run) update_object(call.cluster(), call.agenda, pod, tree, pod->loader);
  return call.answer_status(201, success(201));
}

HttpResponse evict_pod(Call& call) {
  const WriteOptions sending(call);
  const TypeName newest = type_name_of(*call.resource, "eviction");
  const auto sent = read_body(call.http.body, call.http.content_type(), newest);
  if (text_at(sent->root, "kind") != "Eviction") throw bad_request("this path takes an Eviction");
  if (text_at(sent->root, "metadata.name") != call.route.name)
    throw bad_request("the Eviction and the path name different pods");
  check_namespace(call, sent->root);
  // Old clients send one of policy/v1beta1, which is the same.
  Tree given(sent->root);
  given.set("apiVersion", newest.api_version);
  const Tree eviction(admit_action(call, sending, given), newest.type());
  DeleteOptions options = DeleteOptions::of(eviction["deleteOptions"]);
  options.is_dry_run |= sending.is_dry_run;

  Cluster& cluster = call.cluster();
  const Turn turn(cluster);
  StoredPtr pod = call.existing();
  DeleteOptions trial = options;
  trial.is_dry_run = true;
  delete_stored(cluster, call.agenda, pod, trial);
  spend_disruption(call, *pod, options.is_dry_run);
  if (!options.is_dry_run) {
    Tree tree = pod->tree();
    set_condition(tree, "DisruptionTarget", true, "EvictionByEvictionAPI", "Eviction API: evicting");
    if (tree.text() != pod->json) pod = put_object(cluster, call.agenda, tree, pod->loader);
    options.version.reset();
    delete_stored(cluster, call.agenda, pod, options);
  }
  return call.answer_status(201, success(201));
}

}  // namespace kubelith::api
