#include "cli/kubeconform/http.h"

#include <chrono>
#include <memory>
#include <thread>

#include "cli/kubeconform/loaded_library.h"
#include "core/base/text.h"

namespace kubelith::cli::kubeconform {
namespace {

constexpr size_t kLargestBody = 64 << 20;
constexpr int kRetries = 2;

class Curl {
 public:
  // The first handle sets the library up, which must not happen on two threads at once.
  Curl() { new_handle(); }

  Response get(const std::string& url, bool skips_tls_check, long timeout_seconds) const {
    const EasyHandle handle = new_handle();
    const auto set = [&](const char* name, auto value) {
      if (const Option* option = library_.function<const Option*(const char*)>("curl_easy_option_by_name")(name))
        library_.function<int(void*, int, ...)>("curl_easy_setopt")(handle.get(), option->id, value);
    };
    Download download;
    set("URL", url.c_str());
    set("PROTOCOLS_STR", "http,https");
    set("FOLLOWLOCATION", 1L);
    set("MAXREDIRS", 10L);
    set("NOSIGNAL", 1L);
    set("TIMEOUT", timeout_seconds);
    set("SSL_VERIFYPEER", skips_tls_check ? 0L : 1L);
    set("SSL_VERIFYHOST", skips_tls_check ? 0L : 2L);
    set("USERAGENT", "kubelith");
    set("ACCEPT_ENCODING", "");
    set("HEADERFUNCTION", &receive_header);
    set("HEADERDATA", &download);
    set("WRITEFUNCTION", &receive_body);
    set("WRITEDATA", &download);
    const int code = library_.function<int(void*)>("curl_easy_perform")(handle.get());
    if (download.is_too_large) throw Failure("the response is over 64 MiB");
    if (code != 0) throw Failure(library_.function<const char*(int)>("curl_easy_strerror")(code));
    return std::move(download.response);
  }

 private:
  using EasyHandle = std::unique_ptr<void, void (*)(void*)>;
  // The start of a curl_easyoption.
  struct Option {
    const char* name;
    int id;
  };
  struct Download {
    Response response;
    bool is_too_large = false;
  };

  EasyHandle new_handle() const {
    return {library_.function<void*()>("curl_easy_init")(), library_.function<void(void*)>("curl_easy_cleanup")};
  }

  // After redirects, the last status line counts.
  static size_t receive_header(const char* data, size_t /*one*/, size_t size, Download* download) {
    const std::vector<std::string_view> words = split(trim_space({data, size}), ' ');
    if (words[0].starts_with("HTTP/") && words.size() > 1)
      download->response.status = parse_int64(words[1]).value_or(0);
    return size;
  }

  static size_t receive_body(const char* data, size_t /*one*/, size_t size, Download* download) {
    download->is_too_large = download->response.body.size() + size > kLargestBody;
    if (download->is_too_large) return 0;
    download->response.body.append(data, size);
    return size;
  }

  LoadedLibrary library_{"libcurl.so.4", "downloads need libcurl 7.73 or later (apt-get install libcurl4)"};
};

}  // namespace

Response http_get(const std::string& url, bool skips_tls_check, long timeout_seconds) {
  static const Curl curl;
  for (int attempt = 0;; ++attempt) {
    Response response = curl.get(url, skips_tls_check, timeout_seconds);
    if (attempt == kRetries || (response.status != 429 && response.status < 500)) return response;
    std::this_thread::sleep_for(std::chrono::milliseconds(250 << attempt));
  }
}

}  // namespace kubelith::cli::kubeconform
