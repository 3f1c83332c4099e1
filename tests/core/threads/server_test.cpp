// Many watchers and writers on one server.
#include <gtest/gtest.h>
#include <kubelith.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace {

using Response = std::unique_ptr<kl_response, decltype(&kl_response_free)>;

constexpr std::string_view kMaps = "/api/v1/namespaces/default/configmaps";

class ServerTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(kl_server_new(nullptr, KL_SERVER_CONTROLLERS, &server_, nullptr), KL_OK); }
  void TearDown() override { kl_server_free(server_); }

  Response request(const char* method, const std::string& target, const std::string& body = "",
                   const char* headers = nullptr) const {
    kl_response* response = nullptr;
    kl_server_request(server_, method, target.c_str(), headers, body.data(), body.size(), &response, nullptr);
    return {response, kl_response_free};
  }

  Response send(const char* method, const std::string& rest, const std::string& body = "",
                const char* headers = nullptr) const {
    return request(method, std::string(kMaps) + rest, body, headers);
  }

  int post(const std::string& target, const std::string& yaml) const {
    return kl_response_code(request("POST", target, yaml, "Content-Type: application/yaml\n").get());
  }

  Response create(const std::string& name) const {
    return send("POST", "", R"({"metadata":{"name":")" + name + "\"}}");
  }

  Response set(const std::string& name, const std::string& key, const std::string& value) const {
    return send("PATCH", "/" + name, R"({"data":{")" + key + "\":\"" + value + "\"}}",
                "Content-Type: application/merge-patch+json\n");
  }

  kl_server* server_ = nullptr;
};

void add_versions(kl_str json, std::vector<uint64_t>& versions) {
  constexpr std::string_view kKey = R"("resourceVersion":")";
  const std::string_view text(json.data, json.size);
  for (size_t at = text.find(kKey); at != std::string_view::npos; at = text.find(kKey, at + 1))
    versions.push_back(std::strtoull(text.data() + at + kKey.size(), nullptr, 10));
}

// Of the first `count` events, or of all if the watch ends sooner.
std::vector<uint64_t> versions_of(kl_response* watch, size_t count) {
  std::vector<uint64_t> versions;
  for (int has_ended = 0; has_ended == 0 && versions.size() < count;) {
    kl_str bytes{};
    kl_response_next(watch, -1, &bytes, &has_ended, nullptr);
    add_versions(bytes, versions);
  }
  return versions;
}

TEST_F(ServerTest, WatchersSeeEveryWriteInOrder) {
  constexpr size_t kWatchers = 200;
  constexpr size_t kWriters = 16;
  constexpr size_t kWritesOfEach = 12;
  std::vector<uint64_t> start;
  add_versions(kl_response_body(create("shared").get()), start);
  const std::string query = "?watch=1&resourceVersion=" + std::to_string(start.at(0));

  std::vector<std::future<std::vector<uint64_t>>> watchers(kWatchers);
  std::vector<std::future<std::vector<uint64_t>>> writers(kWriters);
  for (auto& watcher : watchers)
    watcher =
        std::async(std::launch::async, [&] { return versions_of(send("GET", query).get(), kWriters * kWritesOfEach); });
  for (size_t number = 0; number < kWriters; ++number) {
    writers[number] = std::async(std::launch::async, [this, name = "w" + std::to_string(number)] {
      std::vector<uint64_t> versions;
      for (size_t i = 0; i < kWritesOfEach; ++i) {
        const std::string count = std::to_string(i);
        add_versions(kl_response_body((i % 2 == 0 ? create(name + "-" + count) : set("shared", name, count)).get()),
                     versions);
        EXPECT_EQ(kl_response_code(send("GET", "?limit=3").get()), 200);
      }
      return versions;
    });
  }

  std::vector<uint64_t> written;
  for (auto& writer : writers) {
    for (const uint64_t version : writer.get()) written.push_back(version);
  }
  EXPECT_EQ(written.size(), kWriters * kWritesOfEach);
  if (HasFailure()) kl_server_close(server_);
  std::sort(written.begin(), written.end());
  for (auto& watcher : watchers) EXPECT_EQ(watcher.get(), written);

  const Response shared = send("GET", "/shared");
  const std::string body = kl_response_body(shared.get()).data;
  for (size_t number = 0; number < kWriters; ++number)
    EXPECT_NE(body.find("\"w" + std::to_string(number) + "\":\"11\""), std::string::npos);
}

// A webhook that allows all, and first reads from the server as a real one might.
void allow_after_reading(void* server, kl_webhook_call* call) {
  kl_response* listed = nullptr;
  kl_server_request(static_cast<kl_server*>(server), "GET", "/api/v1/configmaps", nullptr, nullptr, 0, &listed,
                    nullptr);
  kl_response_free(listed);
  constexpr std::string_view kKey = R"("uid":")";
  constexpr size_t kUidSize = 36;
  const std::string review = kl_webhook_call_body(call).data;
  const std::string answer =
      R"({"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"allowed":true,"uid":")" +
      review.substr(review.find(kKey) + kKey.size(), kUidSize) + "\"}}";
  kl_webhook_call_answer(call, 200, answer.data(), answer.size());
}

TEST_F(ServerTest, WritersOfEverySortShareWebhooksPoliciesAndDefinitions) {
  const std::string registrations = "/apis/admissionregistration.k8s.io/v1/";
  const std::string rules = "[{apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'], operations: ['*']}]";
  kl_server_set_webhook_caller(server_, allow_after_reading, server_);
  ASSERT_EQ(post(registrations + "validatingwebhookconfigurations",
                 "metadata: {name: a}\nwebhooks: [{name: a.example.com, clientConfig: {url: 'https://127.0.0.1'}, "
                 "sideEffects: None, admissionReviewVersions: [v1], rules: " +
                     rules + "}]"),
            201);
  ASSERT_EQ(post(registrations + "validatingadmissionpolicies",
                 "metadata: {name: a}\nspec: {validations: [{expression: \"request.name != 'no'\"}], "
                 "matchConstraints: {resourceRules: " +
                     rules + "}}"),
            201);
  ASSERT_EQ(post(registrations + "validatingadmissionpolicybindings",
                 "metadata: {name: a}\nspec: {policyName: a, validationActions: [Deny]}"),
            201);
  std::atomic<int> wakes = 0;
  const Response watch = request("GET", "/api/v1/services?watch=1");
  kl_response_set_waker(
      watch.get(), [](void* count) { ++*static_cast<std::atomic<int>*>(count); }, &wakes);

  const auto live_in = [this](const std::string& name) {
    const std::string space = "/namespaces/" + name;
    const std::string head = "metadata: {name: " + name + "}\n";
    EXPECT_EQ(post("/api/v1/namespaces", head), 201);
    EXPECT_EQ(post("/api/v1" + space + "/services", head + "spec: {type: NodePort, ports: [{port: 80}]}"), 201);
    EXPECT_EQ(post("/api/v1" + space + "/configmaps", "metadata: {name: 'no'}"), 422);
    EXPECT_EQ(post("/api/v1" + space + "/serviceaccounts", head), 201);
    EXPECT_EQ(post("/api/v1" + space + "/serviceaccounts/" + name + "/token", "spec: {}"), 201);
    EXPECT_EQ(post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                   "metadata: {name: toys." + name + ".io}\nspec: {group: " + name +
                       ".io, scope: Namespaced, names: {plural: toys, kind: Toy}, versions: [{name: v1, "
                       "served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}"),
              201);
    EXPECT_EQ(post("/apis/" + name + ".io/v1" + space + "/toys", head + "kind: Toy\napiVersion: " + name + ".io/v1"),
              201);
    EXPECT_EQ(kl_response_code(request("GET", "/apis").get()), 200);
    EXPECT_EQ(kl_response_code(request("GET", "/openapi/v3/apis/" + name + ".io/v1").get()), 200);
    EXPECT_EQ(kl_response_code(send("GET", "", "", "Impersonate-User: nobody\n").get()), 403);
    kl_buffer* saved = nullptr;
    EXPECT_EQ(kl_server_save(server_, &saved, nullptr), KL_OK);
    kl_buffer_free(saved);
    EXPECT_EQ(kl_response_code(request("DELETE", "/api/v1" + space).get()), 200);
    EXPECT_EQ(kl_response_code(request("GET", "/api/v1" + space).get()), 404);
  };
  std::vector<std::future<void>> writers;
  for (const char* name : {"a", "b", "c", "d", "e", "f"})
    writers.push_back(std::async(std::launch::async, live_in, name));
  for (auto& writer : writers) writer.get();
  EXPECT_GT(wakes, 0);
}

TEST_F(ServerTest, AWatchEndsWhenItIsCancelledOrItsServerIsFreed) {
  const Response cancelled = send("GET", "?watch=1");
  const Response outliving = send("GET", "?watch=1");
  auto first = std::async(std::launch::async, [&] { return versions_of(cancelled.get(), SIZE_MAX); });
  auto second = std::async(std::launch::async, [&] { return versions_of(outliving.get(), SIZE_MAX); });
  kl_response_cancel(cancelled.get());
  EXPECT_TRUE(first.get().empty());
  kl_server_free(std::exchange(server_, nullptr));
  EXPECT_TRUE(second.get().empty());
}

}  // namespace
