// Threads share a validator and documents. `./dev threads` runs this under ThreadSanitizer.
#include <gtest/gtest.h>
#include <kubelith.h>

#include <fstream>
#include <future>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Document = std::unique_ptr<kl_document, decltype(&kl_document_free)>;
using Validator = std::unique_ptr<kl_validator, decltype(&kl_validator_free)>;

constexpr std::string_view kDefinition = R"yaml(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            size: {type: integer, default: 1, x-kubernetes-validations: [{rule: self < 10}]}
            colour: {type: string, pattern: '^[a-z]+$', x-kubernetes-validations: [{rule: "self.matches('^r')"}]}
)yaml";

// They come first, so that the threads meet at the CRD, which is compiled when it is first needed.
constexpr std::string_view kWidgets =
    R"({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "colour": "red"}
{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "b"}, "colour": "Blue", "size": 11}
)";

Validator make_validator() {
  kl_options* options = nullptr;
  kl_validator* validator = nullptr;
  EXPECT_EQ(kl_options_new(&options, nullptr), KL_OK);
  EXPECT_EQ(kl_options_add_schemas(options, "widgets", kDefinition.data(), kDefinition.size(), nullptr), KL_OK);
  EXPECT_EQ(kl_validator_new(options, &validator, nullptr), KL_OK);
  kl_options_free(options);
  return {validator, kl_validator_free};
}

std::vector<Document> read_objects() {
  std::ostringstream file;
  file << kWidgets << std::ifstream(KUBELITH_SOURCE_DIR "/tests/data/coverage.jsonl").rdbuf();
  const std::string text = file.str();
  kl_reader* reader = nullptr;
  EXPECT_EQ(kl_reader_new(text.data(), text.size(), 0, nullptr, &reader, nullptr), KL_OK);
  std::vector<Document> documents;
  for (kl_document* next = nullptr; kl_reader_next(reader, &next, nullptr) == KL_OK && next != nullptr;)
    documents.emplace_back(next, kl_document_free);
  kl_reader_free(reader);
  return documents;
}

// All that a dry run says of an object, as text.
std::string outcome(const kl_validator* validator, const kl_document* object, const kl_document* previous) {
  kl_report* report = nullptr;
  kl_document* stored = nullptr;
  kl_buffer* written = nullptr;
  EXPECT_EQ(kl_validator_dry_run(validator, object, previous, &report, &stored, nullptr), KL_OK);
  EXPECT_EQ(kl_document_write(stored != nullptr ? stored : object, KL_FORMAT_YAML, &written, nullptr), KL_OK);
  std::string text(kl_buffer_text(written).data, kl_buffer_text(written).size);
  for (size_t i = 0; i < kl_report_error_count(report); ++i) {
    const kl_finding* error = kl_report_error(report, i);
    text.append(kl_finding_message(error).data, kl_finding_message(error).size);
    text += std::to_string(kl_finding_line(error));
  }
  kl_buffer_free(written);
  kl_document_free(stored);
  kl_report_free(report);
  return text;
}

std::vector<std::string> outcomes(const Validator& validator, const std::vector<Document>& documents) {
  std::vector<std::string> all;
  for (const Document& document : documents) {
    all.push_back(outcome(validator.get(), document.get(), nullptr));
    all.push_back(outcome(validator.get(), document.get(), document.get()));
  }
  return all;
}

TEST(Threads, GetWhatOneThreadGets) {
  const std::vector<Document> documents = read_objects();
  ASSERT_GT(documents.size(), 100U);
  const Validator shared = make_validator();
  std::vector<std::future<std::vector<std::string>>> threads(4);
  for (auto& thread : threads) thread = std::async(std::launch::async, [&] { return outcomes(shared, documents); });
  const std::vector<std::string> expected = outcomes(make_validator(), read_objects());
  for (auto& thread : threads) EXPECT_EQ(thread.get(), expected);
}

}  // namespace
