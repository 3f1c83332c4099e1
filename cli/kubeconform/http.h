// The one place where kubelith uses the network.
#pragma once

#include <string>

namespace kubelith::cli::kubeconform {

struct Response {
  long status = 0;
  std::string body;
};

// A GET that follows redirects, and tries twice more after 429 or 5xx. Throws Failure if no response comes.
Response http_get(const std::string& url, bool skips_tls_check, long timeout_seconds);

}  // namespace kubelith::cli::kubeconform
