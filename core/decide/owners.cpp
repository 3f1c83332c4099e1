#include "core/decide/owners.h"

#include "core/gen/apps_v1.h"

namespace kubelith {
namespace {

using meta::v1::OwnerReference;

OwnerReference controller_of(meta::v1::ObjectMeta metadata) {
  for (const OwnerReference owner : metadata.owner_references()) {
    if (owner.controller().value()) return owner;
  }
  return {};
}

}  // namespace

Owners::Owners(const Cluster& cluster) : cluster_(cluster) {
  for (const Cluster::Member& member : cluster.members()) {
    if (member.kind == "CustomResourceDefinition") add_definition(*member.value);
  }
  for (const SchemaSource& source : cluster.validator().schemas()) add_definition(source.object->value);
}

void Owners::add_definition(Value crd) {
  const Value spec = crd.get("spec");
  for (const Value version : spec.get("versions").items()) {
    const std::string key = concat(spec.get("group").as_string(), '/', version.get("name").as_string(), ' ',
                                   spec.get("names").get("kind").as_string());
    replica_paths_[key] = version.get("subresources").get("scale").get("specReplicasPath").as_string();
  }
}

std::optional<int64_t> Owners::replicas(const Cluster::Member& member) const {
  Value value = *member.value;
  if (value.is(Value::Kind::Record)) {
    const bool scales = member.kind == "Deployment" || member.kind == "ReplicaSet" || member.kind == "StatefulSet" ||
                        member.kind == "ReplicationController";
    return scales ? std::optional(value.get("spec").get("replicas").as_int()) : std::nullopt;
  }
  const auto path = replica_paths_.find(concat(value.get("apiVersion").as_string(), ' ', member.kind));
  if (path == replica_paths_.end() || path->second.empty()) return std::nullopt;
  for (const std::string_view name : split(path->second.substr(1), '.')) value = value.get(name);
  return value.as_int();
}

// A manifest has no uid yet, so it may be the owner that is meant.
const Cluster::Member* Owners::find(OwnerReference owner, std::string_view space) const {
  // The controller still knows these two by their first group.
  const bool has_moved = owner.api_version().value().starts_with("extensions/") &&
                         (owner.kind() == "ReplicaSet" || owner.kind() == "Deployment");
  const Cluster::Member* member =
      cluster_.find(has_moved ? "apps/v1" : owner.api_version().value(), owner.kind(), space, owner.name());
  const std::string_view uid = member != nullptr ? member->value->get("metadata").get("uid").as_string() : "";
  return uid.empty() || owner.uid() == uid ? member : nullptr;
}

std::optional<Scale> Owners::scale_of_controller(meta::v1::ObjectMeta pod) const {
  const OwnerReference reference = controller_of(pod);
  if (!reference.is_set()) return std::nullopt;
  const Cluster::Member* owner = find(reference, pod.namespace_());
  const auto failure = [&](std::string_view why) {
    return Scale{.failure = concat("the controller of ", full_name(pod), ", ", reference.kind(), ' ', reference.name(),
                                   ", ", why)};
  };
  if (owner == nullptr) return failure("is not among the objects");
  bool is_asked_for_scale = owner->value->type() == apps::v1::Deployment::kType;
  if (owner->value->type() == apps::v1::ReplicaSet::kType) {
    const OwnerReference above = controller_of(apps::v1::ReplicaSet(owner->value).metadata());
    const Cluster::Member* deployment = above.kind() == "Deployment" ? find(above, pod.namespace_()) : nullptr;
    is_asked_for_scale = above.kind() == "Deployment" && deployment == nullptr;
    if (deployment != nullptr) owner = deployment;
  }
  // The controller reads the usual owners from its cache, and asks for the others in the version of the reference.
  if (is_asked_for_scale && reference.api_version() != "apps/v1")
    return failure("is named in a version that is not served");
  const std::optional<int64_t> count = replicas(*owner);
  if (!count) return failure("has no scale subresource; use an integer minAvailable");
  // A custom resource has not been judged if the validator lacks its CRD.
  if (*count < 0 || *count > INT32_MAX) return failure(concat("has a count of replicas outside 0 to ", INT32_MAX));
  return Scale{owner, *count};
}

}  // namespace kubelith
