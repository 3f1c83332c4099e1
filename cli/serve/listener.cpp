#include "cli/serve/listener.h"

#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>

#include <cstdio>
#include <cstring>
#include <ctime>
#include <utility>

#include "core/base/text.h"
#include "core/system/threads.h"

namespace kubelith::serve {
namespace {

// A body over the server's own limit of 3 MiB gets its Status. One over this is not even read.
constexpr ev_ssize_t kLargestBody = ev_ssize_t{32} << 20;
constexpr ev_ssize_t kLargestHeaders = ev_ssize_t{1} << 20;
constexpr timeval kPollPeriod{0, 250'000};
constexpr timeval kLongestStall{30, 0};

constexpr std::pair<evhttp_cmd_type, const char*> kMethods[] = {
    {EVHTTP_REQ_GET, "GET"},         {EVHTTP_REQ_POST, "POST"},     {EVHTTP_REQ_PUT, "PUT"},
    {EVHTTP_REQ_PATCH, "PATCH"},     {EVHTTP_REQ_DELETE, "DELETE"}, {EVHTTP_REQ_HEAD, "HEAD"},
    {EVHTTP_REQ_OPTIONS, "OPTIONS"},
};

const char* method_of(const evhttp_request* request) {
  for (const auto& [command, name] : kMethods) {
    if (command == evhttp_request_get_command(request)) return name;
  }
  return "";
}

std::string header_lines_of(evhttp_request* request) {
  constexpr size_t kUsualSize = 512;
  std::string lines;
  lines.reserve(kUsualSize);
  for (const evkeyval* header = evhttp_request_get_input_headers(request)->tqh_first; header != nullptr;
       header = header->next.tqe_next)
    lines.append(header->key).append(": ").append(header->value).append(1, '\n');
  return lines;
}

void add_headers(evhttp_request* request, std::string_view lines) {
  for (const std::string_view line : split(lines, '\n')) {
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    evhttp_add_header(evhttp_request_get_output_headers(request), std::string(line.substr(0, colon)).c_str(),
                      std::string(trim_space(line.substr(colon + 1))).c_str());
  }
}

// libevent would format the date anew for each response.
void add_date(evhttp_request* request) {
  static std::time_t formatted_at = 0;
  static char date[32];
  if (const std::time_t now = std::time(nullptr); std::exchange(formatted_at, now) != now)
    evutil_date_rfc1123(date, sizeof date, nullptr);
  evhttp_add_header(evhttp_request_get_output_headers(request), "Date", date);
}

bufferevent* accept_tls(event_base* loop, void* tls) {
  return bufferevent_openssl_socket_new(loop, -1, SSL_new(static_cast<SSL_CTX*>(tls)), BUFFEREVENT_SSL_ACCEPTING,
                                        BEV_OPT_CLOSE_ON_FREE);
}

// With no descriptor left, the connection stays in the queue, and libevent would try again at once and for ever.
void pause_accepting(evconnlistener* listener, void* /*http*/) {
  static bool has_said_so = false;
  if (!std::exchange(has_said_so, true))
    std::fprintf(stderr, "kubelith: new connections must wait: %s\n", std::strerror(errno));
  constexpr timeval kPause{0, 50'000};
  const auto resume = [](evutil_socket_t, short, void* paused) {
    evconnlistener_enable(static_cast<evconnlistener*>(paused));
  };
  if (event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume, listener, &kPause) == 0)
    evconnlistener_disable(listener);
}

}  // namespace

// One request, until its response has been handed to libevent. If the client goes away first, libevent leaves the
// request with no connection, and frees it when it is answered.
struct Listener::Exchange {
  Listener& listener;
  evhttp_request* request;
  std::list<Exchange>::iterator place;
  std::string headers;
  std::string_view body;
  std::thread worker;
  Owned<event, event_free> wakeup;
  Owned<kl_response, kl_response_free> response;  // after `wakeup`, which its waker uses
  bool is_sending = false;

  void ask_server() {
    kl_response* answer = nullptr;
    kl_server_request(listener.server_, method_of(request), evhttp_request_get_uri(request), headers.c_str(),
                      body.data(), body.size(), &answer, nullptr);
    response.reset(answer);
  }

  void on_wakeup(short flags, void (*handle)(evutil_socket_t, short, void*)) {
    wakeup.reset(event_new(listener.loop_, -1, flags, handle, this));
  }
  static void wake(void* exchange) { event_active(of(exchange).wakeup.get(), 0, 0); }
  static Exchange& of(void* context) { return *static_cast<Exchange*>(context); }
};

Listener::Listener(event_base* loop, const kl_server* server, ssl_ctx_st* tls, uint16_t port)
    : loop_(loop), server_(server), http_(require(evhttp_new(loop), "start an HTTP server")) {
  const auto serve = [](evutil_socket_t, short, void* self) { static_cast<Listener*>(self)->serve_arrivals(); };
  after_reading_.reset(require(event_new(loop, -1, 0, serve, this), "start an HTTP server"));
  uint16_t methods = 0;
  for (const auto& [command, name] : kMethods) methods |= command;
  evhttp_set_allowed_methods(http_.get(), methods);
  evhttp_set_max_body_size(http_.get(), kLargestBody);
  evhttp_set_max_headers_size(http_.get(), kLargestHeaders);
  evhttp_set_flags(http_.get(), EVHTTP_SERVER_LINGERING_CLOSE);
  evhttp_set_bevcb(http_.get(), accept_tls, tls);
  evhttp_set_gencb(
      http_.get(), [](evhttp_request* request, void* self) { static_cast<Listener*>(self)->receive(request); }, this);

  evhttp_bound_socket* const bound = evhttp_bind_socket_with_handle(http_.get(), "127.0.0.1", port);
  if (bound == nullptr)
    throw std::runtime_error(concat("cannot listen on 127.0.0.1:", port, ": ", std::strerror(errno)));
  evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound), pause_accepting);
  const int socket = evhttp_bound_socket_get_fd(bound);
  // Connections inherit this. The queue that libevent asks for is too short for hundreds of watchers that start at
  // once.
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  listen(socket, SOMAXCONN);
  sockaddr_in address{};
  socklen_t size = sizeof address;
  require(getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0, "learn the port");
  port_ = ntohs(address.sin_port);
}

Listener::~Listener() {
  while (!exchanges_.empty()) end_stream(exchanges_.front());
}

void Listener::stop() {
  is_stopping_ = true;
  kl_server_close(server_);
  end_loop_if_done();
}

void Listener::end_loop_if_done() {
  // The moment is for the ends of the watches to be sent.
  constexpr timeval kMoment{0, 2'000};
  if (is_stopping_ && working_ == 0 && arrivals_.empty()) event_base_loopexit(loop_, &kMoment);
}

void Listener::receive(evhttp_request* request) {
  if (is_stopping_) return evhttp_send_error(request, HTTP_SERVUNAVAIL, nullptr);
  evbuffer* const body = evhttp_request_get_input_buffer(request);
  Exchange& exchange = exchanges_.emplace_front(Exchange{*this, request});
  exchange.place = exchanges_.begin();
  exchange.headers = header_lines_of(request);
  exchange.body = {reinterpret_cast<const char*>(evbuffer_pullup(body, -1)), evbuffer_get_length(body)};
  if (arrivals_.empty()) event_active(after_reading_.get(), 0, 0);
  arrivals_.push_back(&exchange);
}

// Taking all that has arrived through one step before the next keeps each step's code in the processor's caches.
void Listener::serve_arrivals() {
  for (Exchange*& exchange : arrivals_) {
    if (kl_server_has_webhooks(server_) == 0) {
      exchange->ask_server();
    } else {
      hand_to_thread(*std::exchange(exchange, nullptr));
    }
  }
  for (Exchange* const exchange : std::exchange(arrivals_, {})) {
    if (exchange != nullptr) respond(*exchange);
  }
  end_loop_if_done();
}

// The webhook may send requests of its own before it answers.
void Listener::hand_to_thread(Exchange& exchange) {
  ++working_;
  exchange.on_wakeup(0, [](evutil_socket_t, short, void* context) {
    Listener& self = Exchange::of(context).listener;
    Exchange::of(context).worker.join();
    --self.working_;
    self.respond(Exchange::of(context));
    self.end_loop_if_done();
  });
  exchange.worker = std::thread(system::run_with_full_stack, [&exchange] {
    exchange.ask_server();
    Exchange::wake(&exchange);
  });
}

void Listener::respond(Exchange& exchange) {
  const kl_response* const response = exchange.response.get();
  evhttp_connection* const connection = evhttp_request_get_connection(exchange.request);
  add_headers(exchange.request, view(kl_response_headers(response)));
  add_date(exchange.request);
  const bool is_head = evhttp_request_get_command(exchange.request) == EVHTTP_REQ_HEAD;
  if (kl_response_is_stream(response) != 0 && connection != nullptr && !is_head) return start_stream(exchange);
  const kl_str body = kl_response_body(response);
  if (!is_head) evbuffer_add(evhttp_request_get_output_buffer(exchange.request), body.data, body.size);
  evhttp_send_reply(exchange.request, response != nullptr ? kl_response_code(response) : HTTP_INTERNAL, nullptr,
                    nullptr);
  // In one piece, the headers and a small body take one TLS record and one system call.
  constexpr size_t kLargestRecord = 16384;
  if (connection != nullptr && body.size < kLargestRecord)
    evbuffer_pullup(bufferevent_get_output(evhttp_connection_get_bufferevent(connection)), -1);
  exchanges_.erase(exchange.place);
}

void Listener::start_stream(Exchange& exchange) {
  evhttp_connection* const connection = evhttp_request_get_connection(exchange.request);
  evhttp_connection_set_closecb(
      connection,
      [](evhttp_connection*, void* context) { Exchange::of(context).listener.end_stream(Exchange::of(context)); },
      &exchange);
  bufferevent* const channel = evhttp_connection_get_bufferevent(connection);
  bufferevent_set_timeouts(channel, nullptr, &kLongestStall);
  // libevent goes on reading, to see the connection end, and would keep all that the client sends meanwhile.
  bufferevent_setwatermark(channel, EV_READ, 0, kLargestHeaders);
  evhttp_send_reply_start(exchange.request, kl_response_code(exchange.response.get()), nullptr);
  exchange.on_wakeup(EV_PERSIST, [](evutil_socket_t, short, void* context) {
    Exchange::of(context).listener.pump(Exchange::of(context));
  });
  event_add(exchange.wakeup.get(), &kPollPeriod);
  kl_response_set_waker(exchange.response.get(), Exchange::wake, &exchange);
  pump(exchange);
}

// One chunk at a time, so that what a slow client has not read waits in the server, which knows when to give up on it.
void Listener::pump(Exchange& exchange) {
  if (exchange.is_sending) return;
  kl_str bytes{};
  int has_ended = 0;
  kl_response_next(exchange.response.get(), 0, &bytes, &has_ended, nullptr);
  if (has_ended != 0) return end_stream(exchange);
  if (bytes.size == 0) return;
  const Owned<evbuffer, evbuffer_free> chunk(evbuffer_new());
  evbuffer_add(chunk.get(), bytes.data, bytes.size);
  exchange.is_sending = true;
  const auto when_sent = [](evhttp_connection*, void* context) {
    Exchange::of(context).is_sending = false;
    Exchange::wake(context);
  };
  evhttp_send_reply_chunk_with_cb(exchange.request, chunk.get(), when_sent, &exchange);
}

void Listener::end_stream(Exchange& exchange) {
  if (evhttp_connection* const connection = evhttp_request_get_connection(exchange.request)) {
    evhttp_connection_set_closecb(connection, nullptr, nullptr);
    bufferevent_setwatermark(evhttp_connection_get_bufferevent(connection), EV_READ, 0, 0);
  }
  evhttp_send_reply_end(exchange.request);
  exchanges_.erase(exchange.place);
}

}  // namespace kubelith::serve
