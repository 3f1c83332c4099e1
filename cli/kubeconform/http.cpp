#include "cli/kubeconform/http.h"

#include <dlfcn.h>

#include <chrono>
#include <memory>
#include <thread>

#include "cli/command.h"
#include "core/base/text.h"

namespace kubelith::cli::kubeconform {
namespace {

constexpr size_t kLargestBody = 64 << 20;
constexpr int kRetries = 2;

// libcurl and the thirty libraries that it needs take longer to load than most runs do, so it is loaded on first use.
// These numbers are part of its ABI, which lets kubelith build without its headers.
enum CurlOption : int {
  kTimeout = 13,
  kFollowLocation = 52,
  kVerifyPeer = 64,
  kMaxRedirects = 68,
  kVerifyHost = 81,
  kNoSignal = 99,
  kProtocols = 181,
  kWriteData = 10001,
  kUrl = 10002,
  kUserAgent = 10018,
  kAcceptEncoding = 10102,
  kWriteFunction = 20011,
};
constexpr int kResponseCodeInfo = 0x200002;
constexpr int kWriteError = 23;
constexpr long kHttpAndHttps = 3;
constexpr long kGlobalDefaults = 3;

class Curl {
 public:
  Curl() : library_(dlopen("libcurl.so.4", RTLD_NOW)) {
    if (library_ == nullptr) throw Failure(concat("downloads need libcurl (apt-get install libcurl4): ", dlerror()));
    function<int(long)>("curl_global_init")(kGlobalDefaults);
  }

  Response get(const std::string& url, bool skips_tls_check, long timeout_seconds) const {
    const std::unique_ptr<void, void (*)(void*)> handle(function<void*()>("curl_easy_init")(),
                                                        function<void(void*)>("curl_easy_cleanup"));
    const auto set = function<int(void*, int, ...)>("curl_easy_setopt");
    Response response;
    set(handle.get(), kUrl, url.c_str());
    set(handle.get(), kProtocols, kHttpAndHttps);
    set(handle.get(), kFollowLocation, 1L);
    set(handle.get(), kMaxRedirects, 10L);
    set(handle.get(), kNoSignal, 1L);
    set(handle.get(), kTimeout, timeout_seconds);
    set(handle.get(), kVerifyPeer, skips_tls_check ? 0L : 1L);
    set(handle.get(), kVerifyHost, skips_tls_check ? 0L : 2L);
    set(handle.get(), kUserAgent, "kubelith");
    set(handle.get(), kAcceptEncoding, "");
    set(handle.get(), kWriteFunction, &receive);
    set(handle.get(), kWriteData, &response.body);
    const int code = function<int(void*)>("curl_easy_perform")(handle.get());
    if (code == kWriteError) throw Failure("the response is over 64 MiB");
    if (code != 0) throw Failure(function<const char*(int)>("curl_easy_strerror")(code));
    function<int(void*, int, ...)>("curl_easy_getinfo")(handle.get(), kResponseCodeInfo, &response.status);
    return response;
  }

 private:
  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(dlsym(library_, name));
  }

  static size_t receive(const char* data, size_t /*one*/, size_t size, void* destination) {
    auto& body = *static_cast<std::string*>(destination);
    if (body.size() + size > kLargestBody) return 0;
    body.append(data, size);
    return size;
  }

  void* library_;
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
