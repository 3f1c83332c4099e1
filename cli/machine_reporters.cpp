// Findings for machines.
#include <kubelith.h>

#include <algorithm>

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

std::string findings_json(const std::vector<Finding>& findings) {
  std::string out = "[";
  for (const Finding& finding : findings) {
    out += concat(out.size() > 1 ? "," : "", R"({"field":)", json_string(finding.field), R"(,"reason":)",
                  json_string(finding.reason), R"(,"rule":)", json_string(finding.rule), R"(,"message":)",
                  json_string(finding.message), R"(,"line":)", finding.line, R"(,"column":)", finding.column);
    for (const std::string& release : finding.releases) {
      out += concat(&release == finding.releases.data() ? R"(,"releases":[)" : ",", json_string(release));
    }
    out += finding.releases.empty() ? "}" : "]}";
  }
  return out + ']';
}

std::string result_json(const Result& result) {
  return concat(R"({"file":)", json_string(result.file->path), R"(,"line":)", result.line, R"(,"apiVersion":)",
                json_string(result.api_version), R"(,"kind":)", json_string(result.kind), R"(,"namespace":)",
                json_string(result.namespace_name), R"(,"name":)", json_string(result.name), R"(,"valid":)",
                result.is_valid() ? "true" : "false", result.skip_reason.empty() ? "" : R"(,"skipped":true)",
                R"(,"errors":)", findings_json(result.errors), R"(,"warnings":)", findings_json(result.warnings), '}');
}

class JsonLinesReporter : public Reporter {
 public:
  explicit JsonLinesReporter(Output& out) : out_(out) {}
  void add(const Result& result) override { out_.write(result_json(result) + '\n'); }
  void finish(const Totals& /*totals*/) override {}

 private:
  Output& out_;
};

class JsonReporter : public Reporter {
 public:
  explicit JsonReporter(Output& out) : out_(out) { out_.write(R"({"objects":[)"); }

  void add(const Result& result) override {
    out_.write(concat(is_first_ ? "\n" : ",\n", result_json(result)));
    is_first_ = false;
  }

  void finish(const Totals& totals) override {
    out_.write(concat("\n],\n", R"("summary":{"valid":)", totals.valid, R"(,"invalid":)", totals.invalid,
                      R"(,"unreadable":)", totals.unreadable, R"(,"skipped":)", totals.skipped, R"(,"warnings":)",
                      totals.warnings, R"(,"files":)", totals.files, R"(,"skippedFiles":)", totals.skipped_files,
                      R"(,"unopenedFiles":)", totals.unopened_files, "}}\n"));
  }

 private:
  Output& out_;
  bool is_first_ = true;
};

// The workflow commands of GitHub Actions.
class GithubReporter : public Reporter {
 public:
  GithubReporter(Output& out, std::string_view releases) : out_(out), releases_(releases) {}

  void add(const Result& result) override {
    for (const Finding& error : result.errors) write(result, error, "error");
    for (const Finding& warning : result.warnings) write(result, warning, "warning");
  }

  void finish(const Totals& totals) override { out_.write(summary_line(totals, releases_) + '\n'); }

 private:
  static std::string escaped(std::string_view text, std::string_view special) {
    return printable(percent_encoded(text, [&](char c) { return special.find(c) == std::string_view::npos; }));
  }

  void write(const Result& result, const Finding& finding, std::string_view level) {
    out_.write(concat("::", level, " file=", escaped(result.file->path, "%\r\n:,"),
                      ",line=", std::max(finding.line, 1U), ",col=", std::max(finding.column, 1U),
                      ",title=", finding.rule, "::", escaped(with_subject(result, finding), "%\r\n"), '\n'));
  }

  Output& out_;
  std::string releases_;
};

}  // namespace

std::unique_ptr<Reporter> machine_reporter(Output& out, std::string_view format, std::string_view releases) {
  if (format == "json") return std::make_unique<JsonReporter>(out);
  if (format == "junit") return junit_reporter(out);
  if (format == "sarif") return sarif_reporter(out);
  if (format == "github") return std::make_unique<GithubReporter>(out, releases);
  return std::make_unique<JsonLinesReporter>(out);
}

}  // namespace kubelith::cli
