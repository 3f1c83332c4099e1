// One review, posted to a webhook that a test has registered. Only loopback is ever called.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "core/api/cluster.h"

namespace kubelith::api {

// A call that could not be made, or an answer that is no review. A webhook's failure policy says what follows.
class CallFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// All of it throws CallFailure.
class ReviewExchange {
 public:
  // It is in the first of the webhook's versions that the server has.
  ReviewExchange(store::KindName kind, const std::vector<std::string_view>& offered_versions);

  // In v1beta1, the server checks next to nothing of an answer.
  bool is_strict() const { return api_version_.ends_with("/v1"); }

  // `request` is given its uid here. Gives the `response` of the answer. No lock may be held.
  Value post(const Cluster& cluster, Arena& arena, Value client_config, Json::Members request,
             int timeout_seconds) const;

 private:
  Value response_in(Value answer, std::string_view uid) const;

  std::string_view kind_;
  std::string api_version_;
};

}  // namespace kubelith::api
