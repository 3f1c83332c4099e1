// A server in the process: how soon it answers, and its memory over a million writes to the same objects.
#include <kubelith.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

void send_request(const kl_server* server, const char* method, const std::string& path, const std::string& body) {
  kl_response* response = nullptr;
  kl_server_request(server, method, path.c_str(), nullptr, body.data(), body.size(), &response, nullptr);
  if (kl_response_code(response) / 100 != 2) std::abort();
  kl_response_free(response);
}

double milliseconds_to_first_answer() {
  const auto start = std::chrono::steady_clock::now();
  kl_server* server = nullptr;
  kl_server_new(nullptr, 0, &server, nullptr);
  send_request(server, "GET", "/api/v1/namespaces", "");
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  kl_server_free(server);
  return taken.count();
}

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace

// Prints the milliseconds of the best start, and then the peak memory in MB after each tenth of the writes.
int main(int count, char** words) {
  constexpr int kObjects = 100;
  const long writes = count > 1 ? std::strtol(words[1], nullptr, 10) : 1'000'000;
  double best = milliseconds_to_first_answer();
  for (int round = 0; round < 20; ++round) best = std::min(best, milliseconds_to_first_answer());
  std::printf("%.2f\n", best);

  kl_server* server = nullptr;
  kl_server_new(nullptr, 0, &server, nullptr);
  for (long i = 0; i < writes; ++i) {
    const std::string name = "m" + std::to_string(i % kObjects);
    const std::string body = R"({"metadata":{"name":")" + name + R"("},"data":{"count":")" + std::to_string(i) + "\"}}";
    send_request(server, i < kObjects ? "POST" : "PUT",
                 "/api/v1/namespaces/default/configmaps" + (i < kObjects ? "" : "/" + name), body);
    if ((i + 1) % (writes / 10) == 0) std::printf("%.1f\n", peak_megabytes());
  }
  kl_server_free(server);
}
