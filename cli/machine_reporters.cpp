// Findings for machines.
#include <kubelith.h>

#include <algorithm>
#include <set>

#include "cli/junit.h"
#include "cli/reporter.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

// Writes as `%XX` each byte that `keeps` does not.
template <class Keeps>
std::string percent_encoded(std::string_view text, Keeps keeps) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string out;
  for (const char c : text) out += keeps(c) ? concat(c) : concat('%', kDigits[c >> 4 & 15], kDigits[c & 15]);
  return out;
}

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

class SarifReporter : public Reporter {
 public:
  explicit SarifReporter(Output& out) : out_(out) {
    out_.write(R"({"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0",)"
               R"("runs":[{"columnKind":"unicodeCodePoints","results":[)");
  }

  void add(const Result& result) override {
    for (const Finding& error : result.errors) write(result, error, "error");
    for (const Finding& warning : result.warnings) write(result, warning, "warning");
  }

  void finish(const Totals& totals) override {
    std::string rules;
    for (const std::string& rule : rules_)
      rules += concat(rules.empty() ? "" : ",", R"({"id":)", json_string(rule), '}');
    out_.write(concat("\n],\n", R"("invocations":[{"executionSuccessful":)",
                      totals.unopened_files == 0 ? "true" : "false",
                      R"(}],"tool":{"driver":{"name":"kubelith","version":)", json_string(kl_version()),
                      R"(,"rules":[)", rules, "]}}}]}\n"));
  }

 private:
  static std::string uri(std::string_view path) {
    return concat(path.starts_with('/') ? "file://" : "", percent_encoded(path, [](char c) {
                    return is_ascii_letter(c) || is_ascii_digit(c) ||
                           std::string_view("/-._~").find(c) != std::string_view::npos;
                  }));
  }

  // In a SARIF message, `[text](target)` is a link. One is broken up, since users' text must stay text.
  static std::string plain(std::string text) {
    for (size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 2))
      text.insert(at + 1, 1, ' ');
    return text;
  }

  void write(const Result& result, const Finding& finding, std::string_view level) {
    out_.write(concat(rules_.empty() ? "\n" : ",\n", R"({"ruleId":)", json_string(finding.rule), R"(,"level":")", level,
                      R"(","message":{"text":)", json_string(plain(with_subject(result, finding))),
                      R"(},"locations":[{"physicalLocation":{"artifactLocation":{"uri":")", uri(result.file->path),
                      R"("},"region":{"startLine":)", std::max(finding.line, 1U), R"(,"startColumn":)",
                      std::max(finding.column, 1U), "}}}]}"));
    rules_.insert(finding.rule);
  }

  Output& out_;
  std::set<std::string> rules_;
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
  if (format == "sarif") return std::make_unique<SarifReporter>(out);
  if (format == "github") return std::make_unique<GithubReporter>(out, releases);
  return std::make_unique<JsonLinesReporter>(out);
}

}  // namespace kubelith::cli
