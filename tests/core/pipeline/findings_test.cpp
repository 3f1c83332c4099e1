#include <gtest/gtest.h>

#include "core/run/run.h"

namespace kubelith {
namespace {

Report judge(std::string_view text, std::string_view previous = "") {
  static const auto validator = std::make_shared<const Validator>(ValidatorOptions{.release = 34});
  run::Run run(validator);
  run.set("pair-lone", "true");
  run.set("allow-empty-lists", "true");
  run.add_text(run::Role::Input, "", text, nullptr);
  if (!previous.empty()) run.add_text(run::Role::Previous, "", previous, nullptr);
  Report all;
  run.execute([&](run::Result& result, run::Progress /*progress*/) {
    all.errors.insert(all.errors.end(), result.report.errors.begin(), result.report.errors.end());
    all.warnings.insert(all.warnings.end(), result.report.warnings.begin(), result.report.warnings.end());
  });
  return all;
}

std::string errors(std::string_view text, std::string_view previous = "") {
  std::string all;
  for (const Finding& error : judge(text, previous).errors) {
    all += concat(all.empty() ? "" : "; ", error.field, ' ', error.rule, ' ', error.position.line, ':',
                  error.position.column);
  }
  return all;
}

std::string config_map(std::string_view rest) {
  return concat("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n", rest);
}

TEST(Findings, PointAtTheValueOrItsKey) {
  EXPECT_EQ(errors(config_map("data:\n  b: 1\n")), "data[b] type 6:6");
  EXPECT_EQ(errors(config_map("  lables: {}\n")), "metadata.lables unknown-field 5:3");
  EXPECT_EQ(errors(config_map("  labels: {ok: a, b c: d}\n")), "metadata.labels qualified-name 5:19");
  EXPECT_EQ(errors("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  labels: {}\n"), "metadata.name name-required 3:1");
  EXPECT_EQ(
      errors("{\"kind\": \"ConfigMap\", \"apiVersion\": \"v1\",\n\"metadata\": {\"name\": \"é\", \"name\": \"A\"}}"),
      "metadata.name dns-subdomain 2:35");
}

TEST(Findings, SuggestTheNearestField) {
  EXPECT_NE(judge(config_map("  lables: {}\n")).errors.at(0).message.find("did you mean \"labels\"?"),
            std::string::npos);
  EXPECT_NE(judge("apiversion: v1\nkind: Pod\n").errors.at(0).message.find("\"apiversion\""), std::string::npos);
}

TEST(Findings, NeverEchoASecret) {
  for (const char* content : {"data: {a: hunter2!}", "stringData: {a: 8675309}", "data: hunter2"}) {
    const std::string message =
        judge(concat("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n", content)).errors.at(0).message;
    EXPECT_EQ(message.find("hunter2"), std::string::npos);
    EXPECT_EQ(message.find("8675309"), std::string::npos);
  }
}

TEST(Findings, AreCappedInNumberAndLength) {
  std::string fields;
  for (size_t i = 0; i <= Checker::kMaxFindings; ++i) fields += concat('x', i, ": 1\n");
  const Report many = judge(config_map(fields));
  EXPECT_EQ(many.errors.size(), Checker::kMaxFindings);
  EXPECT_STREQ(many.warnings.at(0).rule, "advice-more-findings");
  const Report wide = judge(config_map(concat("? ", std::string(100'000, 'x'), "\n: 1\n")));
  EXPECT_LE(wide.errors.at(0).field.size(), Checker::kMaxTextBytes + 3);
}

TEST(Limits, AnObjectMayTakeThreeMebibytes) {
  const auto revision = [](size_t bytes, char filler) {
    const std::string head =
        R"({"apiVersion":"apps/v1","kind":"ControllerRevision","metadata":{"name":"a"},"data":{"a":")";
    return concat(head, std::string(bytes - head.size() - 3, filler), "\"}}");
  };
  EXPECT_EQ(errors(revision(kMaxObjectBytes, 'x')), "");
  EXPECT_EQ(errors(revision(kMaxObjectBytes + 1, 'x')), " object-too-large 1:1");
  EXPECT_EQ(errors(revision(kMaxObjectBytes / 5, '<')), " object-too-large 1:1");
}

TEST(Updates, PairObjectsByIdentity) {
  const std::string frozen = config_map("immutable: true\ndata: {a: b}\n");
  const std::string changed = config_map("  namespace: default\nimmutable: true\ndata: {a: c}\n");
  const std::string other = config_map("  namespace: other\n");
  EXPECT_EQ(judge(changed + "---\n" + other, frozen).errors.size(), 1U);
  EXPECT_EQ(errors(other, frozen + "---\n" + changed), "");
  EXPECT_EQ(errors("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n", frozen), "kind previous-kind 2:7");
}

TEST(Updates, OfAnObjectThatCouldNotExistAreCreates) {
  const Report report = judge(config_map("data: {a: c}\n"), config_map("immutable: true\ndata: {a b: c}\n"));
  EXPECT_TRUE(report.errors.empty());
  EXPECT_STREQ(report.warnings.at(0).rule, "advice-previous-invalid");
}

}  // namespace
}  // namespace kubelith
