#include "core/api/controllers.h"

#include <algorithm>

#include "core/api/definitions.h"
#include "core/api/deleting.h"

namespace kubelith::api {
namespace {

bool has_finalizer(const Stored& object, std::string_view name) {
  if (!object.is_deleting) return false;
  const Tree tree = object.tree();
  const std::vector<std::string_view> finalizers = texts_at(tree.root(), "metadata.finalizers");
  return std::find(finalizers.begin(), finalizers.end(), name) != finalizers.end();
}

// Nothing if the owner is of a kind that is not served, or could not own an object of this namespace.
std::optional<Key> key_of_owner(const Cluster& cluster, Value reference, std::string_view space) {
  const auto kind = store::KindName::of(text_at(reference, "apiVersion"), text_at(reference, "kind"));
  const std::vector<ResourcePtr> versions = cluster.resources.versions_of(kind);
  if (versions.empty() || (versions[0]->is_namespaced && space.empty())) return std::nullopt;
  return versions[0]->key(space, text_at(reference, "name"));
}

// No kubelet is there to end a pod's grace period.
void collect(Cluster& cluster, Agenda& agenda, const StoredPtr& object, std::string_view propagation) {
  delete_stored(cluster, agenda, object, {.grace_seconds = 0, .propagation = std::string(propagation)});
}

template <class Predicate>
void drop_owners(Cluster& cluster, Agenda& agenda, const StoredPtr& object, const Predicate& is_dropped) {
  Tree tree = object->tree();
  std::vector<Json> kept;
  for (const Value reference : tree["metadata.ownerReferences"].items()) {
    if (!is_dropped(reference)) kept.emplace_back(reference);
  }
  tree.set("metadata.ownerReferences", Json::list(kept).or_absent());
  update_object(cluster, agenda, object, tree, object->loader);
}

// An object goes when all of its owners have gone, or wait for it to go. While one stays, it only forgets the others.
void look_at_owners(Cluster& cluster, Agenda& agenda, const StoredPtr& object) {
  const Tree tree = object->tree();
  std::set<std::string_view> lost;
  bool is_awaited = false;
  bool is_held = false;
  for (const Value reference : tree["metadata.ownerReferences"].items()) {
    const std::optional<Key> key = key_of_owner(cluster, reference, object->key.space);
    const StoredPtr owner = key ? cluster.storage.get(*key) : nullptr;
    const bool exists = owner != nullptr && owner->uid == text_at(reference, "uid");
    const bool awaits = exists && has_finalizer(*owner, kForegroundFinalizer);
    if (!key || (exists && !awaits)) {
      is_held = true;
    } else {
      lost.insert(text_at(reference, "uid"));
    }
    is_awaited |= awaits;
  }
  if (lost.empty()) return;
  if (is_held)
    return drop_owners(cluster, agenda, object, [&](Value one) { return lost.contains(text_at(one, "uid")); });
  const bool passes_on = is_awaited && !cluster.storage.dependents_of(object->uid).empty();
  collect(cluster, agenda, object, passes_on ? "Foreground" : "");
}

bool blocks_deletion_of(const Stored& dependent, const Stored& owner) {
  const Tree tree = dependent.tree();
  const std::span<Value> references = tree["metadata.ownerReferences"].items();
  return std::any_of(references.begin(), references.end(), [&](Value reference) {
    return text_at(reference, "uid") == owner.uid && reference.get("blockOwnerDeletion").as_bool();
  });
}

void look_at_dependents(Cluster& cluster, Agenda& agenda, const StoredPtr& owner) {
  const std::vector<StoredPtr> dependents = cluster.storage.dependents_of(owner->uid);
  std::string_view finished;
  if (has_finalizer(*owner, kOrphanFinalizer)) {
    for (const StoredPtr& dependent : dependents)
      drop_owners(cluster, agenda, dependent, [&](Value one) { return text_at(one, "uid") == owner->uid; });
    finished = kOrphanFinalizer;
  } else if (std::none_of(dependents.begin(), dependents.end(),
                          [&](const StoredPtr& dependent) { return blocks_deletion_of(*dependent, *owner); })) {
    finished = kForegroundFinalizer;
  }
  // It may have been its own dependent.
  const StoredPtr current = cluster.storage.get(owner->key);
  if (current != nullptr && !finished.empty())
    remove_finalizer(cluster, agenda, current, "metadata.finalizers", finished);
}

void empty_namespace(Cluster& cluster, Agenda& agenda, const StoredPtr& space) {
  if (cluster.swept.insert(space->key).second) {
    for (const StoredPtr& object : cluster.storage.everything(space->key.name))
      collect(cluster, agenda, object, "Background");
  }
  if (!cluster.storage.has_any_in(space->key.name))
    remove_finalizer(cluster, agenda, space, "spec.finalizers", "kubernetes");
}

void look_at(Cluster& cluster, Agenda& agenda, const Key& key) {
  if (is_definition(key)) look_at_definition(cluster, agenda, key);
  if (!cluster.settings.runs_controllers) return;
  StoredPtr object = cluster.storage.get(key);
  if (object == nullptr) return;
  if (!object->is_deleting) return look_at_owners(cluster, agenda, object);
  look_at_dependents(cluster, agenda, object);
  object = cluster.storage.get(key);
  if (object != nullptr && key.is("", "Namespace")) empty_namespace(cluster, agenda, object);
}

void note_if_deleting(const Cluster& cluster, Agenda& agenda, const Key& key) {
  const StoredPtr object = cluster.storage.get(key);
  if (object != nullptr && object->is_deleting) agenda.add(key);
}

void note_for_collector(const Cluster& cluster, Agenda& agenda, const Change& change) {
  const Stored& object = *change.after;
  const bool starts_to_go = object.is_deleting && (change.before == nullptr || !change.before->is_deleting);
  if (change.is_deletion || starts_to_go) {
    for (const StoredPtr& dependent : cluster.storage.dependents_of(object.uid)) agenda.add(dependent->key);
  }
  if (!change.is_deletion && (object.is_deleting || !object.owner_uids.empty())) agenda.add(object.key);
  if (change.before != nullptr && !change.before->owner_uids.empty()) {
    const Tree before = change.before->tree();
    for (const Value reference : before["metadata.ownerReferences"].items()) {
      if (const std::optional<Key> owner = key_of_owner(cluster, reference, object.key.space))
        note_if_deleting(cluster, agenda, *owner);
    }
  }
  if (change.is_deletion && !object.key.space.empty())
    note_if_deleting(cluster, agenda, {"", "Namespace", "", object.key.space});
}

}  // namespace

void note_change(Cluster& cluster, Agenda& agenda, const Change& change) {
  const Stored& object = *change.after;
  cluster.swept.erase(object.key);
  // Without admission, a namespace takes new objects to its very end.
  if (change.before == nullptr && !cluster.swept.empty()) cluster.swept.erase({"", "Namespace", "", object.key.space});
  if (is_definition(object.key)) note_definition(cluster, agenda, change);
  if (change.is_deletion && object.type == schema::kAnyType) {
    if (const std::optional<Key> definition = definition_of(cluster, object.key.kind_name()))
      note_if_deleting(cluster, agenda, *definition);
  }
  if (cluster.settings.runs_controllers) note_for_collector(cluster, agenda, change);
}

void settle(Cluster& cluster, Agenda& agenda) {
  while (const std::optional<Key> key = agenda.take()) {
    const auto turn = cluster.storage.lock_for_writing();
    look_at(cluster, agenda, *key);
  }
}

}  // namespace kubelith::api
