#include "core/api/cluster.h"

#include "core/api/chance.h"
#include "core/api/controllers.h"
#include "core/pipeline/admitting.h"

namespace kubelith::api {
namespace {

StoredPtr follow(Cluster& cluster, Agenda& agenda, const Change& change) {
  cluster.allocator.note(change);
  cluster.incomplete.erase(change.after->uid);
  note_change(cluster, agenda, change);
  return change.after;
}

bool is_ready_to_go(const Stored& previous, const Tree& object) {
  if (!previous.is_deleting || !object["metadata.finalizers"].items().empty()) return false;
  if (previous.key.is("", "Namespace") && !object["spec.finalizers"].items().empty()) return false;
  return previous.tree()["metadata.deletionGracePeriodSeconds"].as_int() == 0;
}

}  // namespace

std::shared_ptr<const store::Loader> loader_for(std::shared_ptr<const Validator> validator) {
  struct Owning {
    std::shared_ptr<const Validator> validator;
    StoreLoader loader{*validator};
  };
  const std::shared_ptr<Owning> owning(new Owning{std::move(validator)});
  return {owning, &owning->loader};
}

Json Sender::as_json() const {
  Json::Members extras;
  for (const auto& [key, values] : extra) extras.emplace_back(key, Json::list_of(values));
  return Json::object({{"username", Json(user.name).or_absent()},
                       {"uid", Json(uid).or_absent()},
                       {"groups", Json::list_of(user.groups).or_absent()},
                       {"extra", Json::object(extras).or_absent()}});
}

Cluster::Cluster(std::shared_ptr<const Validator> validator, ServerSettings settings)
    : settings(std::move(settings)),
      validator(std::move(validator)),
      loader(loader_for(this->validator)),
      token(new_token()),
      resources(this->validator, loader, this->settings.serves_all_apis) {}

void Agenda::add(const Key& key) {
  if (keys_.insert(key).second) order_.push_back(key);
}

std::optional<Key> Agenda::take() {
  if (order_.empty()) return std::nullopt;
  Key key = std::move(order_.front());
  order_.pop_front();
  keys_.erase(key);
  return key;
}

StoredPtr put_object(Cluster& cluster, Agenda& agenda, Tree& object, std::shared_ptr<const store::Loader> loader) {
  return follow(cluster, agenda, cluster.storage.put(object, std::move(loader)));
}

StoredPtr remove_object(Cluster& cluster, Agenda& agenda, const StoredPtr& object) {
  return follow(cluster, agenda, cluster.storage.remove(object));
}

StoredPtr update_object(Cluster& cluster, Agenda& agenda, const StoredPtr& previous, Tree& object,
                        std::shared_ptr<const store::Loader> loader) {
  object.set("metadata.resourceVersion", std::to_string(previous->version));
  if (is_ready_to_go(*previous, object)) {
    remove_object(cluster, agenda, previous);
    return std::make_shared<const Stored>(object, std::move(loader));
  }
  const bool is_same = object.text() == previous->json && !cluster.incomplete.contains(previous->uid);
  return is_same ? previous : put_object(cluster, agenda, object, std::move(loader));
}

}  // namespace kubelith::api
