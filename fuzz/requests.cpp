// Any requests to a server of their own. Each is "METHOD TARGET", header lines, an empty line and a body, and a line of
// "===" stands between two. Whatever they are, the server answers, and what it calls JSON is JSON.
// The body of the method ANSWER is what every webhook then says, with '@' for the uid.
// Another server can start from what is saved.
#include <kubelith.h>
#include <simdjson.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "fuzz/mutator.h"

namespace {

using Answer = std::unique_ptr<kl_response, decltype(&kl_response_free)>;

std::string take_until(std::string_view& text, std::string_view end) {
  const std::string taken(text.substr(0, text.find(end)));
  text.remove_prefix(std::min(text.size(), taken.size() + end.size()));
  return taken;
}

Answer send(const kl_server* server, std::string_view request) {
  const std::string method = take_until(request, " ");
  std::string_view head = request.substr(0, request.find("\n\n"));
  request.remove_prefix(std::min(request.size(), head.size() + 2));
  const std::string target = take_until(head, "\n");
  kl_response* response = nullptr;
  if (kl_server_request(server, method.c_str(), target.c_str(), std::string(head).c_str(), request.data(),
                        request.size(), &response, nullptr) != KL_OK)
    std::abort();

  const kl_str body = kl_response_body(response);
  const bool is_json =
      std::string_view(kl_response_headers(response).data).starts_with("Content-Type: application/json");
  if (is_json && body.size > 0) {
    simdjson::dom::parser parser;
    const simdjson::error_code fault = parser.parse(body.data, body.size).error();
    // kubelith keeps numbers that simdjson cannot hold.
    if (fault != simdjson::SUCCESS && fault != simdjson::NUMBER_ERROR) std::abort();
  }
  return {response, kl_response_free};
}

void answer_webhook(void* answer, kl_webhook_call* call) {
  std::string_view review = kl_webhook_call_body(call).data;
  take_until(review, R"("uid":")");
  const std::string body =
      kubelith::join(kubelith::split(*static_cast<std::string*>(answer), '@'), take_until(review, "\""));
  kl_webhook_call_answer(call, 200, body.data(), body.size());
}

void start_from_saved(const kl_server* server) {
  kl_buffer* saved = nullptr;
  kl_options* options = nullptr;
  kl_server* twin = nullptr;
  if (kl_server_save(server, &saved, nullptr) != KL_OK || kl_options_new(&options, nullptr) != KL_OK) std::abort();
  const kl_str text = kl_buffer_text(saved);
  if (kl_options_add_server_objects(options, "saved", text.data, text.size, nullptr) != KL_OK ||
      kl_server_new(options, KL_SERVER_ALL_APIS, &twin, nullptr) != KL_OK)
    std::abort();
  kl_server_free(twin);
  kl_options_free(options);
  kl_buffer_free(saved);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kl_server* server = nullptr;
  if (kl_server_new(nullptr, KL_SERVER_CONTROLLERS | KL_SERVER_ALL_APIS, &server, nullptr) != KL_OK) std::abort();
  std::vector<Answer> answers;
  std::string of_webhooks;
  kl_server_set_webhook_caller(server, answer_webhook, &of_webhooks);
  for (std::string_view rest(reinterpret_cast<const char*>(data), size); !rest.empty();) {
    const std::string request = take_until(rest, "\n===\n");
    if (request.starts_with("ANSWER")) {
      of_webhooks = request.substr(std::min(request.find("\n\n"), request.size()));
    } else {
      answers.push_back(send(server, request));
    }
  }
  for (const Answer& answer : answers) {
    kl_str bytes{};
    int has_ended = 0;
    do {
      if (kl_response_next(answer.get(), 0, &bytes, &has_ended, nullptr) != KL_OK) std::abort();
    } while (bytes.size > 0);
  }
  if (size % 4 == 0) start_from_saved(server);
  kl_server_free(server);
  return 0;
}

// Making a server takes as long as many requests, so one input gets several edits. Most keep a body's JSON whole.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  using namespace kubelith;
  fuzz::Mutator mutator(seed);
  if (mutator.one_in(4)) return LLVMFuzzerMutate(data, size, max_size);
  std::string edited;
  for (const std::string_view line : split({reinterpret_cast<const char*>(data), size}, '\n')) {
    const fuzz::Documents body = line.starts_with('{') && mutator.one_in(3) ? fuzz::read_all(line) : fuzz::Documents();
    std::string text = body.empty() ? std::string(line) : mutator.mutate(body, 0);
    if (!body.empty()) text.resize(std::min(text.find('\n'), text.size()));
    if (line.find(" /") != std::string_view::npos && mutator.one_in(8)) {
      text.resize(text.size() + 32);
      text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), text.size() - 32, text.size()));
    }
    edited += text + '\n';
  }
  if (!edited.empty()) edited.pop_back();
  if (edited.empty() || edited.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::copy(edited.begin(), edited.end(), data);
  return edited.size();
}
