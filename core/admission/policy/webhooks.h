// Which of a cluster's webhooks the server would call for a request. Nothing here calls one.
#pragma once

#include "core/admission/policy/policies.h"

namespace kubelith::admission {

// The views last as long as the store's items.
struct Webhook {
  const store::Item* configuration;
  View whole;
  std::string_view name;
  registration::WebhookClientConfig client;
  int64_t timeout_seconds;
  bool ignores_failures;
  bool is_reinvoked;
};

class Webhooks {
 public:
  static std::shared_ptr<const Webhooks> of(const Request& request, Phase phase);

  // In the order of calling: by the name of the configuration, then as listed.
  size_t size() const { return entries_.size(); }
  const Webhook& operator[](size_t position) const { return entries_[position].webhook; }

  // The apiVersion in which that webhook would be sent the object as it is now, or empty if it would not be called.
  // A match condition that fails may refuse the request. For the review's `request`, see describe_request().
  std::string_view version_to_send(size_t position, Request& request) const;

 private:
  struct Entry {
    Webhook webhook;
    List<registration::MatchCondition> conditions;
    mutable Once once;
    mutable std::unique_ptr<Script> script;
  };

  Webhooks(const store::Store& store, Phase phase);
  template <class Configuration>
  void add(const store::Item& item);
  static bool meets_conditions(const Entry& entry, Request& request, std::string_view api_version);

  Phase phase_;
  std::deque<Entry> entries_;
};

}  // namespace kubelith::admission
