// For bench/merge.py: bench_apply REPEATS. It reads a live object and a manifest from a line each, and writes as JSON
// the seconds that it takes to validate the manifest and to apply it server-side.
#include <iostream>

#include "bench/measure.h"
#include "core/codec/reader.h"
#include "core/pipeline/validator.h"

namespace kubelith::bench {
namespace {

std::shared_ptr<Document> read(const std::string& text) { return Reader(text, nullptr, InputMode::Kubectl).next(); }

void measure(int repeats) {
  std::string live_text;
  std::string manifest_text;
  std::getline(std::cin, live_text);
  std::getline(std::cin, manifest_text);
  const auto live = read(live_text);
  const auto manifest = read(manifest_text);
  const Validator validator({.release = 34});
  Arena arena;
  const auto judge = [&](const Document& document, const Document* previous) {
    Request request{.subject = {&document, document.objects.data()}};
    if (previous != nullptr) {
      request.previous = {previous, previous->objects.data()};
      request.method = Method::ServerSideApply;
      request.field_manager = "helm";
    }
    arena.reset();
    if (!validator.judge(arena, request).report.errors.empty()) throw std::runtime_error("the manifest is refused");
  };
  const Contestant contestants[] = {
      {"validate", [&] { judge(*manifest, nullptr); }},
      {"apply", [&] { judge(*manifest, live.get()); }},
      {"validate with reading", [&] { judge(*read(manifest_text), nullptr); }},
      {"apply with reading", [&] { judge(*read(manifest_text), read(live_text).get()); }},
  };

  // In turn, so that a change in the machine's load meets them all.
  constexpr int kRounds = 15;
  std::vector<double> best(std::size(contestants), 1e9);
  for (int round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < best.size(); ++i) {
      const auto repeated = [&] {
        for (int count = 0; count < repeats; ++count) contestants[i].run();
      };
      best[i] = std::min(best[i], cpu_seconds(repeated) / repeats);
    }
  }
  for (size_t i = 0; i < best.size(); ++i)
    std::printf("%c\"%s\": %g", i == 0 ? '{' : ',', contestants[i].name, best[i]);
  std::printf("}\n");
}

}  // namespace
}  // namespace kubelith::bench

int main(int count, char** arguments) try {
  kubelith::bench::measure(std::stoi(count > 1 ? arguments[1] : "1000"));
} catch (const std::exception& error) {
  std::cerr << "bench_apply: " << error.what() << '\n';
  return 1;
}
