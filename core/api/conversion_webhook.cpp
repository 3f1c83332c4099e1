#include "core/api/conversion_webhook.h"

#include "core/api/review_exchange.h"

namespace kubelith::api {
namespace {

constexpr int kConversionTimeoutSeconds = 30;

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

std::vector<std::string> convert_by_webhook(Cluster& cluster, const Resource& resource,
                                            const std::vector<std::string>& objects, std::string_view api_version) {
  const Value webhook = at(resource.custom->definition, "spec.conversion.webhook");
  std::vector<Json> sent;
  sent.reserve(objects.size());
  for (const std::string& object : objects) sent.push_back(Json::raw(object));
  try {
    const ReviewExchange exchange({"apiextensions.k8s.io", "ConversionReview"},
                                  texts_at(webhook, "conversionReviewVersions"));
    Arena arena;
    const Value response =
        exchange.post(cluster, arena, webhook.get("clientConfig"),
                      {{"desiredAPIVersion", api_version}, {"objects", Json::list(sent)}}, kConversionTimeoutSeconds);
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
