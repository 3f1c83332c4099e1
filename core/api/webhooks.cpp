#include "core/api/webhooks.h"

#include <algorithm>

#include "core/admission/policy/inputs.h"
#include "core/admission/policy/webhooks.h"
#include "core/api/chance.h"
#include "core/base/base64.h"
#include "core/base/ip.h"
#include "core/base/url.h"
#include "core/codec/json_reader.h"
#include "core/merge/patch.h"

namespace kubelith::api {
namespace {

constexpr store::KindName kMutatingKind{"admissionregistration.k8s.io", "MutatingWebhookConfiguration"};
constexpr store::KindName kValidatingKind{"admissionregistration.k8s.io", "ValidatingWebhookConfiguration"};
constexpr int kConversionTimeoutSeconds = 30;

// A call that could not be made, or an answer that is no review. A webhook's failure policy says what follows.
class CallFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool is_on_loopback(const Url& url) {
  const std::optional<IpAddress> address = IpAddress::parse(url.hostname());
  return url.scheme == "https" && !url.user && (address ? address->is_loopback() : url.hostname() == "localhost");
}

// Posts a review, and gives the `response` of the answer.
Value exchange_review(const Cluster& cluster, Arena& arena, Value client, std::string review, std::string_view uid,
                      int timeout_seconds) {
  const std::optional<Url> url = Url::parse(text_at(client, "url"));
  if (!url || !is_on_loopback(*url))
    throw CallFailure("kubelith calls only webhooks whose clientConfig has a url on loopback");
  WebhookCall call{
      concat("https://", url->host, url->path.empty() ? "/" : url->escaped_path(), "?timeout=", timeout_seconds, 's'),
      base64_decode(text_at(client, "caBundle")).value_or(""), std::move(review), timeout_seconds};
  if (cluster.call_webhook) cluster.call_webhook(call);
  if (call.code == 0) throw CallFailure(call.answer);
  if (call.code < 200 || call.code > 206) throw CallFailure(concat("it answered with the HTTP status ", call.code));
  try {
    const Value response = read_json(arena, arena.copy(call.answer)).get("response");
    if (text_at(response, "uid") != uid) throw CallFailure("its answer has no response with the uid of the request");
    return response;
  } catch (const ReadError& error) {
    throw CallFailure(concat("its answer is no JSON: ", error.what()));
  }
}

std::string_view review_version_among(const std::vector<std::string_view>& offered) {
  for (const std::string_view version : offered) {
    if (version == "v1" || version == "v1beta1") return version;
  }
  throw CallFailure("it takes neither v1 nor v1beta1 of the review");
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

// A conversion may change labels and annotations, and nothing else of the metadata.
std::string checked_conversion(Value converted, const Tree& original, std::string_view api_version) {
  if (text_at(converted, "apiVersion") != api_version) throw CallFailure("it gave an object of another version");
  for (const std::string_view path : {"kind", "metadata.name", "metadata.namespace", "metadata.uid"}) {
    if (text_at(converted, path) != original[path].as_string()) throw CallFailure(concat("it changed the ", path));
  }
  Tree result(converted);
  result.set("metadata", original["metadata"]);
  for (const std::string_view path : {"metadata.labels", "metadata.annotations"}) result.set(path, at(converted, path));
  return result.text();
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
  for (size_t i = 0; i < webhooks->size(); ++i) {
    const std::string_view version = webhooks->version_to_send(i, request);
    if (!version.empty()) consult(request, (*webhooks)[i], version, false);
  }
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

std::string AdmissionWebhooks::review_for(admission::Request& request, const admission::Webhook& webhook,
                                          std::string_view api_version, std::string_view uid,
                                          const Json& object) const {
  Json::Members members{{"uid", uid}};
  admission::describe_request(request, api_version, api_version)
      .for_each_member([&](std::string_view name, Value value) {
        if (name != "uid" && name != "userInfo" && name != "options" && name != "object" && name != "oldObject")
          members.emplace_back(name, value);
      });
  members.insert(members.end(), {{"userInfo", call_.sender.as_json()},
                                 {"object", object},
                                 {"oldObject", in_version(request, true, api_version)},
                                 {"options", options_()}});
  const std::string_view version = review_version_among(texts_at(webhook.whole.raw(), "admissionReviewVersions"));
  return Json::object({{"kind", "AdmissionReview"},
                       {"apiVersion", concat("admission.k8s.io/", version)},
                       {"request", Json::object(members)}})
      .text();
}

bool AdmissionWebhooks::consult(admission::Request& request, const admission::Webhook& webhook,
                                std::string_view api_version, bool may_patch) const {
  const Cluster& cluster = call_.cluster();
  if (cluster.exported_webhooks.contains(
          std::string(text_at(webhook.configuration->written().value, "metadata.uid")))) {
    call_.warn(concat("the cluster would call the webhook ", quote(webhook.name), ", which kubelith does not"));
    return false;
  }
  const std::string uid = new_uid();
  const Json object = in_version(request, false, api_version);
  Arena arena;
  Value response;
  try {
    std::string review = review_for(request, webhook, api_version, uid, object);
    response = turn_.step_aside([&] {
      return exchange_review(cluster, arena, webhook.client.raw(), std::move(review), uid,
                             static_cast<int>(webhook.timeout_seconds));
    });
    if (!may_patch && !text_at(response, "patch").empty()) throw CallFailure("a validating webhook may give no patch");
  } catch (const CallFailure& failure) {
    if (webhook.ignores_failures) return false;
    throw internal_error(concat("failed calling webhook \"", webhook.name, "\": ", failure.what()));
  }
  for (const std::string_view warning : texts_at(response, "warnings")) call_.warn(std::string(warning));
  if (!response.get("allowed").as_bool()) throw denial_of(webhook.name, response.get("status"));
  if (text_at(response, "patch").empty()) return false;
  apply_patch(request, object, api_version, response);
  return Json(request.wire.object(api_version)).text() != object.text();
}

void AdmissionWebhooks::apply_patch(admission::Request& request, const Json& object, std::string_view api_version,
                                    Value response) const {
  Arena& arena = request.checker().arena();
  std::string problem;
  try {
    const Value patch = read_json(arena, arena.copy(base64_decode(text_at(response, "patch")).value_or("")));
    if (patch.is(Value::Kind::List) && patch.items().empty()) return;
    if (!request.object.is_set()) throw internal_error("a webhook gave a patch for a request with no object");
    std::string patched = Json(merge::apply_json_patch(arena, read_json(arena, object.text()), patch)).text();
    const Resource& resource = *call_.resource;
    if (resource.custom != nullptr && resource.custom->converts_by_webhook && api_version != request.api_version) {
      patched = turn_.step_aside(
          [&] { return convert_by_webhook(call_.cluster(), resource, {patched}, request.api_version)[0]; });
      api_version = request.api_version;
    }
    problem = request.wire.replace_object(
        read_json(arena, arena.copy(patched), TypeName{api_version, request.kind}.type()), api_version);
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

std::vector<std::string> convert_by_webhook(Cluster& cluster, const Resource& resource,
                                            const std::vector<std::string>& objects, std::string_view api_version) {
  const Value webhook = at(resource.custom->definition, "spec.conversion.webhook");
  const std::string uid = new_uid();
  std::vector<Json> sent;
  sent.reserve(objects.size());
  for (const std::string& object : objects) sent.push_back(Json::raw(object));
  try {
    const std::string_view version = review_version_among(texts_at(webhook, "conversionReviewVersions"));
    const Json request =
        Json::object({{"uid", uid}, {"desiredAPIVersion", api_version}, {"objects", Json::list(sent)}});
    const Json review = Json::object(
        {{"kind", "ConversionReview"}, {"apiVersion", concat("apiextensions.k8s.io/", version)}, {"request", request}});
    Arena arena;
    const Value response =
        exchange_review(cluster, arena, webhook.get("clientConfig"), review.text(), uid, kConversionTimeoutSeconds);
    if (text_at(response, "result.status") != "Success")
      throw CallFailure(std::string(text_at(response, "result.message")));
    const std::span<Value> converted = response.get("convertedObjects").items();
    if (converted.size() != objects.size()) throw CallFailure("it gave another number of objects than it was sent");
    std::vector<std::string> results;
    results.reserve(objects.size());
    for (size_t i = 0; i < objects.size(); ++i)
      results.push_back(checked_conversion(converted[i], Tree(objects[i], schema::kAnyType), api_version));
    return results;
  } catch (const CallFailure& failure) {
    throw Refusal(
        500, "",
        concat("conversion webhook for ", resource.group, ", Kind=", resource.kind, " failed: ", failure.what()));
  }
}

}  // namespace kubelith::api
