#include "core/api/deleting.h"

#include <algorithm>

#include "core/api/chance.h"
#include "core/api/definitions.h"
#include "core/api/judging.h"
#include "core/api/reading.h"
#include "core/api/versions.h"

namespace kubelith::api {
namespace {

constexpr TypeName kDeleteOptions{"v1", "DeleteOptions"};

void check_preconditions(const Stored& object, const DeleteOptions& options) {
  const Topic topic{object.key.group, object.key.kind, object.key.name};
  if (options.uid && *options.uid != object.uid)
    throw conflict(topic,
                   concat("the precondition has the UID ", quote(*options.uid), ", and the object ", object.uid));
  if (options.version && *options.version != std::to_string(object.version)) {
    throw conflict(topic, concat("the precondition has the resourceVersion ", quote(*options.version),
                                 ", and the object ", object.version));
  }
}

// Sets the finalizers by which the garbage collector learns what is to become of the dependents.
void set_propagation(Tree& object, const DeleteOptions& options, bool orphans_by_default) {
  std::vector<std::string_view> finalizers = texts_at(object.root(), "metadata.finalizers");
  const auto is_of_collector = [](std::string_view name) {
    return name == kOrphanFinalizer || name == kForegroundFinalizer;
  };
  const auto present = std::find_if(finalizers.begin(), finalizers.end(), is_of_collector);
  const std::string_view had = present != finalizers.end() ? *present : "";
  std::string_view wanted = had.empty() && orphans_by_default ? kOrphanFinalizer : had;
  if (!options.propagation.empty())
    wanted = options.propagation == "Orphan"       ? kOrphanFinalizer
             : options.propagation == "Foreground" ? kForegroundFinalizer
                                                   : "";
  if (wanted == had) return;
  std::erase_if(finalizers, is_of_collector);
  if (!wanted.empty()) finalizers.push_back(wanted);
  object.set("metadata.finalizers", Json::list_of(finalizers).or_absent());
}

int64_t deadline_of(const Tree& object) {
  return parse_rfc3339(object["metadata.deletionTimestamp"].as_string()).value_or(Timestamp()).seconds;
}

void set_deadline(Tree& object, int64_t deadline, int64_t grace_seconds) {
  const int64_t generation = object["metadata.generation"].as_int();
  if (object["metadata.deletionTimestamp"].as_string().empty() && generation > 0 && generation < INT64_MAX)
    object.set("metadata.generation", generation + 1);
  object.set("metadata.deletionTimestamp", format_rfc3339({deadline, 0}));
  object.set("metadata.deletionGracePeriodSeconds", grace_seconds);
}

// Go adds a grace period as a duration, which holds 292 years.
int64_t bounded(int64_t grace_seconds) {
  return grace_seconds < 0 ? 1 : std::min(grace_seconds, int64_t{9'000'000'000});
}

// A pod that runs nowhere has nothing to wait for.
int64_t grace_of_pod(const Tree& pod, const DeleteOptions& options) {
  const std::string_view phase = pod["status.phase"].as_string();
  if (pod["spec.nodeName"].as_string().empty() || phase == "Failed" || phase == "Succeeded") return 0;
  return bounded(options.grace_seconds.value_or(pod["spec.terminationGracePeriodSeconds"].as_int()));
}

// A second request can only bring the end forward. False if this one does not.
bool shorten_grace(Tree& pod, const DeleteOptions& options) {
  const int64_t grace = pod["metadata.deletionGracePeriodSeconds"].as_int();
  const int64_t wanted = bounded(options.grace_seconds.value_or(grace));
  if (wanted >= grace) return false;
  const int64_t deadline = deadline_of(pod) - grace + wanted;
  const bool is_past = deadline < now().seconds;
  set_deadline(pod, is_past ? now().seconds : deadline, is_past ? std::min<int64_t>(wanted, 1) : wanted);
  return true;
}

// Namespaces and CRDs are first only marked, for whoever empties them.
bool mark_container(Tree& object, const Key& key) {
  const bool is_namespace = key.is("", "Namespace");
  if (!is_namespace && !is_definition(key)) return false;
  object.set("metadata.deletionTimestamp", format_rfc3339(now()));
  is_namespace ? object.set("status.phase", "Terminating") : mark_definition_terminating(object);
  return true;
}

// The options of the body or, if there is none, of the query.
std::string options_as_sent(const HttpRequest& http) {
  if (trim_space(http.body) == "null") return R"({"kind":"DeleteOptions","apiVersion":"meta.k8s.io/v1"})";
  if (!http.body.empty()) {
    const auto document = read_body(http.body, http.content_type(), kDeleteOptions);
    if (text_at(document->root, "kind") != "DeleteOptions")
      throw bad_request("the body of a delete is a DeleteOptions");
    return Json(document->root).text();
  }
  const auto text = [&](std::string_view name) { return Json(http.parameter(name)).or_absent(); };
  const std::optional<int64_t> grace = http.number("gracePeriodSeconds");
  const std::optional<bool> orphans = http.flag("orphanDependents");
  const std::vector<std::string_view> policies = http.parameters_named("propagationPolicy");
  const Json preconditions = Json::object({{"uid", text("uid")}, {"resourceVersion", text("resourceVersion")}});
  return Json::object({{"kind", "DeleteOptions"},
                       {"apiVersion", "meta.k8s.io/v1"},
                       {"gracePeriodSeconds", grace ? Json(*grace) : Json()},
                       {"preconditions", preconditions.or_absent()},
                       {"orphanDependents", orphans ? Json(*orphans) : Json()},
                       {"propagationPolicy", policies.empty() ? Json() : Json(policies[0])},
                       {"dryRun", Json::list_of(http.parameters_named("dryRun")).or_absent()}})
      .text();
}

Value option_of(Value options, std::string_view path, Value::Kind kind) {
  const Value value = at(options, path);
  if (value.is(kind)) return value;
  if (!is_there(value)) return {};
  throw bad_request(concat("in the DeleteOptions, ", path, " must be ", describe(kind)));
}

void warn_of_orphans(Call& call, const DeleteOptions& options) {
  if (call.resource->has(kOrphansByDefault) && call.resource->kind == "Job" && options.propagation.empty())
    call.warn("a deleted Job leaves its pods behind, unless propagationPolicy is Background or Foreground");
}

}  // namespace

DeleteOptions DeleteOptions::of(Value options) {
  DeleteOptions read;
  if (const Value grace = option_of(options, "gracePeriodSeconds", Value::Kind::Int); !grace.is_absent())
    read.grace_seconds = grace.as_int();
  if (const Value uid = option_of(options, "preconditions.uid", Value::Kind::String); !uid.is_absent())
    read.uid = uid.as_string();
  if (const Value version = option_of(options, "preconditions.resourceVersion", Value::Kind::String);
      !version.is_absent())
    read.version = version.as_string();
  const Value policy = option_of(options, "propagationPolicy", Value::Kind::String);
  const Value orphans = option_of(options, "orphanDependents", Value::Kind::Bool);
  read.propagation = orphans.is_absent() ? policy.as_string() : orphans.as_bool() ? "Orphan" : "Background";
  read.forbids_orphans_the_old_way = !orphans.is_absent() && !orphans.as_bool();
  read.is_dry_run = !option_of(options, "dryRun", Value::Kind::List).items().empty();

  std::vector<Cause> faults;
  const std::string_view named = policy.as_string();
  if (!policy.is_absent() && !orphans.is_absent())
    faults.push_back(cause(Reason::Invalid, "propagationPolicy", "give this or orphanDependents, not both"));
  if (!policy.is_absent() && named != "Orphan" && named != "Foreground" && named != "Background")
    faults.push_back(cause(Reason::NotSupported, "propagationPolicy", "use Foreground, Background or Orphan"));
  check_dry_run(texts_at(options, "dryRun"), faults);
  if (!faults.empty()) throw invalid_options("DeleteOptions", std::move(faults));
  return read;
}

Deletion delete_stored(Cluster& cluster, Agenda& agenda, const StoredPtr& object, const DeleteOptions& options,
                       bool orphans_by_default) {
  check_preconditions(*object, options);
  Tree tree = object->tree();
  const auto keep = [&] {
    if (options.is_dry_run) return std::make_shared<const Stored>(tree, object->loader);
    return tree.text() == object->json ? object : put_object(cluster, agenda, tree, object->loader);
  };
  const bool is_namespace = object->key.is("", "Namespace");
  if (!object->is_deleting && mark_container(tree, object->key)) {
    if (is_namespace) set_propagation(tree, options, false);
    return {keep(), false};
  }
  if (is_namespace && !tree["spec.finalizers"].items().empty()) return {object, false};

  const bool is_in_grace = object->is_deleting && tree["metadata.deletionGracePeriodSeconds"].as_int() > 0;
  if (is_in_grace && !shorten_grace(tree, options)) return {object, false};
  const bool starts_grace = !object->is_deleting && object->key.is("", "Pod");
  if (starts_grace) set_deadline(tree, now().seconds + grace_of_pod(tree, options), grace_of_pod(tree, options));
  const bool had_finalizers = !tree["metadata.finalizers"].items().empty();
  if (!object->key.is("", "Event")) set_propagation(tree, options, orphans_by_default);

  const bool has_finalizers = !tree["metadata.finalizers"].items().empty();
  const bool is_graceful = is_in_grace || starts_grace;
  // Where the request itself lifts the last finalizer, the server loses the version that it was to compare.
  if (had_finalizers && !has_finalizers && !is_graceful && options.version)
    throw conflict({object->key.group, object->key.kind, object->key.name},
                   "a delete that lifts the last finalizer cannot have a resourceVersion as a precondition");
  if (has_finalizers && !is_graceful)
    set_deadline(tree, object->is_deleting ? std::min(deadline_of(tree), now().seconds) : now().seconds, 0);
  const StoredPtr marked = has_finalizers || is_graceful ? keep() : object;
  if (has_finalizers || tree["metadata.deletionGracePeriodSeconds"].as_int() > 0) return {marked, false};
  return {options.is_dry_run ? marked : remove_object(cluster, agenda, marked), true};
}

Deletion admit_and_delete(Call& call, const Key& key, const DeleteOptions& options, const Json& options_as_sent) {
  Cluster& cluster = call.cluster();
  for (Turn turn(cluster);;) {
    const StoredPtr object = cluster.storage.get(key);
    if (object == nullptr) throw not_found(call.resource->topic(key.name));
    admit_deletion(call, turn, object, options.is_dry_run, options_as_sent);
    if (cluster.storage.get(key) == object)
      return delete_stored(cluster, call.agenda, object, options, call.resource->has(kOrphansByDefault));
  }
}

void remove_finalizer(Cluster& cluster, Agenda& agenda, const StoredPtr& object, std::string_view path,
                      std::string_view finalizer) {
  Tree tree = object->tree();
  std::vector<std::string_view> finalizers = texts_at(tree.root(), path);
  if (std::erase(finalizers, finalizer) == 0) return;
  tree.set(path, Json::list_of(finalizers).or_absent());
  update_object(cluster, agenda, object, tree, object->loader);
}

HttpResponse delete_object(Call& call) {
  const Resource& resource = *call.resource;
  const Tree sent(options_as_sent(call.http), kDeleteOptions.type());
  const DeleteOptions options = DeleteOptions::of(sent.root());
  warn_of_orphans(call, options);
  const Deletion deletion = admit_and_delete(call, call.key(), options, sent.root());
  if (!deletion.is_gone || resource.has(kReturnsDeleted)) {
    const bool is_accepted = !deletion.is_gone && options.forbids_orphans_the_old_way;
    return call.answer(is_accepted ? 202 : 200, read_as(call.cluster(), resource, deletion.object));
  }
  const Json details = Json::object({{"name", call.route.name},
                                     {"group", Json(resource.group).or_absent()},
                                     {"kind", resource.plural},
                                     {"uid", deletion.object->uid}});
  return call.answer_status(200, success(0, details));
}

HttpResponse delete_collection(Call& call) {
  const ListOptions selected(call);
  Tree sent(options_as_sent(call.http), kDeleteOptions.type());
  // In the query, this says which state to list.
  if (call.http.body.empty()) sent.set("preconditions.resourceVersion", {});
  const DeleteOptions options = DeleteOptions::of(sent.root());
  warn_of_orphans(call, options);
  const Page page = select_page(call, selected);
  for (const StoredPtr& object : page.objects) {
    try {
      admit_and_delete(call, object->key, options, sent.root());
    } catch (const Refusal& refusal) {
      if (refusal.code != 404) throw;
    }
  }
  return call.answer_list(read_as(call.cluster(), *call.resource, page.objects), page.metadata);
}

}  // namespace kubelith::api
