// Loading a CRD that is heavy with CEL, and judging its objects.
#include <simdjson.h>

#include "bench/measure.h"
#include "core/codec/reader.h"
#include "core/pipeline/schema_files.h"

using namespace kubelith;

namespace {

constexpr std::string_view kRoute = R"({"apiVersion": "gateway.networking.k8s.io/v1", "kind": "HTTPRoute",
  "metadata": {"name": "shop"},
  "spec": {"parentRefs": [{"name": "edge"}], "hostnames": ["shop.example.com"], "rules": [
    {"matches": [{"path": {"type": "PathPrefix", "value": "/cart"}, "headers": [{"name": "x-canary", "value": "yes"}]}],
     "filters": [{"type": "RequestHeaderModifier", "requestHeaderModifier": {"set": [{"name": "x-tier", "value": "gold"}]}}],
     "backendRefs": [{"name": "cart", "port": 8080, "weight": 90}, {"name": "cart-next", "port": 8080, "weight": 10}]},
    {"backendRefs": [{"name": "web", "port": 80}], "timeouts": {"request": "10s"}}]}})";

void judge_routes(const Validator& validator, int count) {
  Arena scratch;
  for (int i = 0; i < count; ++i) {
    const std::shared_ptr<Document> route = Reader(kRoute, nullptr, InputMode::Kubectl).next();
    scratch.reset();
    if (!validator.check(scratch, {route.get(), route->objects.data()}).errors.empty())
      throw std::runtime_error("the route is invalid");
  }
}

Validator validator_with(const std::string& path) {
  ValidatorOptions options{.release = 34};
  add_schema_path(options, path);
  return Validator(options);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: bench_custom_resources CRD_FOLDER\n", stderr), 2;
  const std::string folder = argv[1];
  const std::string route_crd = folder + "/httproutes.gateway.networking.k8s.io.json";
  bench::compare("Loading CRDs and judging a first HTTPRoute",
                 {{"its own CRD", [&] { judge_routes(validator_with(route_crd), 1); }},
                  {"every CRD of the folder", [&] { judge_routes(validator_with(folder), 1); }}});

  constexpr int kRoutes = 1000;
  const Validator validator = validator_with(route_crd);
  const simdjson::padded_string padded(kRoute);
  simdjson::dom::parser dom;
  bench::compare("1,000 HTTPRoutes",
                 {{"simdjson's warm DOM parse",
                   [&] {
                     for (int i = 0; i < kRoutes; ++i) dom.parse(padded).value();
                   }},
                  {"read, default and check", [&] { judge_routes(validator, kRoutes); }}},
                 5);
  std::printf("  %.0f objects a second\n", kRoutes / bench::cpu_seconds([&] { judge_routes(validator, kRoutes); }));
}
