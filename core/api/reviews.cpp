// The questions that a server answers and does not store: reviews of access and of tokens, and requests for a token.
#include <algorithm>

#include "core/api/access.h"
#include "core/api/chance.h"
#include "core/api/judging.h"
#include "core/api/writing.h"

namespace kubelith::api {
namespace {

admission::User user_in(Value spec) {
  const std::vector<std::string_view> groups = texts_at(spec, "groups");
  return {std::string(text_at(spec, "user")), {groups.begin(), groups.end()}};
}

Json access_status(const Cluster& cluster, const admission::User& user, Value spec) {
  const Value of = spec.get("resourceAttributes");
  const admission::Access access = of.is_absent()
                                       ? admission::Access{.verb = text_at(spec, "nonResourceAttributes.verb"),
                                                           .path = text_at(spec, "nonResourceAttributes.path")}
                                       : admission::Access{text_at(of, "verb"),
                                                           text_at(of, "group"),
                                                           text_at(of, "resource"),
                                                           text_at(of, "subresource"),
                                                           text_at(of, "namespace"),
                                                           text_at(of, "name"),
                                                           {}};
  const admission::Decision decision = decide(cluster, user, access);
  return Json::object(
      {{"allowed", decision.answer == admission::Decision::Allowed}, {"reason", Json(decision.reason).or_absent()}});
}

Json rules_status(const Cluster& cluster, const admission::User& user, std::string_view space) {
  const auto still = cluster.storage.hold_still();
  const admission::Rights rights(cluster.storage, cluster.release(), cluster.settings.admission, user);
  std::vector<Json> of_resources;
  std::vector<Json> of_paths;
  for (const rbac::v1::PolicyRule rule : rights.rules_in(space).rules) {
    const auto member = [&](std::string_view name) { return std::pair(name, Json(rule.raw().get(name))); };
    if (!rule.resources().empty())
      of_resources.push_back(
          Json::object({member("verbs"), member("apiGroups"), member("resources"), member("resourceNames")}));
    if (!rule.raw().get("nonResourceURLs").items().empty())
      of_paths.push_back(Json::object({member("verbs"), member("nonResourceURLs")}));
  }
  return Json::object(
      {{"resourceRules", Json::list(of_resources)}, {"nonResourceRules", Json::list(of_paths)}, {"incomplete", false}});
}

Json token_status(Cluster& cluster, Value spec) {
  if (text_at(spec, "token").empty()) throw bad_request("a TokenReview needs a token");
  std::vector<std::string_view> audiences = texts_at(spec, "audiences");
  const std::optional<Sender> holder = holder_of(cluster, text_at(spec, "token"), audiences);
  if (!holder) return Json::object({{"user", Json::object({})}, {"error", "invalid bearer token"}});
  std::erase_if(audiences, [&](std::string_view one) { return !holder_of(cluster, text_at(spec, "token"), {one}); });
  if (audiences.empty()) audiences.push_back(kServerAudience);
  return Json::object({{"authenticated", true}, {"user", holder->as_json()}, {"audiences", Json::list_of(audiences)}});
}

Json status_of_review(const Call& call, Value spec) {
  const std::string& kind = call.resource->kind;
  if (kind == "SelfSubjectReview") return Json::object({{"userInfo", call.sender.as_json()}});
  if (kind == "TokenReview") return token_status(call.cluster(), spec);
  if (kind == "SelfSubjectRulesReview")
    return rules_status(call.cluster(), call.sender.user, text_at(spec, "namespace"));
  return access_status(call.cluster(), kind == "SelfSubjectAccessReview" ? call.sender.user : user_in(spec), spec);
}

// It has the form of a JWT, for clients that read its claims. Its last part is a secret that only this server knows.
std::string spell_token(const IssuedToken& issued, const Stored& account) {
  const Json of_account = Json::object({{"name", account.key.name}, {"uid", account.uid}});
  const Json claims =
      Json::object({{"aud", Json::list_of(issued.audiences)},
                    {"exp", issued.expiry.seconds},
                    {"iat", now().seconds},
                    {"iss", kServerAudience},
                    {"kubernetes.io", Json::object({{"namespace", account.key.space}, {"serviceaccount", of_account}})},
                    {"sub", issued.sender.user.name}});
  return concat(base64_for_url(R"({"alg":"HS256"})"), '.', base64_for_url(claims.text()), '.', new_token());
}

void fill_in_token_request(Tree& request) {
  constexpr int64_t kUsualLife = 3600;
  const Value audiences = request["spec.audiences"];
  if (!is_there(audiences) || (audiences.is(Value::Kind::List) && audiences.items().empty()))
    request.set("spec.audiences", Json::list({kServerAudience}));
  if (!is_there(request["spec.expirationSeconds"])) request.set("spec.expirationSeconds", kUsualLife);
}

void bind_token(const Call& call, Tree& request, IssuedToken& issued) {
  const Value reference = request["spec.boundObjectRef"];
  if (!is_there(reference)) return;
  const std::string kind(text_at(reference, "kind"));
  if (kind != "Pod" && kind != "Secret" && kind != "Node")
    throw bad_request("a token can be bound to a Pod, a Secret or a Node");
  const Key key{"", kind, kind == "Node" ? "" : call.route.space, std::string(text_at(reference, "name"))};
  const StoredPtr object = call.cluster().storage.get(key);
  const Topic topic{"", ascii_lower(kind) + 's', key.name};
  if (object == nullptr) throw not_found(topic);
  if (!text_at(reference, "uid").empty() && text_at(reference, "uid") != object->uid)
    throw conflict(topic, "it has another UID");
  issued.bound_to.emplace_back(key, object->uid);
}

}  // namespace

HttpResponse answer_review(Call& call) {
  const WriteOptions options(call);
  const auto sent = read_sent_object(call, call.http.body, call.http.content_type());
  Arena arena;
  const auto judged = [&] {
    Turn turn(call.cluster());
    return judge_write(call, turn, arena, options, Method::Create, *sent, nullptr).stored;
  };
  Tree review(judged());
  if (call.resource->kind == "LocalSubjectAccessReview" && !review["spec.resourceAttributes"].is_absent())
    review.set("spec.resourceAttributes.namespace", call.space());
  const bool is_repeated = call.resource->kind != "SelfSubjectRulesReview";
  review.set("status", status_of_review(call, (is_repeated ? review.root() : sent->root).get("spec")));
  return call.answer(201, review.text());
}

HttpResponse issue_token(Call& call) {
  constexpr int64_t kShortestLife = 600;
  constexpr int64_t kLongestLife = int64_t{1} << 32;
  const WriteOptions options(call);
  const auto sent = read_sent_object(call, call.http.body, call.http.content_type());
  const StoredPtr account = call.existing();
  Tree given(sent->root);
  if (given["metadata.name"].as_string().empty()) given.set("metadata.name", account->key.name);
  if (given["metadata.name"].as_string() != account->key.name) {
    throw invalid({"authentication.k8s.io", "TokenRequest", account->key.name},
                  {cause(Reason::Invalid, "metadata.name", "leave this out, or give the service account's name")});
  }
  fill_in_token_request(given);
  Tree request(admit_action(call, options, given), sent->root.type());
  fill_in_token_request(request);
  const int64_t life = request["spec.expirationSeconds"].as_int();
  if (life < kShortestLife || life > kLongestLife) {
    throw invalid(
        {"authentication.k8s.io", "TokenRequest", ""},
        {cause(Reason::Invalid, "spec.expirationSeconds", "ask for 10 minutes at least, and 2^32 seconds at most")});
  }
  const std::vector<std::string_view> audiences = texts_at(request.root(), "spec.audiences");
  IssuedToken issued{
      .sender = {admission::authenticated(admission::service_account(account->key.space, account->key.name)),
                 account->uid},
      .audiences = {audiences.begin(), audiences.end()},
      .expiry = {now().seconds + life, 0},
      .bound_to = {{account->key, account->uid}}};
  bind_token(call, request, issued);

  const std::string token = spell_token(issued, *account);
  request.set("metadata", Json::object({{"name", account->key.name},
                                        {"namespace", account->key.space},
                                        {"creationTimestamp", format_rfc3339(now())}}));
  request.set("status", Json::object({{"token", token}, {"expirationTimestamp", format_rfc3339(issued.expiry)}}));
  const std::lock_guard lock(call.cluster().tokens_mutex);
  call.cluster().tokens.emplace(token, std::move(issued));
  return call.answer(201, request.text());
}

}  // namespace kubelith::api
