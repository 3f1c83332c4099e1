#include "core/api/review_exchange.h"

#include "core/api/chance.h"
#include "core/base/base64.h"
#include "core/base/ip.h"
#include "core/base/url.h"
#include "core/codec/json_reader.h"

namespace kubelith::api {
namespace {

bool is_on_loopback(const Url& url) {
  const std::optional<IpAddress> address = IpAddress::parse(url.hostname());
  return url.scheme == "https" && !url.user && (address ? address->is_loopback() : url.hostname() == "localhost");
}

std::string_view review_version_among(const std::vector<std::string_view>& offered) {
  for (const std::string_view version : offered) {
    if (version == "v1" || version == "v1beta1") return version;
  }
  throw CallFailure("it takes neither v1 nor v1beta1 of the review");
}

}  // namespace

ReviewExchange::ReviewExchange(store::KindName kind, const std::vector<std::string_view>& offered_versions)
    : kind_(kind.kind), api_version_(concat(kind.group, '/', review_version_among(offered_versions))) {}

Value ReviewExchange::post(const Cluster& cluster, Arena& arena, Value client_config, Json::Members request,
                           int timeout_seconds) const {
  const std::optional<Url> url = Url::parse(text_at(client_config, "url"));
  if (!url || !is_on_loopback(*url))
    throw CallFailure("kubelith calls only webhooks whose clientConfig has a url on loopback");
  const std::string uid = new_uid();
  request.emplace(request.begin(), "uid", uid);
  WebhookCall call{
      concat("https://", url->host, url->path.empty() ? "/" : url->escaped_path(), "?timeout=", timeout_seconds, 's'),
      base64_decode(text_at(client_config, "caBundle")).value_or(""),
      Json::object({{"kind", kind_}, {"apiVersion", api_version_}, {"request", Json::object(request)}}).text(),
      timeout_seconds};
  if (cluster.call_webhook) cluster.call_webhook(call);
  if (call.code == 0) throw CallFailure(call.answer);
  if (call.code < 200 || call.code > 206) throw CallFailure(concat("it answered with the HTTP status ", call.code));
  try {
    return response_in(read_json(arena, arena.copy(call.answer)), uid);
  } catch (const ReadError& error) {
    throw CallFailure(concat("its answer is no JSON: ", error.what()));
  }
}

Value ReviewExchange::response_in(Value answer, std::string_view uid) const {
  const Value response = answer.get("response");
  if (!response.is(Value::Kind::Map)) throw CallFailure("its answer has no response");
  if (!is_strict()) return response;
  if (text_at(response, "uid") != uid) throw CallFailure("its response does not have the uid of the request");
  if (text_at(answer, "apiVersion") != api_version_ || text_at(answer, "kind") != kind_)
    throw CallFailure(concat("its answer must have the apiVersion ", api_version_, " and the kind ", kind_));
  return response;
}

}  // namespace kubelith::api
