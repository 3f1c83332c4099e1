#include <gtest/gtest.h>
#include <kubelith.h>

#include <memory>
#include <string>
#include <vector>

namespace runs {
namespace {

using RunHandle = std::unique_ptr<kl_run, decltype(&kl_run_free)>;
using Results = std::unique_ptr<kl_results, decltype(&kl_results_free)>;

constexpr std::string_view kBundle = R"(
{"apiVersion": "example.com/v1", "kind": "Gauge", "metadata": {"name": "g", "namespace": "shop"}, "spec": {"marks": [1, "x"]}}
{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "gauges.example.com"},
 "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Gauge", "plural": "gauges"},
  "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object",
   "properties": {"spec": {"type": "object", "properties": {"marks": {"type": "array", "items": {"type": "integer"}}}}}}}}]}}
)";

std::string text(kl_str borrowed) { return {borrowed.data, borrowed.size}; }

std::string config_map(std::string_view name, std::string_view rest = "") {
  return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + std::string(name) + "}\n" + std::string(rest);
}

RunHandle new_run() {
  kl_run* run = nullptr;
  EXPECT_EQ(kl_run_new(nullptr, &run, nullptr), KL_OK);
  return {run, kl_run_free};
}

void add(const RunHandle& run, kl_role role, std::string_view input) {
  EXPECT_EQ(kl_run_add_text(run.get(), role, "text", input.data(), input.size(), 0, nullptr), KL_OK);
}

Results collect(const RunHandle& run) {
  kl_results* results = nullptr;
  EXPECT_EQ(kl_run_collect(run.get(), &results, nullptr), KL_OK);
  return {results, kl_results_free};
}

TEST(Runs, GiveFindingsWithTheirObjectStageAndSteps) {
  RunHandle run = new_run();
  add(run, KL_ROLE_INPUT, kBundle);
  const Results results = collect(run);
  run.reset();
  ASSERT_EQ(kl_results_count(results.get()), 2U);
  const kl_finding* finding = kl_report_error(kl_result_report(kl_results_at(results.get(), 0)), 0);
  EXPECT_EQ(text(kl_finding_rule(finding)), "schema-type");
  EXPECT_EQ(text(kl_finding_stage(finding)), "validation");
  EXPECT_EQ(text(kl_finding_kind(finding)) + text(kl_finding_namespace(finding)) + text(kl_finding_name(finding)),
            "Gaugeshopg");
  ASSERT_EQ(kl_finding_step_count(finding), 3U);
  EXPECT_EQ(text(kl_finding_step_key(finding, 1)), "marks");
  EXPECT_EQ(kl_finding_step_index(finding, 1), -1);
  EXPECT_EQ(kl_finding_step_index(finding, 2), 1);
}

TEST(Runs, AreBehindTheValidatorsOwnCalls) {
  kl_validator* validator = nullptr;
  kl_report* report = nullptr;
  ASSERT_EQ(kl_validator_new(nullptr, &validator, nullptr), KL_OK);
  ASSERT_EQ(kl_validator_check_text(validator, kBundle.data(), kBundle.size(), nullptr, 0, 0, &report, nullptr), KL_OK);
  EXPECT_EQ(kl_report_error_count(report), 1U);
  EXPECT_EQ(text(kl_finding_rule(kl_report_error(report, 0))), "schema-type");
  kl_report_free(report);
  kl_validator_free(validator);
}

TEST(Runs, KeepTheFormsThatAreAskedFor) {
  const RunHandle run = new_run();
  ASSERT_EQ(kl_run_set(run.get(), "keep", "stored,stored-before", nullptr), KL_OK);
  ASSERT_EQ(kl_run_set(run.get(), "prune", "true", nullptr), KL_OK);
  add(run, KL_ROLE_PREVIOUS, config_map("a") + config_map("b"));
  add(run, KL_ROLE_INPUT, config_map("a", "data: {k: v}\n"));
  const Results results = collect(run);
  const auto form = [&](size_t index, kl_form which) {
    kl_document* document = nullptr;
    EXPECT_EQ(kl_result_document(kl_results_at(results.get(), index), which, &document, nullptr), KL_OK);
    const size_t members = kl_value_size(kl_document_root(document));
    kl_document_free(document);
    return members;
  };
  ASSERT_EQ(kl_results_count(results.get()), 2U);
  EXPECT_EQ(text(kl_result_operation(kl_results_at(results.get(), 0))), "update");
  EXPECT_EQ((std::vector{form(0, KL_FORM_WRITTEN), form(0, KL_FORM_STORED), form(0, KL_FORM_STORED_BEFORE)}),
            (std::vector<size_t>{0, 4, 3}));
  EXPECT_EQ(kl_result_type_of(kl_results_at(results.get(), 1)), KL_RESULT_GONE);
  EXPECT_EQ(text(kl_result_name(kl_results_at(results.get(), 1))), "b");
}

TEST(Runs, HaveCopiesOfTheirOwn) {
  const RunHandle run = new_run();
  ASSERT_EQ(kl_run_set(run.get(), "kubernetes-version", "1.33,v1.34.1", nullptr), KL_OK);
  ASSERT_EQ(kl_run_prepare(run.get(), nullptr), KL_OK);
  kl_run* made = nullptr;
  ASSERT_EQ(kl_run_copy(run.get(), &made, nullptr), KL_OK);
  const RunHandle copy(made, kl_run_free);
  add(copy, KL_ROLE_INPUT, config_map("A"));
  EXPECT_STREQ(kl_run_release_at(made, 1), "1.34");
  EXPECT_EQ(kl_results_count(collect(run).get()), 0U);
  const Results results = collect(copy);
  EXPECT_EQ(text(kl_finding_release_at(kl_report_error(kl_result_report(kl_results_at(results.get(), 0)), 0), 0)),
            "1.33");
}

TEST(Runs, GiveALongInputInOrderUntilTheReceiverStops) {
  std::string stream;
  for (int i = 0; i < 8000; ++i) stream += config_map("c" + std::to_string(i));
  const RunHandle run = new_run();
  ASSERT_EQ(kl_run_set(run.get(), "jobs", "3", nullptr), KL_OK);
  add(run, KL_ROLE_INPUT, stream);
  int count = 0;
  const auto receive = [](void* context, const kl_result* result) {
    int& seen = *static_cast<int*>(context);
    EXPECT_EQ(text(kl_result_name(result)), "c" + std::to_string(seen));
    return ++seen == 5000 ? 1 : 0;
  };
  EXPECT_EQ(kl_run_each(run.get(), receive, &count, nullptr), KL_OK);
  EXPECT_EQ(count, 5000);
}

TEST(Runs, RefuseWhatIsNoSetting) {
  const RunHandle run = new_run();
  kl_error* error = nullptr;
  EXPECT_EQ(kl_run_set(run.get(), "metod", "apply", &error), KL_ERROR_ARGUMENT);
  EXPECT_NE(text(kl_error_message(error)).find("did you mean method"), std::string::npos);
  kl_error_free(error);
  EXPECT_EQ(kl_run_set(run.get(), "method", "put", nullptr), KL_ERROR_ARGUMENT);
  EXPECT_EQ(kl_run_set(run.get(), "admission", "maybe", nullptr), KL_ERROR_ARGUMENT);
  EXPECT_EQ(kl_run_set(nullptr, "method", "apply", nullptr), KL_ERROR_ARGUMENT);
}

TEST(Runs, ReportAnInputThatCannotBeOpenedButFailOnACluster) {
  const RunHandle run = new_run();
  ASSERT_EQ(kl_run_add_path(run.get(), KL_ROLE_INPUT, "nowhere.yaml", nullptr), KL_OK);
  EXPECT_EQ(kl_result_type_of(kl_results_at(collect(run).get(), 0)), KL_RESULT_UNOPENED_FILE);
  ASSERT_EQ(kl_run_add_path(run.get(), KL_ROLE_CLUSTER, "nowhere.yaml", nullptr), KL_OK);
  EXPECT_EQ(kl_run_prepare(run.get(), nullptr), KL_ERROR_IO);
}

}  // namespace
}  // namespace runs
