// Calls to the admission webhooks that a test has registered.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/api/judging.h"

namespace kubelith::admission {
struct Webhook;
}

namespace kubelith::api {

// Those of one request. A webhook's refusal is thrown.
class AdmissionWebhooks {
 public:
  // `options` gives the request's options, as a webhook is told them.
  AdmissionWebhooks(Call& call, Turn& turn, std::function<Json()> options)
      : call_(call), turn_(turn), options_(std::move(options)) {}

  void mutate(admission::Request& request) const;
  void validate(admission::Request& request) const;

 private:
  // Whether it changed the object.
  bool consult(admission::Request& request, const admission::Webhook& webhook, std::string_view api_version,
               bool may_patch) const;
  Json::Members review_request(admission::Request& request, std::string_view api_version, const Json& object) const;
  Json in_version(admission::Request& request, bool is_previous, std::string_view api_version) const;
  void apply_patch(admission::Request& request, const Json& object, std::string_view api_version, Value patch) const;

  Call& call_;
  Turn& turn_;
  std::function<Json()> options_;
};

// Whether any is registered that a request might have to wait for.
bool has_webhooks(const Cluster& cluster);

}  // namespace kubelith::api
