// Creates, replaces, patches and applies.
#include "core/api/writing.h"

#include "core/api/access.h"
#include "core/api/judging.h"
#include "core/api/kept_form.h"
#include "core/api/reading.h"
#include "core/api/versions.h"
#include "core/base/base64.h"
#include "core/base/der.h"
#include "core/base/quantity.h"
#include "core/codec/json_reader.h"
#include "core/merge/patch.h"

namespace kubelith::api {
namespace {

constexpr int kTriesOfGeneratedName = 8;

std::optional<Method> patch_method(const Call& call) {
  const std::string type = call.http.content_type();
  if (type == "application/json-patch+json") return Method::JsonPatch;
  if (type == "application/merge-patch+json") return Method::MergePatch;
  if (type == "application/apply-patch+yaml") return Method::ServerSideApply;
  if (type == "application/strategic-merge-patch+json" && call.resource->custom == nullptr)
    return Method::StrategicMergePatch;
  return std::nullopt;
}

void check_name(const Call& call, const Document& sent) {
  const std::string_view name = text_at(sent.root, "metadata.name");
  if (name != call.route.name)
    throw bad_request(concat("the object is named ", quote(name), ", and the path names ", quote(call.route.name)));
}

// It is done here and judged as a replace, since what a patch makes of the name and the version decides first.
std::string patched_json(const Call& call, Method method, std::string_view live) {
  const schema::TypeId type = type_name_of(*call.resource, call.route.subresource).type();
  Arena arena;
  try {
    const Value patch = read_json(arena, call.http.body);
    const Value object = read_json(arena, live, type);
    if (method == Method::JsonPatch) return Json(merge::apply_json_patch(arena, object, patch)).text();
    if (method == Method::MergePatch) return Json(merge::apply_merge_patch(arena, object, patch)).text();
    return Json(merge::apply_strategic_patch(arena, object, patch,
                                             merge::Type::built_in(type, call.cluster().release())))
        .text();
  } catch (const ReadError& error) {
    throw bad_request(concat("error decoding patch: ", error.what()));
  } catch (const merge::Error& error) {
    const auto code = static_cast<int>(error.status);
    throw Refusal(code, code == 500 ? "" : reason_of_code(code), error.what());
  }
}

// One create, replace or patch. Another writer can come between only while a webhook is called, and then it starts
// anew.
class Write {
 public:
  explicit Write(Call& call) : call_(call), cluster_(call.cluster()), resource_(*call.resource), options_(call) {}

  HttpResponse create() {
    const auto sent = read_sent_object(call_, call_.http.body, call_.http.content_type());
    const bool is_generated = text_at(sent->root, "metadata.name").empty();
    for (int tries = is_generated ? kTriesOfGeneratedName : 1; tries > 0; --tries) {
      Turn turn(cluster_);
      if (attempt(turn, Method::Create, *sent, nullptr, nullptr)) break;
    }
    if (stored_ == nullptr) throw already_exists(resource_.topic(name_));
    return answer();
  }

  HttpResponse replace() {
    const auto sent = read_sent_object(call_, call_.http.body, call_.http.content_type());
    check_name(call_, *sent);
    const bool may_create = resource_.has(kCreatesOnUpdate) && call_.route.subresource.empty();
    return update(may_create, sent.get(), [&](Turn& turn, const StoredPtr& previous, const Document* live) {
      check_uid(*sent, previous);
      check_version(*sent, previous, resource_.has(kNeedsVersionToUpdate) && !is_scale());
      return attempt(turn, Method::CreateOrReplace, *sent, previous, live);
    });
  }

  HttpResponse apply() {
    const auto sent = read_applied();
    return update(call_.route.subresource.empty(), nullptr,
                  [&](Turn& turn, const StoredPtr& previous, const Document* live) {
                    const bool is_named = previous == nullptr || !text_at(sent->root, "metadata.name").empty();
                    if (is_named) check_name(call_, *sent);
                    if (!is_named) give_name(*sent);
                    check_version(*sent, previous, false, live);
                    return attempt(turn, Method::ServerSideApply, *sent, previous, live);
                  });
  }

  HttpResponse patch(Method method) {
    return update(false, nullptr, [&](Turn& turn, const StoredPtr& previous, const Document* live) {
      const std::string json =
          patched_json(call_, method, is_scale() ? scale_json(resource_, live->source.json) : live->source.json);
      const auto sent = read_sent_object(call_, json, kJsonType);
      check_name(call_, *sent);
      check_version(*sent, previous, resource_.has(kNeedsVersionToUpdate) && !is_scale());
      return attempt(turn, Method::Replace, *sent, previous, live);
    });
  }

 private:
  bool is_scale() const { return call_.route.subresource == "scale"; }
  bool is_service() const { return resource_.is("", "Service"); }

  // An apply must say what it is itself.
  std::shared_ptr<Document> read_applied() const {
    const TypeName wanted = type_name_of(resource_, call_.route.subresource);
    const auto sent = read_body(call_.http.body, kYamlType, {});
    if (text_at(sent->root, "apiVersion") != wanted.api_version || text_at(sent->root, "kind") != wanted.kind)
      throw bad_request(
          concat("an apply to this path must have the apiVersion ", wanted.api_version, " and the kind ", wanted.kind));
    check_namespace(call_, sent->root);
    return sent;
  }

  void give_name(Document& sent) const {
    Tree named(sent.root);
    named.set("metadata.name", call_.route.name);
    sent.root = sent.objects[0].value = read_json(sent.arena, sent.arena.copy(named.text()), sent.root.type());
  }

  void check_uid(const Document& sent, const StoredPtr& previous) const {
    const std::string_view uid = text_at(sent.root, "metadata.uid");
    if (uid.empty() || (previous != nullptr && uid == previous->uid)) return;
    check_decodes(call_, options_, sent);
    throw conflict(resource_.topic(call_.route.name),
                   concat("Precondition failed: no object has this name and the UID ", quote(uid)));
  }

  void check_version(const Document& sent, const StoredPtr& previous, bool is_required,
                     const Document* applied_to = nullptr) const {
    if (previous == nullptr) return;
    const std::string_view text = text_at(sent.root, "metadata.resourceVersion");
    const uint64_t version = parse_resource_version(text, 500);
    if (version == 0 ? !is_required : version == previous->version) return;
    applied_to != nullptr ? check_merges(call_, options_, sent, *applied_to) : check_decodes(call_, options_, sent);
    const Topic topic = resource_.topic(call_.route.name);
    if (version == 0)
      throw invalid(topic, {cause(Reason::Invalid, "metadata.resourceVersion", "must be specified for an update")});
    throw stale(topic);
  }

  template <class Attempt>
  HttpResponse update(bool may_create, const Document* replacement, const Attempt& attempt_on) {
    for (Turn turn(cluster_); stored_ == nullptr;) {
      const StoredPtr previous = cluster_.storage.get(call_.key());
      if (previous == nullptr && !may_create) {
        if (replacement != nullptr) check_decodes(call_, options_, *replacement);
        throw not_found(resource_.topic(call_.route.name));
      }
      if (previous == nullptr) {
        authorize_creation(call_);
        // Admission may have given it the name of another object, and would do so again.
        if (!attempt_on(turn, nullptr, nullptr) && name_ != call_.route.name)
          throw already_exists(resource_.topic(name_));
        continue;
      }
      const std::string live = is_service() ? previous->json : read_in_turn(call_, turn, previous);
      attempt_on(turn, previous, document_of_json(live, type_name_of(resource_, "")).get());
    }
    return answer();
  }

  // False if what the storage holds under the object's name is not `previous`, or no longer.
  bool attempt(Turn& turn, Method method, const Document& sent, const StoredPtr& previous, const Document* live) {
    if (previous == nullptr) check_kind_takes_objects();
    // What the write leaves alone must not pass through a version that cannot hold it.
    const bool is_kept_otherwise = previous != nullptr && resource_.custom == nullptr &&
                                   previous->key.group == resource_.group &&
                                   previous->api_version != resource_.api_version;
    const auto kept =
        is_kept_otherwise ? document_of_json(previous->json, {previous->api_version, resource_.kind}) : nullptr;
    Arena arena;
    const Outcome outcome = judge(turn, arena, method, sent, previous.get(), is_kept_otherwise ? kept.get() : live);
    if (is_scale() && resource_.custom == nullptr) check_uid(sent, previous);
    code_ = previous == nullptr ? 201 : 200;
    std::optional<Tree> object(std::in_place, outcome.kept.is_absent() ? outcome.stored : outcome.kept);
    if (is_service() && call_.route.subresource.empty()) {
      cluster_.allocator.fill(cluster_, *object, previous.get(), options_.is_dry_run);
      keep_hidden_fields(*object, sent.root,
                         method == Method::ServerSideApply && live != nullptr ? live->root : Value());
    }
    if (previous == nullptr) finish_new(*object, method);
    if (needs_conversion_to_store(resource_)) {
      const std::string json = turn.step_aside([&] { return convert_to_store(cluster_, resource_, *object); });
      object.emplace(json, resource_.custom != nullptr ? schema::kAnyType : TypeName{"v1", "Event"}.type());
    }

    name_ = (*object)["metadata.name"].as_string();
    if (cluster_.storage.get(resource_.key(call_.space(), name_)) != previous) return false;
    if (options_.is_dry_run) {
      stored_ = std::make_shared<const Stored>(*object, resource_.loader);
    } else if (previous == nullptr) {
      // The CRD may have been deleted while a webhook was called.
      if (turn.has_stepped_aside()) check_kind_takes_objects();
      stored_ = put_object(cluster_, call_.agenda, *object, resource_.loader);
      if (is_completed_when_read(resource_, sent.root)) cluster_.incomplete.insert(stored_->uid);
    } else if (outcome.operation == Operation::Unchanged) {
      stored_ = touch(previous);
    } else {
      stored_ = update_object(cluster_, call_.agenda, previous, *object, resource_.loader);
    }
    if (!options_.is_dry_run) charge_quotas(outcome.admission.claims.charges);
    return true;
  }

  StoredPtr touch(const StoredPtr& previous) {
    if (!previous->is_deleting && !cluster_.incomplete.contains(previous->uid)) return previous;
    Tree same = previous->tree();
    return update_object(cluster_, call_.agenda, previous, same, previous->loader);
  }

  // A Service is given its addresses and ports before it is checked, so what it cannot have is told first.
  Outcome judge(Turn& turn, Arena& arena, Method method, const Document& sent, const Stored* previous,
                const Document* live) {
    try {
      return judge_write(call_, turn, arena, options_, method, sent, live);
    } catch (const Refusal& refusal) {
      if (!is_service() || !call_.route.subresource.empty() || refusal.code != 422) throw;
      if (const Value prepared = prepare_unchecked(call_, arena, options_, method, sent, live); !prepared.is_absent()) {
        Tree service(prepared);
        cluster_.allocator.fill(cluster_, service, previous, options_.is_dry_run);
      }
      throw;
    }
  }

  void check_kind_takes_objects() const {
    if (resource_.custom == nullptr) return;
    const StoredPtr definition = cluster_.storage.get(resource_.custom->source->key);
    if (definition == nullptr) throw no_such_path();
    if (definition->is_deleting)
      throw forbidden(resource_.topic(call_.route.name),
                      "create not allowed while custom resource definition is terminating");
  }

  // What only a server that knows its sender and its storage can do.
  void finish_new(Tree& object, Method method) const {
    const std::string_view version = object["metadata.resourceVersion"].as_string();
    const bool is_versioned = parse_int64(version).value_or(0) > 0;
    if (is_versioned && method == Method::Create && !options_.is_dry_run)
      throw Refusal(500, "", "resourceVersion should not be set on objects to be created");
    if (!resource_.is("certificates.k8s.io", "CertificateSigningRequest")) return;
    const Tree sender(call_.sender.as_json().text(), schema::kAnyType);
    for (const std::string_view field : {"username", "uid", "groups", "extra"})
      object.set(concat("spec.", field), sender[field]);
    const std::string pem = base64_decode(object["spec.request"].as_string()).value_or("");
    const std::vector<PemBlock> blocks = pem_blocks(pem);
    if (cluster_.verify_signature && !blocks.empty() && !cluster_.verify_signature(blocks[0].bytes)) {
      throw invalid(resource_.kind_topic(object["metadata.name"].as_string()),
                    {cause(Reason::Invalid, "spec.request", "its signature is not that of its own key")});
    }
  }

  void charge_quotas(const std::vector<admission::Charge>& charges) {
    std::map<std::string_view, std::map<std::string_view, Json>> uses;
    for (const admission::Charge& charge : charges) {
      if (charge.amount.sign() > 0) uses[charge.quota][charge.resource] = (charge.used + charge.amount).to_string();
    }
    for (auto& [name, used] : uses) {
      const StoredPtr quota =
          cluster_.storage.get({"", "ResourceQuota", std::string(call_.space()), std::string(name)});
      if (quota == nullptr) continue;
      Tree tree = quota->tree();
      for (const Entry& entry : tree["status.used"].entries()) used.emplace(entry.key.as_string(), entry.value);
      tree.set("status.used", Json::object({used.begin(), used.end()}));
      update_object(cluster_, call_.agenda, quota, tree, quota->loader);
    }
  }

  HttpResponse answer() const {
    std::string json = read_as(cluster_, resource_, stored_);
    return call_.answer(code_, is_scale() ? scale_json(resource_, json) : std::move(json));
  }

  Call& call_;
  Cluster& cluster_;
  const Resource& resource_;
  const WriteOptions options_;
  std::string name_;
  StoredPtr stored_;
  int code_ = 200;
};

}  // namespace

void check_namespace(const Call& call, Value object) {
  const std::string_view space = text_at(object, "metadata.namespace");
  if (call.resource->is_namespaced && !space.empty() && space != call.space())
    throw bad_request(
        concat("the object is in the namespace ", quote(space), ", and the path in ", quote(call.space())));
}

std::shared_ptr<Document> read_sent_object(const Call& call, std::string_view body, std::string_view content_type) {
  const TypeName wanted = type_name_of(*call.resource, call.route.subresource);
  std::shared_ptr<Document> sent = read_body(body, content_type, wanted);
  const Object& object = sent->objects[0];
  if (object.api_version != wanted.api_version || object.kind != wanted.kind) {
    if (wanted.type() == schema::kAnyType && object.api_version == wanted.api_version && !object.kind.empty()) {
      throw invalid({call.resource->group, std::string(object.kind), std::string(text_at(sent->root, "metadata.name"))},
                    {cause(Reason::Invalid, "kind", concat("this path takes a ", wanted.kind))});
    }
    throw bad_request(concat("this path takes a ", wanted.kind, " of ", wanted.api_version,
                             ", and the body has the kind ", quote(object.kind), " and the apiVersion ",
                             quote(object.api_version)));
  }
  check_namespace(call, sent->root);
  return sent;
}

HttpResponse create_object(Call& call) { return Write(call).create(); }

HttpResponse replace_object(Call& call) { return Write(call).replace(); }

HttpResponse patch_object(Call& call) {
  const std::optional<Method> method = patch_method(call);
  if (!method) {
    throw Refusal(415, reason_of_code(415),
                  concat("send a patch as application/json-patch+json, application/merge-patch+json",
                         call.resource->custom == nullptr ? ", application/strategic-merge-patch+json" : "",
                         " or application/apply-patch+yaml"));
  }
  return *method == Method::ServerSideApply ? Write(call).apply() : Write(call).patch(*method);
}

}  // namespace kubelith::api
