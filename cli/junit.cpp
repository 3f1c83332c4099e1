#include "cli/junit.h"

#include "cli/xml_writer.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

// A suite for each file and a case for each object. Totals come first in the format, so the text is held until the end.
class JunitReporter : public Reporter {
 public:
  explicit JunitReporter(Output& out) : out_(out) {}

  void add(const Result& result) override {
    if (result.file != file_) close_suite();
    file_ = result.file;
    suite_totals_.count(result);
    const std::string subject = result.subject();
    const std::string name =
        names_.distinct(file_->path, subject.empty() ? concat("line ", result.line) : subject, result.line);
    cases_.open("testcase", {{"name", name}, {"classname", file_->path}});
    if (!result.is_valid() || !result.pods.empty()) {
      const Finding& first = result.is_valid() ? result.pods[0] : result.errors[0];
      cases_.open(result.is_unreadable ? "error" : "failure", {{"type", first.rule}, {"message", first.describe()}});
      write_findings(result.errors);
      write_findings(result.pods);
      cases_.close();
    } else if (!result.skip_reason.empty()) {
      cases_.open("skipped", {{"message", result.skip_reason}});
      cases_.close();
    }
    if (!result.warnings.empty()) {
      cases_.open("system-out");
      write_findings(result.warnings);
      cases_.close();
    }
    cases_.close();
  }

  void finish(const Totals& totals) override {
    close_suite();
    XmlWriter report;
    write_group(report, "testsuites", "kubelith", totals, suites_);
    out_.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    out_.write(report.text());
    out_.write("\n");
  }

 private:
  static void write_group(XmlWriter& xml, std::string_view tag, std::string_view name, const Totals& totals,
                          XmlWriter& members) {
    xml.open(tag, {{"name", name},
                   {"tests", totals.objects() + totals.unreadable},
                   {"failures", totals.invalid + totals.without_pods},
                   {"errors", totals.unreadable},
                   {"skipped", totals.skipped}});
    xml.take_children(members);
    xml.close();
  }

  void write_findings(const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      cases_.line_of_text(concat(finding.file.empty() ? file_->path : finding.file, ':', finding.line, ':',
                                 finding.column, ": ", finding.describe(), " [", finding.rule, ']'));
    }
  }

  void close_suite() {
    if (file_ == nullptr) return;
    write_group(suites_, "testsuite", file_->path, suite_totals_, cases_);
    suite_totals_ = {};
  }

  Output& out_;
  const InputFile* file_ = nullptr;
  Totals suite_totals_;
  TestCaseNames names_;
  XmlWriter suites_{1};
  XmlWriter cases_{2};
};

}  // namespace

std::string TestCaseNames::distinct(std::string_view class_name, std::string name, uint32_t line) {
  // Names are compared as they are printed, which may be the same for different bytes.
  const auto count_use = [&] { return ++uses_[concat(printable(class_name), '\n', printable(name))]; };
  if (count_use() == 1) return name;
  name += concat(" (line ", line, ')');
  for (size_t uses = count_use(); uses > 1; uses = count_use()) name += concat(" #", uses);
  return name;
}

std::unique_ptr<Reporter> junit_reporter(Output& out) { return std::make_unique<JunitReporter>(out); }

}  // namespace kubelith::cli
