// The Kubernetes HTTP API as a function. See docs/serve.md.
#pragma once

#include <memory>
#include <string_view>

#include "core/api/cluster.h"
#include "core/api/http.h"

namespace kubelith::api {

// Threads share it.
class Server {
 public:
  // The CRDs of `options` are created in it. Throws as Validator and seed() do.
  Server(ValidatorOptions options, ServerSettings settings, std::vector<SchemaSource> objects = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { cluster_->storage.close(); }

  // A refusal is a response too.
  HttpResponse handle(std::string_view method, std::string_view target, std::string_view headers,
                      std::string_view body) const;

  Cluster& cluster() const { return *cluster_; }

 private:
  std::shared_ptr<Cluster> cluster_;
};

}  // namespace kubelith::api
