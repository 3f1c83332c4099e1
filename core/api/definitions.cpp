#include "core/api/definitions.h"

#include <algorithm>

#include "core/api/chance.h"
#include "core/api/deleting.h"

namespace kubelith::api {
namespace {

Value value_of(const Stored& definition) { return definition.item.written().value; }

// A CRD's name is its plural, a dot and its group.
std::vector<StoredPtr> others_of_group(const Cluster& cluster, std::string_view name) {
  const auto group_in = [](std::string_view of) { return of.substr(of.find('.') + 1); };
  std::vector<StoredPtr> others;
  cluster.storage.scan({kDefinitionKind}, [&](const StoredPtr& one) {
    if (one->key.name != name && group_in(one->key.name) == group_in(name)) others.push_back(one);
    return true;
  });
  return others;
}

// Accepts each name that no other CRD of the group has. Gives the reason and the name of the last conflict, if any.
std::pair<std::string_view, std::string_view> accept_names(Tree& definition, const std::vector<StoredPtr>& others) {
  std::set<std::string_view> resources;
  std::set<std::string_view> kinds;
  for (const StoredPtr& other : others) {
    const Value names = at(value_of(*other), "status.acceptedNames");
    resources.insert({text_at(names, "plural"), text_at(names, "singular")});
    for (const std::string_view name : texts_at(names, "shortNames")) resources.insert(name);
    kinds.insert({text_at(names, "kind"), text_at(names, "listKind")});
  }
  std::pair<std::string_view, std::string_view> clash;
  const auto accept = [&](std::string_view field, const std::set<std::string_view>& taken, std::string_view reason) {
    const Value wanted = definition["spec.names"].get(field);
    const std::string path = concat("status.acceptedNames.", field);
    for (const Value name : wanted.is(Value::Kind::List) ? wanted.items() : std::span<const Value>(&wanted, 1)) {
      if (name.is_absent() || !taken.contains(name.as_string()) || equal(wanted, definition[path])) continue;
      clash = {reason, name.as_string()};
      return;
    }
    definition.set(path, wanted);
  };
  accept("plural", resources, "PluralConflict");
  accept("singular", resources, "SingularConflict");
  accept("shortNames", resources, "ShortNamesConflict");
  accept("kind", kinds, "KindConflict");
  accept("listKind", kinds, "ListKindConflict");
  accept("categories", {}, "");
  return clash;
}

void update_status(const Cluster& cluster, Tree& definition) {
  const auto [reason, name] =
      accept_names(definition, others_of_group(cluster, definition["metadata.name"].as_string()));
  const bool is_accepted = reason.empty();
  set_condition(definition, "NamesAccepted", is_accepted, is_accepted ? "NoConflicts" : reason,
                is_accepted ? "no other CRD has these names" : concat(quote(name), " is already in use"));
  if (has_condition(definition.root(), "Established")) return;
  set_condition(definition, "Established", is_accepted, is_accepted ? "InitialNamesAccepted" : "NotAccepted",
                is_accepted ? "the kind is served" : "the kind is not served until its names are accepted");
}

store::KindName kind_defined_by(Value definition) {
  return {text_at(definition, "spec.group"), text_at(definition, "status.acceptedNames.kind")};
}

std::vector<ResourcePtr> resources_of(Cluster& cluster, const StoredPtr& source) {
  const Value definition = value_of(*source);
  const Value names = at(definition, "status.acceptedNames");
  const std::string group(text_at(definition, "spec.group"));
  const auto custom = std::make_shared<CustomKind>(CustomKind{source, definition});
  custom->converts_by_webhook =
      text_at(definition, "spec.conversion.strategy") == "Webhook" && !cluster.exported_webhooks.contains(source->uid);
  if (custom->converts_by_webhook) cluster.converts_by_webhook = true;
  const std::shared_ptr<const Document> document(source, &source->item.document());
  const auto validator = std::make_shared<const Validator>(
      *cluster.validator,
      std::vector<SchemaSource>{{source->key.name, document, &source->item.written(), SchemaSource::Origin::Cluster}});
  const std::shared_ptr<const store::Loader> loader = loader_for(validator);

  std::vector<ResourcePtr> resources;
  for (const Value version : at(definition, "spec.versions").items()) {
    const std::string api_version = concat(group, '/', text_at(version, "name"));
    if (version.get("storage").as_bool()) custom->storage_api_version = api_version;
    if (!version.get("served").as_bool()) continue;
    Resource resource{.api_version = api_version,
                      .group = group,
                      .version = std::string(text_at(version, "name")),
                      .kind = std::string(text_at(names, "kind")),
                      .list_kind = std::string(text_at(names, "listKind")),
                      .plural = std::string(text_at(names, "plural")),
                      .singular = std::string(text_at(names, "singular")),
                      .is_namespaced = text_at(definition, "spec.scope") != "Cluster",
                      .habits = kNeedsVersionToUpdate,
                      .short_names = texts_at(names, "shortNames"),
                      .categories = texts_at(names, "categories"),
                      .validator = validator,
                      .loader = loader,
                      .custom = custom,
                      .custom_version = version};
    for (const std::string_view name : {"status", "scale"}) {
      if (version.get("subresources").get(name).is(Value::Kind::Record)) resource.subresources.push_back(name);
    }
    resources.push_back(std::make_shared<const Resource>(std::move(resource)));
  }
  return resources;
}

void serve_definition(Cluster& cluster, const StoredPtr& source) {
  const Value definition = value_of(*source);
  if (!has_condition(definition, "Established")) return;
  const store::KindName kind = kind_defined_by(definition);
  const std::vector<ResourcePtr> served = cluster.resources.versions_of(kind);
  if (!served.empty()) {
    if (served[0]->custom == nullptr) return;
    const Value before = served[0]->custom->definition;
    const auto is_same = [&](std::string_view path) { return equal(at(before, path), at(definition, path)); };
    if (is_same("spec") && is_same("status.acceptedNames") && is_same("metadata.uid")) return;
    // Their clients watch again, and so get the new schema.
    cluster.storage.finish_watches(kind);
  }
  cluster.resources.set_custom(kind, resources_of(cluster, source));
}

void empty_definition(Cluster& cluster, Agenda& agenda, const StoredPtr& source) {
  const store::KindName kind = kind_defined_by(value_of(*source));
  const std::vector<ResourcePtr> served = cluster.resources.versions_of(kind);
  const bool is_shadowed = !served.empty() && served[0]->custom == nullptr;
  if (has_condition(value_of(*source), "Established") && !is_shadowed) {
    if (cluster.swept.insert(source->key).second) {
      for (const StoredPtr& object : cluster.storage.all(kind)) delete_stored(cluster, agenda, object, {});
    }
    if (cluster.storage.has_any(kind)) return;
  }
  remove_finalizer(cluster, agenda, source, "metadata.finalizers", kDefinitionFinalizer);
}

}  // namespace

std::optional<Key> definition_of(const Cluster& cluster, store::KindName kind) {
  const std::vector<ResourcePtr> served = cluster.resources.versions_of(kind);
  if (served.empty() || served[0]->custom == nullptr) return std::nullopt;
  return served[0]->custom->source->key;
}

void mark_definition_terminating(Tree& definition) {
  std::vector<std::string_view> finalizers = texts_at(definition.root(), "metadata.finalizers");
  if (std::find(finalizers.begin(), finalizers.end(), kDefinitionFinalizer) == finalizers.end())
    finalizers.push_back(kDefinitionFinalizer);
  definition.set("metadata.finalizers", Json::list_of(finalizers));
  set_condition(definition, "Terminating", true, "InstanceDeletionPending", "its objects are being deleted");
}

void note_definition(Cluster& cluster, Agenda& agenda, const Change& change) {
  if (!change.is_deletion) agenda.add(change.after->key);
  if (change.before == nullptr) return;
  const Value before = value_of(*change.before);
  if (change.is_deletion && has_condition(before, "Established")) {
    cluster.resources.set_custom(kind_defined_by(before), {});
    cluster.storage.finish_watches(kind_defined_by(before));
  }
  // Another may have waited for a name that is now free.
  for (const StoredPtr& other : others_of_group(cluster, change.after->key.name)) {
    if (text_at(condition_of(value_of(*other), "NamesAccepted"), "status") == "False") agenda.add(other->key);
  }
}

void look_at_definition(Cluster& cluster, Agenda& agenda, const Key& key) {
  StoredPtr source = cluster.storage.get(key);
  if (source == nullptr) return;
  if (source->is_deleting) return empty_definition(cluster, agenda, source);
  Tree definition(value_of(*source));
  const std::string status = Json(definition["status"]).text();
  update_status(cluster, definition);
  if (Json(definition["status"]).text() != status) source = put_object(cluster, agenda, definition, source->loader);
  serve_definition(cluster, source);
}

}  // namespace kubelith::api
