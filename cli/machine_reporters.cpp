// Findings for machines.
#include <kubelith.h>

#include <algorithm>

#include "cli/json_writer.h"
#include "cli/junit.h"
#include "cli/reporter.h"
#include "cli/sarif.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

std::string with_subject(const Result& result, const Finding& finding) {
  const std::string subject = result.subject();
  return concat(subject, subject.empty() ? "" : ": ", finding.describe());
}

void write_findings(JsonWriter& json, std::string_view key, const std::vector<Finding>& findings) {
  json.key(key).open_list();
  for (const Finding& finding : findings) {
    json.open_object();
    json.key("field").text(finding.field);
    json.key("reason").text(finding.reason);
    json.key("rule").text(finding.rule);
    json.key("message").text(finding.message);
    if (!finding.file.empty()) json.key("file").text(finding.file);
    json.key("line").number(finding.line);
    json.key("column").number(finding.column);
    json.key("stage").text(finding.stage);
    if (!finding.releases.empty()) {
      json.key("releases").open_list();
      for (const std::string& release : finding.releases) json.text(release);
      json.close();
    }
    json.close();
  }
  json.close();
}

// One line, with its break.
std::string result_json(const Result& result) {
  JsonWriter json;
  json.open_object();
  write_result_members(json, result);
  json.close();
  return json.take();
}

class JsonLinesReporter : public Reporter {
 public:
  explicit JsonLinesReporter(Output& out) : out_(out) {}
  void add(const Result& result) override { out_.write(result_json(result)); }
  void finish(const Totals& /*totals*/) override {}

 private:
  Output& out_;
};

// Each object has a line of its own, so that a long report can be searched and compared.
class JsonReporter : public Reporter {
 public:
  explicit JsonReporter(Output& out) : out_(out) { out_.write(R"({"objects":[)"); }

  void add(const Result& result) override {
    out_.write(std::exchange(separator_, ",\n"));
    out_.write(trim_space(result_json(result)));
  }

  void finish(const Totals& totals) override {
    const std::pair<std::string_view, size_t> counts[] = {{"valid", totals.valid},
                                                          {"invalid", totals.invalid},
                                                          {"unreadable", totals.unreadable},
                                                          {"skipped", totals.skipped},
                                                          {"warnings", totals.warnings},
                                                          {"files", totals.files},
                                                          {"skippedFiles", totals.skipped_files},
                                                          {"unopenedFiles", totals.unopened_files}};
    JsonWriter summary;
    summary.open_object();
    for (const auto& [key, count] : counts) summary.key(key).number(static_cast<int64_t>(count));
    summary.close();
    out_.write(concat("\n],\n", R"("summary":)", trim_space(summary.take()), "}\n"));
  }

 private:
  Output& out_;
  std::string_view separator_ = "\n";
};

// The workflow commands of GitHub Actions.
class GithubReporter : public Reporter {
 public:
  GithubReporter(Output& out, std::string_view releases) : out_(out), releases_(releases) {}

  void add(const Result& result) override {
    for (const Finding& error : result.errors) write(result, error, "error");
    for (const Finding& error : result.pods) write(result, error, "error");
    for (const Finding& warning : result.warnings) write(result, warning, "warning");
  }

  void finish(const Totals& totals) override { out_.write(summary_line(totals, releases_) + '\n'); }

 private:
  static std::string escaped(std::string_view text, std::string_view special) {
    return printable(percent_encoded(text, [&](char c) { return special.find(c) == std::string_view::npos; }));
  }

  void write(const Result& result, const Finding& finding, std::string_view level) {
    out_.write(concat("::", level, " file=", escaped(result.file_of(finding), "%\r\n:,"),
                      ",line=", std::max(finding.line, 1U), ",col=", std::max(finding.column, 1U),
                      ",title=", finding.rule, "::", escaped(with_subject(result, finding), "%\r\n"), '\n'));
  }

  Output& out_;
  std::string releases_;
};

}  // namespace

void write_result_members(JsonWriter& json, const Result& result) {
  json.key("file").text(result.file->path);
  json.key("line").number(result.line);
  json.key("apiVersion").text(result.api_version);
  json.key("kind").text(result.kind);
  json.key("namespace").text(result.namespace_name);
  json.key("name").text(result.name);
  json.key("operation").text(result.operation);
  json.key("valid").boolean(result.is_valid());
  if (!result.skip_reason.empty()) json.key("skipped").boolean(true);
  write_findings(json, "errors", result.errors);
  write_findings(json, "warnings", result.warnings);
  write_findings(json, "pods", result.pods);
}

std::unique_ptr<Reporter> machine_reporter(Output& out, std::string_view format, std::string_view releases) {
  if (format == "json") return std::make_unique<JsonReporter>(out);
  if (format == "junit") return junit_reporter(out);
  if (format == "sarif") return sarif_reporter(out);
  if (format == "github") return std::make_unique<GithubReporter>(out, releases);
  return std::make_unique<JsonLinesReporter>(out);
}

}  // namespace kubelith::cli
