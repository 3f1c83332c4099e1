#include "core/api/webhooks.h"

#include <exception>

#include "core/admission/policy/inputs.h"
#include "core/admission/policy/webhooks.h"
#include "core/api/conversion_webhook.h"
#include "core/api/review_exchange.h"
#include "core/api/writing.h"
#include "core/base/base64.h"
#include "core/codec/json_reader.h"
#include "core/merge/patch.h"

namespace kubelith::api {
namespace {

constexpr store::KindName kMutatingKind{"admissionregistration.k8s.io", "MutatingWebhookConfiguration"};
constexpr store::KindName kValidatingKind{"admissionregistration.k8s.io", "ValidatingWebhookConfiguration"};

void check_response(Value response, bool is_strict, bool may_patch) {
  const Value allowed = response.get("allowed");
  if (is_there(allowed) && !allowed.is(Value::Kind::Bool)) throw CallFailure("`allowed` must be true or false");
  const Value patch = response.get("patch");
  if (is_there(patch) && (!patch.is(Value::Kind::String) || !base64_decode(patch.as_string())))
    throw CallFailure("`patch` must be in base64");
  if (!is_strict) return;
  const bool has_patch = !patch.as_string().empty();
  if (has_patch && !may_patch) throw CallFailure("a validating webhook may give no patch");
  if (has_patch != is_there(response.get("patchType"))) throw CallFailure("`patch` and `patchType` must come together");
}

// Absent if the response has none.
Value patch_in(Arena& arena, Value response, bool is_strict) {
  const std::string json = base64_decode(text_at(response, "patch")).value_or("");
  if (json.empty()) return {};
  if (is_strict && text_at(response, "patchType") != "JSONPatch") throw CallFailure("the only patchType is JSONPatch");
  try {
    const Value patch = read_json(arena, arena.copy(json));
    if (is_there(patch) && !patch.is(Value::Kind::List)) throw CallFailure("its patch is no list of operations");
    return patch;
  } catch (const ReadError& error) {
    throw CallFailure(concat("its patch is no JSON: ", error.what()));
  }
}

// A webhook may be built for a newer release than the server's. Unlike a policy, it is not refused for that.
void drop_unknown_fields(Value value, Release release) {
  for (const Value item : value.items()) drop_unknown_fields(item, release);
  for (const Entry& entry : value.entries()) drop_unknown_fields(entry.value, release);
  if (!value.is(Value::Kind::Record)) return;
  value.unknown_fields() = {};
  const std::span<const schema::Field> fields = schema::type(value.type()).fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].releases.contains(release)) value.fields()[i] = {};
    drop_unknown_fields(value.fields()[i], release);
  }
}

Refusal denial_of(std::string_view webhook, Value status) {
  const std::string_view why =
      text_at(status, "message").empty() ? text_at(status, "reason") : text_at(status, "message");
  const int64_t code = status.get("code").as_int();
  const Value details = status.get("details");
  Refusal refusal(code >= 400 && code < 600 ? static_cast<int>(code) : 400, text_at(status, "reason"),
                  concat("admission webhook \"", webhook, "\" denied the request",
                         why.empty() ? " without explanation" : ": ", why),
                  {std::string(text_at(details, "group")), std::string(text_at(details, "kind")),
                   std::string(text_at(details, "name"))});
  for (const Value one : details.get("causes").items()) {
    refusal.causes.push_back({std::string(text_at(one, "reason")), std::string(text_at(one, "message")),
                              std::string(text_at(one, "field"))});
  }
  return refusal;
}

}  // namespace

void AdmissionWebhooks::mutate(admission::Request& request) const {
  if (request.store.revision(kMutatingKind) == 0 || request.is_reinvocation || request.checker().error_count() > 0)
    return;
  const auto webhooks = admission::Webhooks::of(request, admission::Phase::Mutating);
  std::vector<size_t> repeatable;
  size_t outdated = 0;  // how many of those have not seen the latest change
  for (size_t i = 0; i < webhooks->size(); ++i) {
    const std::string_view version = webhooks->version_to_send(i, request);
    if (version.empty()) continue;
    if (consult(request, (*webhooks)[i], version, true)) outdated = repeatable.size();
    if ((*webhooks)[i].is_reinvoked) repeatable.push_back(i);
  }
  for (size_t i = 0; i < outdated; ++i) {
    const std::string_view version = webhooks->version_to_send(repeatable[i], request);
    if (!version.empty() && consult(request, (*webhooks)[repeatable[i]], version, true)) outdated = repeatable.size();
  }
}

void AdmissionWebhooks::validate(admission::Request& request) const {
  if (request.store.revision(kValidatingKind) == 0 || request.checker().error_count() > 0) return;
  const auto webhooks = admission::Webhooks::of(request, admission::Phase::Validating);
  // The server calls them all at once, so one's refusal keeps no other from being called.
  std::exception_ptr first_refusal;
  for (size_t i = 0; i < webhooks->size(); ++i) {
    const std::string_view version = webhooks->version_to_send(i, request);
    try {
      if (!version.empty()) consult(request, (*webhooks)[i], version, false);
    } catch (const Refusal&) {
      if (first_refusal == nullptr) first_refusal = std::current_exception();
    }
  }
  if (first_refusal != nullptr) std::rethrow_exception(first_refusal);
}

Json AdmissionWebhooks::in_version(admission::Request& request, bool is_previous, std::string_view api_version) const {
  const Resource& resource = *call_.resource;
  const bool needs_webhook =
      resource.custom != nullptr && resource.custom->converts_by_webhook && api_version != request.api_version;
  const std::string_view own = needs_webhook ? request.api_version : api_version;
  const Value object = is_previous ? request.wire.previous(own) : request.wire.object(own);
  if (object.is_absent()) return Json::raw("null");
  if (!needs_webhook) return object;
  return Json::raw(turn_.step_aside(
      [&] { return convert_by_webhook(call_.cluster(), resource, {Json(object).text()}, api_version)[0]; }));
}

Json::Members AdmissionWebhooks::review_request(admission::Request& request, std::string_view api_version,
                                                const Json& object) const {
  Json::Members members;
  admission::describe_request(request, api_version, api_version)
      .for_each_member([&](std::string_view name, Value value) {
        if (name != "userInfo" && name != "options") members.emplace_back(name, value);
      });
  members.insert(members.end(), {{"userInfo", call_.sender.as_json()},
                                 {"object", object},
                                 {"oldObject", in_version(request, true, api_version)},
                                 {"options", options_()}});
  return members;
}

bool AdmissionWebhooks::consult(admission::Request& request, const admission::Webhook& webhook,
                                std::string_view api_version, bool may_patch) const {
  const Cluster& cluster = call_.cluster();
  if (cluster.exported_webhooks.contains(
          std::string(text_at(webhook.configuration->written().value, "metadata.uid")))) {
    call_.warn(concat("the cluster would call the webhook ", quote(webhook.name), ", which kubelith does not"));
    return false;
  }
  const Json object = in_version(request, false, api_version);
  Value patch;
  try {
    const ReviewExchange exchange({"admission.k8s.io", "AdmissionReview"},
                                  texts_at(webhook.whole.raw(), "admissionReviewVersions"));
    Json::Members asked = review_request(request, api_version, object);
    Arena arena;
    const Value response = turn_.step_aside([&] {
      return exchange.post(cluster, arena, webhook.client.raw(), std::move(asked),
                           static_cast<int>(webhook.timeout_seconds));
    });
    check_response(response, exchange.is_strict(), may_patch);
    for (const std::string_view warning : texts_at(response, "warnings")) call_.warn(std::string(warning));
    if (!response.get("allowed").as_bool()) throw denial_of(webhook.name, response.get("status"));
    if (may_patch) patch = patch_in(request.checker().arena(), response, exchange.is_strict());
  } catch (const CallFailure& failure) {
    if (webhook.ignores_failures) return false;
    throw internal_error(concat("failed calling webhook \"", webhook.name, "\": ", failure.what()));
  }
  if (patch.items().empty()) return false;
  apply_patch(request, object, api_version, patch);
  return Json(request.wire.object(api_version)).text() != object.text();
}

void AdmissionWebhooks::apply_patch(admission::Request& request, const Json& object, std::string_view api_version,
                                    Value patch) const {
  Arena& arena = request.checker().arena();
  std::string problem;
  try {
    if (!request.object.is_set()) throw internal_error("a webhook gave a patch for a request with no object");
    const Value before = read_json(arena, object.text());
    const Value after = merge::apply_json_patch(arena, before, patch);
    check_namespace(call_, after);
    std::string patched = Json(admission::with_namespace_of(arena, before, after)).text();
    const Resource& resource = *call_.resource;
    if (resource.custom != nullptr && resource.custom->converts_by_webhook && api_version != request.api_version) {
      patched = turn_.step_aside(
          [&] { return convert_by_webhook(call_.cluster(), resource, {patched}, request.api_version)[0]; });
      api_version = request.api_version;
    }
    const Value changed = read_json(arena, arena.copy(patched), TypeName{api_version, request.kind}.type());
    drop_unknown_fields(changed, call_.cluster().release());
    problem = request.wire.replace_object(changed, api_version);
  } catch (const ReadError& error) {
    problem = error.what();
  } catch (const merge::Error& error) {
    problem = error.what();
  }
  if (!problem.empty()) throw internal_error(concat("the patch of a webhook cannot be applied: ", problem));
}

bool has_webhooks(const Cluster& cluster) {
  const auto still = cluster.storage.hold_still();
  return cluster.storage.revision(kMutatingKind) != 0 || cluster.storage.revision(kValidatingKind) != 0 ||
         cluster.converts_by_webhook;
}

}  // namespace kubelith::api
