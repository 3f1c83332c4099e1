// All that one server holds. Its watches share it, since they may outlive the server.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "core/admission/plugin.h"
#include "core/api/allocation.h"
#include "core/api/resources.h"
#include "core/api/storage.h"
#include "core/base/time.h"

namespace kubelith::api {

// A POST of JSON to a webhook on loopback, and its answer.
struct WebhookCall {
  std::string url;
  std::string ca_bundle;
  std::string body;
  int timeout_seconds = 10;

  int code = 0;  // 0 if it could not be made, and then `answer` says why
  std::string answer = "this server was given no way to call webhooks";
};

struct ServerSettings {
  bool runs_controllers = false;
  bool runs_admission = true;
  bool requires_token = false;
  bool serves_all_apis = false;
  admission::Settings admission;
};

// Who sent a request.
struct Sender {
  admission::User user;
  std::string uid;
  std::map<std::string, std::vector<std::string>> extra;

  Json as_json() const;
};

struct IssuedToken {
  Sender sender;
  std::vector<std::string> audiences;
  Timestamp expiry;
  std::vector<std::pair<Key, std::string>> bound_to;  // with their uids; it ends with any of them
};

struct Cluster {
  Cluster(std::shared_ptr<const Validator> validator, ServerSettings settings);

  Release release() const { return validator->catalog().release(); }

  const ServerSettings settings;
  const std::shared_ptr<const Validator> validator;
  const std::shared_ptr<const store::Loader> loader;
  const std::string token;
  Resources resources;
  Storage storage;
  // These three are under the storage's lock for writing.
  Allocator allocator;
  std::set<std::string> incomplete;  // the uids of the objects that any write changes: see is_completed_when_read()
  // The namespaces and CRDs whose objects have all been deleted, and only wait for finalizers. Deleting the rest again
  // whenever one goes would take quadratic time.
  std::set<Key> swept;

  std::atomic<bool> converts_by_webhook = false;  // whether any CRD ever has

  std::mutex tokens_mutex;
  std::map<std::string, IssuedToken, std::less<>> tokens;

  // These are set before the first request.
  std::set<std::string> exported_webhooks;  // the uids of the configurations and CRDs whose webhooks are never called
  std::function<void(WebhookCall&)> call_webhook;
  std::function<bool(std::string_view der)> verify_signature;
};

// The objects that the server's own controllers must look at before a request is answered.
class Agenda {
 public:
  void add(const Key& key);
  std::optional<Key> take();

 private:
  std::deque<Key> order_;
  std::set<Key> keys_;
};

// Every write goes through these two, under the storage's lock for writing.
StoredPtr put_object(Cluster& cluster, Agenda& agenda, Tree& object, std::shared_ptr<const store::Loader> loader);
StoredPtr remove_object(Cluster& cluster, Agenda& agenda, const StoredPtr& object);

// Stores what has been made of `previous`, unless that is the same. If no more stands in the way of its deletion, it
// is removed instead. Gives what the client is answered with.
StoredPtr update_object(Cluster& cluster, Agenda& agenda, const StoredPtr& previous, Tree& object,
                        std::shared_ptr<const store::Loader> loader);

// Keeps `validator` alive.
std::shared_ptr<const store::Loader> loader_for(std::shared_ptr<const Validator> validator);

}  // namespace kubelith::api
