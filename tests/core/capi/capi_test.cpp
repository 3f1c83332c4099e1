#include <gtest/gtest.h>
#include <kubelith.h>

#include <cstring>
#include <memory>
#include <string>

namespace {

using Document = std::unique_ptr<kl_document, decltype(&kl_document_free)>;
using Report = std::unique_ptr<kl_report, decltype(&kl_report_free)>;

std::string text(kl_str borrowed) { return {borrowed.data, borrowed.size}; }

// Takes the text by value, so that it is gone before the document is used.
Document read(std::string input, const char* type = nullptr) {
  kl_document* document = nullptr;
  EXPECT_EQ(kl_document_read(input.data(), input.size(), 0, type, &document, nullptr), KL_OK);
  input.assign(input.size(), '?');
  return {document, kl_document_free};
}

kl_value member(kl_value object, const char* key) { return kl_value_get(object, key, std::strlen(key)); }

std::string written(const kl_document* document, kl_format format) {
  kl_buffer* buffer = nullptr;
  EXPECT_EQ(kl_document_write(document, format, &buffer, nullptr), KL_OK);
  std::string result = text(kl_buffer_text(buffer));
  kl_buffer_free(buffer);
  return result;
}

std::string take_message(kl_error* error) {
  std::string message = text(kl_error_message(error));
  kl_error_free(error);
  return message;
}

class Validator : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(kl_validator_new(nullptr, &validator_, nullptr), KL_OK); }
  void TearDown() override { kl_validator_free(validator_); }

  Report check(std::string_view input) {
    kl_report* report = nullptr;
    EXPECT_EQ(kl_validator_check_text(validator_, input.data(), input.size(), nullptr, 0, 0, &report, nullptr), KL_OK);
    return {report, kl_report_free};
  }

  kl_validator* validator_ = nullptr;
};

TEST(Documents, CanBeWalked) {
  const Document document = read("{key: a, tolerationSeconds: 30, extra: [true, 1.5, null]}", "core/v1.Toleration");
  const kl_value root = kl_document_root(document.get());
  ASSERT_EQ(kl_value_size(root), 3U);
  EXPECT_EQ(text(kl_value_key_at(root, 2)), "extra");
  int64_t seconds = 0;
  EXPECT_EQ(kl_value_int(member(root, "tolerationSeconds"), &seconds), KL_OK);
  EXPECT_EQ(seconds, 30);
  EXPECT_EQ(kl_value_int(member(root, "key"), &seconds), KL_ERROR_TYPE);
  double number = 0;
  EXPECT_EQ(kl_value_double(kl_value_at(member(root, "extra"), 1), &number), KL_OK);
  EXPECT_EQ(number, 1.5);
  EXPECT_EQ(kl_value_kind_of(kl_value_at(member(root, "extra"), 2)), KL_VALUE_NULL);
  EXPECT_EQ(kl_value_kind_of(kl_value_at(member(root, "extra"), 3)), KL_VALUE_ABSENT);
  EXPECT_EQ(written(document.get(), KL_FORMAT_JSON), R"({"key":"a","tolerationSeconds":30,"extra":[true,1.5,null]})");
}

TEST(Documents, AnItemOutlivesItsList) {
  Document list = read("apiVersion: v1\nkind: PodList\nitems:\n- {}\n- metadata: {name: b}\n");
  ASSERT_EQ(kl_document_object_count(list.get()), 2U);
  kl_document* item = nullptr;
  EXPECT_EQ(kl_document_object(list.get(), 2, &item, nullptr), KL_ERROR_ARGUMENT);
  ASSERT_EQ(kl_document_object(list.get(), 1, &item, nullptr), KL_OK);
  list.reset(item);
  EXPECT_EQ(text(kl_document_kind(item)), "Pod");
  EXPECT_EQ(kl_document_line(item), 5U);
}

TEST(Errors, SayWhereAndWhy) {
  kl_document* document = nullptr;
  kl_error* error = nullptr;
  ASSERT_EQ(kl_document_read("a: 1\n---\nb: 2", 13, 0, nullptr, &document, &error), KL_ERROR_INPUT);
  EXPECT_EQ(document, nullptr);
  EXPECT_EQ(kl_error_line(error), 3U);
  EXPECT_EQ(text(kl_error_rule(error)), "several-documents");
  kl_error_free(error);

  ASSERT_EQ(kl_document_read("{}", 2, 0, "core/v1.Tolleration", &document, &error), KL_ERROR_ARGUMENT);
  EXPECT_NE(take_message(error).find("core/v1.Toleration?"), std::string::npos);

  kl_options* options = nullptr;
  ASSERT_EQ(kl_options_new(&options, nullptr), KL_OK);
  EXPECT_EQ(kl_options_set_release(options, "1.2", nullptr), KL_ERROR_ARGUMENT);
  ASSERT_EQ(kl_options_add_schema_path(options, "no/such/file", &error), KL_ERROR_IO);
  EXPECT_NE(take_message(error).find("no/such/file"), std::string::npos);
  kl_options_free(options);
}

TEST_F(Validator, ReportsFindings) {
  const Report report = check("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: A}\n---\n\t- broken");
  ASSERT_EQ(kl_report_error_count(report.get()), 2U);
  const kl_finding* finding = kl_report_error(report.get(), 0);
  EXPECT_EQ(text(kl_finding_field(finding)), "metadata.name");
  EXPECT_EQ(text(kl_finding_reason(finding)), "FieldValueInvalid");
  EXPECT_EQ(kl_finding_column(finding), 18U);
  EXPECT_EQ(kl_finding_line(kl_report_error(report.get(), 1)), 5U);
  EXPECT_EQ(kl_report_error(report.get(), 2), nullptr);
  EXPECT_EQ(text(kl_finding_rule(kl_report_error(check("# nothing").get(), 0))), "empty-input");
}

TEST_F(Validator, DryRunGivesTheStoredObject) {
  kl_report* report = nullptr;
  kl_document* stored = nullptr;
  ASSERT_EQ(
      kl_validator_dry_run(validator_, read("{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}").get(),
                           nullptr, &report, &stored, nullptr),
      KL_OK);
  EXPECT_EQ(
      written(stored, KL_FORMAT_JSON),
      R"({"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a-xxxxx","generateName":"a-","namespace":"default"}})");
  kl_report_free(report);
  kl_document_free(stored);
}

TEST_F(Validator, NullIsRefusedOrEmpty) {
  kl_report* report = nullptr;
  const Document document = read("{}");
  EXPECT_EQ(kl_validator_check(nullptr, document.get(), nullptr, &report, nullptr), KL_ERROR_ARGUMENT);
  EXPECT_EQ(kl_validator_check(validator_, nullptr, nullptr, &report, nullptr), KL_ERROR_ARGUMENT);
  EXPECT_EQ(kl_validator_check(validator_, document.get(), nullptr, nullptr, nullptr), KL_ERROR_ARGUMENT);
  EXPECT_EQ(kl_validator_check_text(validator_, nullptr, 1, nullptr, 0, 0, &report, nullptr), KL_ERROR_ARGUMENT);
  EXPECT_EQ(kl_value_kind_of(kl_document_root(nullptr)), KL_VALUE_ABSENT);
  EXPECT_EQ(text(kl_finding_message(kl_report_error(nullptr, 0))), "");
}

}  // namespace
