#include "core/decide/placement.h"

#include <algorithm>
#include <stdexcept>

#include "core/decide/answer.h"
#include "core/decide/node_affinity.h"
#include "core/decide/pod_source.h"
#include "core/decide/tolerations.h"
#include "core/gen/resource_v1.h"

namespace kubelith {
namespace {

using namespace core::v1;

constexpr std::string_view kNeverChecked[] = {"volumes", "pod affinity", "topology spread", "devices",
                                              "scheduling gates"};
constexpr std::string_view kDeviceClassResourcePrefix = "deviceclass.resource.kubernetes.io/";
constexpr size_t kNodesNamedInSummary = 3;

// One thing that keeps a pod off a node.
struct Obstacle {
  std::string_view reason;
  std::string_view subject;  // a taint's key or a resource
  std::string message;       // only if it was asked for
};

// The nodes that have one obstacle in common.
struct ObstacleTally {
  Obstacle first;
  Node first_node;
  int64_t nodes = 0;
};

std::string key_of_pod_owner(std::string_view kind, std::string_view space, std::string_view name) {
  return concat(kind, ' ', space, '/', name);
}

Value name_of_node(Arena& arena, Node node) {
  const meta::v1::ObjectMeta metadata = node.metadata();
  return Value::string(arena, metadata.name().is_set() ? metadata.name() : metadata.generate_name());
}

Value eviction_value(const Answer& answer, const std::optional<Tolerations::Eviction>& eviction) {
  if (!eviction) return Value::null();
  return answer.object(
      {{"taint", answer.text(eviction->taint.spelt())}, {"afterSeconds", answer.number(eviction->after_seconds)}});
}

}  // namespace

class Placer::Candidate {
 public:
  Candidate(const Placer& placer, const Cluster::Member& member)
      : placer_(placer),
        refusal_(member.refusal),
        source_(pod_source(member)),
        status_(member.value->type() == Pod::kType ? Pod(member.value).status() : PodStatus()),
        tolerations_(placer.gates_, source_.spec, member.kind == "DaemonSet"),
        footprint_(placer.gates_, source_.spec, status_) {
    const auto own =
        placer.own_occupants_.find(key_of_pod_owner(member.kind, source_.owner.namespace_(), source_.owner.name()));
    if (own != placer.own_occupants_.end()) own_occupants_ = &own->second;
  }

  std::string name() const { return full_name(source_.owner); }
  const Tolerations& tolerations() const { return tolerations_; }

  // Those of the first of the scheduler's checks that fails. Messages cost more than the checks do.
  void find_obstacles(size_t room, bool with_messages, std::vector<Obstacle>& obstacles) const {
    obstacles.clear();
    const auto report = [&](std::string_view reason, std::string_view subject, const auto& describe) {
      obstacles.push_back({reason, subject, with_messages ? std::string(describe()) : std::string()});
    };
    if (!refusal_.empty()) return report("admission", "", [&] { return refusal_; });
    check_wishes(placer_.rooms_[room].node(), report);
    if (obstacles.empty()) check_room(placer_.rooms_[room], leaving(room), report);
  }

 private:
  void check_wishes(Node node, const auto& report) const {
    const PodSpec spec = source_.spec;
    if (names_other_nodes(required_affinity(spec), node))
      return report("affinity", "", [] { return "the required node affinity names other nodes"; });
    if (node.spec().unschedulable().value() && !tolerations_.tolerate(kCordon))
      return report("unschedulable", "", [] { return "the node is cordoned"; });
    // The nodeName of a pod that has a status is the scheduler's earlier choice, and no wish of the pod's.
    if (!status_.phase().is_set() && spec.node_name().is_set() && spec.node_name() != node.metadata().name())
      return report("node_name", "", [&] { return concat("nodeName is ", quote(spec.node_name())); });
    for (const Taint written : node.spec().taints()) {
      const TaintText taint = TaintText::of(written);
      if (taint.effect != "PreferNoSchedule" && !tolerations_.tolerate(taint))
        return report("taint", taint.key, [&] { return tolerations_.describe_miss(taint); });
    }
    if (!has_wanted_labels(spec, node)) report("affinity", "", [&] { return describe_unwanted(spec, node); });
  }

  void check_room(const NodeRoom& room, NodeRoom::Leaving leaving, const auto& report) const {
    for (const Footprint::HostPort& port : footprint_.host_ports) {
      if (const Occupant* holder = room.holder_of(port, leaving)) {
        return report("host_port", "", [&] {
          return concat("the host port ", port.spelt(), " is taken by ", full_name(holder->pod.metadata()));
        });
      }
    }
    if (!room.states_resources()) return;
    for (const Footprint::Request& request : footprint_.requests) {
      if (room.has_room_for(request, leaving) || is_left_to_devices(room, request.resource)) continue;
      report("resources", request.resource, [&] { return room.describe_shortage(request, leaving); });
    }
  }

  // An extended resource that a node does not offer may be a DeviceClass's, and devices are not checked.
  bool is_left_to_devices(const NodeRoom& room, std::string_view resource) const {
    return placer_.gates_.enabled(Gate::DRAExtendedResource) && !room.offers(resource) &&
           (resource.starts_with(kDeviceClassResourcePrefix) ||
            placer_.resources_of_device_classes_.contains(resource));
  }

  NodeRoom::Leaving leaving(size_t room) const {
    if (own_occupants_ == nullptr) return {};
    const auto found = own_occupants_->find(room);
    return found != own_occupants_->end() ? found->second : NodeRoom::Leaving();
  }

  const Placer& placer_;
  std::string_view refusal_;
  PodSource source_;
  PodStatus status_;
  Tolerations tolerations_;
  Footprint footprint_;
  const std::map<size_t, std::vector<const Occupant*>>* own_occupants_ = nullptr;
};

Placer::Placer(const Cluster& cluster) : gates_(cluster.gates()), has_admission_(cluster.has_admission()) {
  std::unordered_map<std::string_view, size_t> room_by_name;
  for (const Node node : cluster.all<Node>()) {
    if (node.metadata().name().is_set()) room_by_name[node.metadata().name()] = rooms_.size();
    rooms_.emplace_back(node);
  }
  if (rooms_.empty())
    throw std::invalid_argument("there is no Node to place pods on; add the output of `kubectl get nodes -o yaml`");
  for (const Cluster::Member& member : cluster.members()) {
    if (!member.is_background && pod_source(member).spec.is_set()) pods_.push_back(member);
  }
  if (pods_.empty()) throw std::invalid_argument("there is no Pod or workload to place");

  for (const Cluster::Member& member : cluster.members()) {
    if (member.value->type() != Pod::kType || !member.refusal.empty()) continue;
    const Pod pod(member.value);
    const auto room = room_by_name.find(pod.spec().node_name());
    const bool has_ended = pod.status().phase() == "Succeeded" || pod.status().phase() == "Failed";
    if (room != room_by_name.end() && !has_ended) seat(pod, room->second);
  }
  for (const auto device_class : cluster.all<resource::v1::DeviceClass>())
    resources_of_device_classes_.insert(device_class.spec().extended_resource_name());
}

void Placer::seat(Pod pod, size_t room) {
  const Occupant& occupant = occupants_.emplace_back(Occupant{pod, Footprint(gates_, pod.spec(), pod.status())});
  rooms_[room].add(occupant);
  const meta::v1::ObjectMeta metadata = pod.metadata();
  own_occupants_[key_of_pod_owner("Pod", metadata.namespace_(), metadata.name())][room].push_back(&occupant);
  for (const auto owner : metadata.owner_references()) {
    if (owner.kind() != "DaemonSet" || !owner.controller().value()) continue;
    own_occupants_[key_of_pod_owner(owner.kind(), metadata.namespace_(), owner.name())][room].push_back(&occupant);
  }
}

void Placer::add_rows(Arena& arena, size_t pod, std::vector<Value>& rows) const {
  const Answer answer(arena);
  const Candidate candidate(*this, pods_[pod]);
  const Value name = answer.text(candidate.name());
  std::vector<Obstacle> obstacles;
  Value last_message;  // which most nodes share
  for (size_t room = 0; room < rooms_.size(); ++room) {
    candidate.find_obstacles(room, true, obstacles);
    const bool fits = obstacles.empty();
    std::string message;
    for (const Obstacle& obstacle : obstacles) message.append(message.empty() ? "" : "; ").append(obstacle.message);
    if (!fits && message != last_message.as_string()) last_message = answer.text(message);
    const Node node = rooms_[room].node();
    rows.push_back(answer.object({{"pod", name},
                                  {"kind", Value::string(arena, pods_[pod].kind)},
                                  {"node", name_of_node(arena, node)},
                                  {"schedulable", Value::boolean(fits)},
                                  {"reason", fits ? Value::null() : Value::string(arena, obstacles[0].reason)},
                                  {"message", fits ? Value::null() : last_message},
                                  {"eviction", eviction_value(answer, candidate.tolerations().eviction_from(node))}}));
  }
}

Value Placer::summary(Arena& arena, size_t pod, bool with_rows) const {
  const Answer answer(arena);
  const Candidate candidate(*this, pods_[pod]);
  int64_t fitting = 0;
  std::vector<Value> first_fitting;
  std::map<std::pair<std::string_view, std::string_view>, ObstacleTally> tallies;
  std::vector<Obstacle> obstacles;
  for (size_t room = 0; room < rooms_.size(); ++room) {
    const Node node = rooms_[room].node();
    candidate.find_obstacles(room, false, obstacles);
    if (obstacles.empty()) {
      if (first_fitting.size() < kNodesNamedInSummary) first_fitting.push_back(name_of_node(arena, node));
      ++fitting;
    }
    for (size_t i = 0; i < obstacles.size(); ++i) {
      ObstacleTally& tally = tallies[{obstacles[i].reason, obstacles[i].subject}];
      if (++tally.nodes > 1) continue;
      if (obstacles[i].message.empty()) candidate.find_obstacles(room, true, obstacles);
      tally.first = obstacles[i];
      tally.first_node = node;
    }
  }

  std::vector<Value> causes;
  causes.reserve(tallies.size());
  for (const auto& [key, tally] : tallies) {
    causes.push_back(answer.object({{"reason", answer.text(tally.first.reason)},
                                    {"subject", answer.text_or_null(tally.first.subject)},
                                    {"nodes", answer.number(tally.nodes)},
                                    {"node", name_of_node(arena, tally.first_node)},
                                    {"message", answer.text(tally.first.message)}}));
  }
  std::stable_sort(causes.begin(), causes.end(),
                   [](Value a, Value b) { return a.get("nodes").as_int() > b.get("nodes").as_int(); });
  std::vector<Value> rows;
  if (with_rows) add_rows(arena, pod, rows);
  return answer.object({{"pod", answer.text(candidate.name())},
                        {"kind", Value::string(arena, pods_[pod].kind)},
                        {"nodes", answer.number(static_cast<int64_t>(rooms_.size()))},
                        {"fits", answer.number(fitting)},
                        {"firstFits", answer.list(first_fitting)},
                        {"causes", answer.list(causes)},
                        {"placements", with_rows ? answer.list(rows) : Value::null()},
                        {"notChecked", not_checked(arena)}});
}

Value Placer::not_checked(Arena& arena) const {
  const Answer answer(arena);
  std::vector<Value> checks;
  if (!std::all_of(rooms_.begin(), rooms_.end(), [](const NodeRoom& room) { return room.states_resources(); }))
    checks.push_back(answer.text("resources"));
  for (const std::string_view check : kNeverChecked) checks.push_back(answer.text(check));
  checks.push_back(answer.text(has_admission_ ? "quotas" : "what admission adds"));
  return answer.list(checks);
}

Value place(Arena& arena, const Cluster& cluster) {
  const Placer placer(cluster);
  std::vector<Value> rows;
  for (size_t pod = 0; pod < placer.pod_count(); ++pod) placer.add_rows(arena, pod, rows);
  const Answer answer(arena);
  return answer.object({{"placements", answer.list(rows)}, {"notChecked", placer.not_checked(arena)}});
}

}  // namespace kubelith
