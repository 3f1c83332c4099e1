#include "cli/serve/webhook_client.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <openssl/err.h>

#include "cli/serve/tls.h"
#include "core/base/text.h"
#include "core/base/url.h"

namespace kubelith::serve {
namespace {

constexpr ev_ssize_t kLargestAnswer = ev_ssize_t{256} << 20;

struct Posting {
  event_base* loop;
  kl_webhook_call* call;
  bool has_ended = false;
  bool is_answered = false;
};

void take_answer(evhttp_request* answer, void* context) {
  Posting& posting = *static_cast<Posting*>(context);
  posting.has_ended = true;
  event_base_loopbreak(posting.loop);
  if (answer == nullptr || evhttp_request_get_response_code(answer) == 0) return;
  evbuffer* const body = evhttp_request_get_input_buffer(answer);
  kl_webhook_call_answer(posting.call, evhttp_request_get_response_code(answer),
                         reinterpret_cast<const char*>(evbuffer_pullup(body, -1)), evbuffer_get_length(body));
  posting.is_answered = true;
}

void post(kl_webhook_call* call) {
  const Url url = require(Url::parse(view(kl_webhook_call_url(call))), "read the url").value();
  const std::string host(url.hostname());
  const TlsContext context = client_context(view(kl_webhook_call_ca_bundle(call)), host);
  const Owned<event_base, event_base_free> loop(require(event_base_new(), "start an event loop"));
  SSL* const session = require(SSL_new(context.get()), "set up TLS");
  // A server with several certificates picks by this, which may not be an address.
  if (host == "localhost") SSL_set_tlsext_host_name(session, host.c_str());
  bufferevent* const channel = require(
      bufferevent_openssl_socket_new(loop.get(), -1, session, BUFFEREVENT_SSL_CONNECTING, BEV_OPT_CLOSE_ON_FREE),
      "set up TLS");
  // When libevent has room in two places it reads twice, and if the second read meets the end of the connection, it
  // drops what the first gave. Asked for one byte, it fills one place.
  bufferevent_set_max_single_read(channel, 1);
  const auto port = static_cast<uint16_t>(parse_int64(url.port()).value_or(443));
  const Owned<evhttp_connection, evhttp_connection_free> connection(
      require(evhttp_connection_base_bufferevent_new(loop.get(), nullptr, channel,
                                                     host == "localhost" ? "127.0.0.1" : host.c_str(), port),
              "connect"));
  evhttp_connection_set_max_body_size(connection.get(), kLargestAnswer);

  Posting posting{loop.get(), call};
  evhttp_request* const request = require(evhttp_request_new(take_answer, &posting), "make a request");
  evkeyvalq* const headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Host", url.host.c_str());
  evhttp_add_header(headers, "Content-Type", "application/json");
  evhttp_add_header(headers, "Accept", "application/json");
  const kl_str body = kl_webhook_call_body(call);
  evbuffer_add(evhttp_request_get_output_buffer(request), body.data, body.size);
  require(evhttp_make_request(connection.get(), request, EVHTTP_REQ_POST,
                              concat(url.escaped_path(), '?', url.raw_query).c_str()) == 0,
          "connect");

  const timeval timeout{kl_webhook_call_timeout_seconds(call), 0};
  event_base_loopexit(loop.get(), &timeout);
  if (!posting.has_ended) event_base_dispatch(loop.get());
  if (posting.is_answered) return;
  const long verdict = SSL_get_verify_result(session);
  if (verdict != X509_V_OK)
    throw std::runtime_error(concat("its certificate is not trusted: ", X509_verify_cert_error_string(verdict)));
  throw std::runtime_error(
      concat(url.host, posting.has_ended ? " refused or closed the connection" : " did not answer in time"));
}

}  // namespace

void post_to_webhook(void* /*context*/, kl_webhook_call* call) {
  try {
    post(call);
  } catch (const std::exception& error) {
    const std::string_view why = error.what();
    kl_webhook_call_answer(call, 0, why.data(), why.size());
  }
  ERR_clear_error();
}

}  // namespace kubelith::serve
