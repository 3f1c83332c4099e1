// Requests and responses, with no sockets.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kubelith::api {

struct HttpRequest {
  // `target` is the path and query as on the wire, and `header_lines` are "Name: value". Throws a Refusal.
  HttpRequest(std::string_view method, std::string_view target, std::string_view header_lines, std::string_view body);

  // The first of that name, or empty. A header's name is given in lower case.
  std::string_view header(std::string_view name) const;
  std::string_view parameter(std::string_view name) const;
  std::vector<std::string_view> headers_named(std::string_view name) const;
  std::vector<std::string_view> parameters_named(std::string_view name) const;
  // As the server reads them. number() throws a Refusal for one that is no number.
  std::optional<bool> flag(std::string_view name) const;
  std::optional<int64_t> number(std::string_view name) const;
  // Without its parameters, in lower case.
  std::string content_type() const;

  std::string_view method;
  std::string path;  // unescaped
  std::vector<std::pair<std::string, std::string>> parameters;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string_view body;
};

// In the alphabet that needs no escapes in a URL, with no padding.
std::string base64_for_url(std::string_view bytes);

// The body of a watch. One thread reads it, and any may cancel it.
class Stream {
 public:
  virtual ~Stream() = default;
  // Appends what has come, waiting for some until `until`. False once there will be no more.
  virtual bool read(std::string& out, std::chrono::steady_clock::time_point until) = 0;
  virtual void cancel() = 0;
  virtual void set_waker(std::function<void()> wake) = 0;
};

struct HttpResponse {
  int code = 200;
  std::string headers;  // lines that end in "\r\n"
  std::string body;
  std::unique_ptr<Stream> stream;

  static HttpResponse of(int code, std::string_view content_type, std::string body);
  void add_header(std::string_view name, std::string_view value);
  void add_warning(std::string_view text);
};

}  // namespace kubelith::api
