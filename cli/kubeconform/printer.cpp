#include "cli/kubeconform/printer.h"

#include <chrono>

#include "cli/json_writer.h"
#include "cli/junit.h"
#include "cli/xml_writer.h"
#include "core/base/text.h"

namespace kubelith::cli::kubeconform {
namespace {

class TextPrinter : public Printer {
 public:
  TextPrinter(Output& out, const Settings& settings) : out_(out), settings_(settings) {}

  void add(const Outcome& outcome) override {
    if (outcome.status == Status::Empty || !(outcome.has_failed() || settings_.is_verbose)) return;
    out_.write((settings_.format == "pretty" ? pretty_line(outcome) : printable(plain_line(outcome))) + '\n');
  }

  void finish(const Counts& counts, size_t files) override {
    if (!settings_.has_summary) return;
    out_.write(concat("Summary: ", counts.objects(), counts.objects() > 1 ? " resources" : " resource", " found ",
                      settings_.reads_stdin() ? "parsing stdin" : concat("in ", files, files > 1 ? " files" : " file"),
                      " - Valid: ", counts[Status::Valid], ", Invalid: ", counts[Status::Invalid],
                      ", Errors: ", counts[Status::Error], ", Skipped: ", counts[Status::Skipped], '\n'));
  }

 private:
  static std::string plain_line(const Outcome& outcome) {
    const Result& object = outcome.object;
    const std::string start = concat(outcome.file, " - ", object.kind, ' ', object.name);
    if (outcome.status == Status::Valid) return start + " is valid";
    if (outcome.status == Status::Invalid) return concat(start, " is invalid: ", outcome.message);
    if (outcome.status == Status::Skipped)
      return concat(outcome.file, " - ", object.name, ' ', object.kind, " skipped");
    const bool is_known = !object.kind.empty() && !object.name.empty();
    return concat(is_known ? start : outcome.file + " -", " failed validation: ", outcome.message);
  }

  static std::string pretty_line(const Outcome& outcome) {
    const Result& object = outcome.object;
    const auto line = [&](std::string_view color, std::string_view sign, const std::string& text) {
      return concat("\x1b[", color, 'm', sign, "\x1b[0m ", printable(outcome.file), ": \x1b[", color, 'm',
                    printable(text), "\x1b[0m");
    };
    const std::string subject = concat(object.kind, ' ', object.name);
    if (outcome.status == Status::Valid) return line("32", "\u2714", subject + " is valid");
    if (outcome.status == Status::Skipped) return line("33", "-", subject + " skipped");
    if (outcome.status == Status::Invalid)
      return line("31", "\u2716", concat(subject, " is invalid: ", outcome.message));
    const bool is_known = !object.kind.empty() && !object.name.empty();
    return line("31", "\u2716",
                concat(is_known ? object.kind + " " : "", "failed validation: ", is_known ? object.name : "", ' ',
                       outcome.message));
  }

  Output& out_;
  const Settings& settings_;
};

class JsonPrinter : public Printer {
 public:
  JsonPrinter(Output& out, const Settings& settings) : out_(out), settings_(settings) {
    json_.open_object();
    json_.key("resources").open_list();
  }

  void add(const Outcome& outcome) override {
    if (!outcome.has_failed() && !settings_.is_verbose) return;
    constexpr std::string_view kStatuses[] = {"statusValid", "statusInvalid", "statusError", "statusSkipped", ""};
    const Result& object = outcome.object;
    json_.open_object();
    json_.key("filename").text(outcome.file);
    json_.key("kind").text(object.kind);
    json_.key("name").text(object.name);
    json_.key("version").text(object.api_version);
    json_.key("status").text(kStatuses[static_cast<size_t>(outcome.status)]);
    json_.key("msg").text(outcome.message);
    if (!object.errors.empty()) write_errors(object.errors);
    json_.close();
    out_.write(json_.take());
  }

  void finish(const Counts& counts, size_t /*files*/) override {
    json_.close();
    if (settings_.has_summary) {
      const auto write_count = [&](std::string_view name, Status status) {
        json_.key(name).number(static_cast<int64_t>(counts[status]));
      };
      json_.key("summary").open_object();
      write_count("valid", Status::Valid);
      write_count("invalid", Status::Invalid);
      write_count("errors", Status::Error);
      write_count("skipped", Status::Skipped);
      json_.close();
    }
    json_.close();
    out_.write(json_.take());
  }

 private:
  void write_errors(const std::vector<Finding>& errors) {
    json_.key("validationErrors").open_list();
    for (const Finding& error : errors) {
      json_.open_object();
      json_.key("path").text(error.field);
      json_.key("msg").text(error.message);
      json_.close();
    }
    json_.close();
  }

  Output& out_;
  const Settings& settings_;
  JsonWriter json_{2};
};

class TapPrinter : public Printer {
 public:
  explicit TapPrinter(Output& out) : out_(out) {}

  void add(const Outcome& outcome) override {
    if (count_++ == 0) out_.write("TAP version 13\n");
    const Result& object = outcome.object;
    std::string text = outcome.file;
    if (outcome.status == Status::Empty) {
      text += " (empty)";
    } else if (outcome.status != Status::Error) {
      text += concat(" (", object.api_version, '/', object.kind, '/', object.namespace_name, '/', object.name, ')');
    }
    if (outcome.has_failed()) text += ": " + outcome.message;
    // A bare # would start a directive, which can turn a failure into a pass.
    out_.write(concat(outcome.has_failed() ? "not ok " : "ok ", count_, " - ", join(split(printable(text), '#'), "\\#"),
                      outcome.status == Status::Skipped ? " # skip\n" : "\n"));
  }

  void finish(const Counts& /*counts*/, size_t /*files*/) override { out_.write(concat("1..", count_, '\n')); }

 private:
  Output& out_;
  size_t count_ = 0;
};

class JunitPrinter : public Printer {
 public:
  explicit JunitPrinter(Output& out) : out_(out) {}

  void add(const Outcome& outcome) override {
    if (suites_.empty() || suites_.back().file != outcome.file) suites_.push_back({outcome.file});
    if (outcome.status == Status::Empty) return;
    Suite& suite = suites_.back();
    ++suite.counts[outcome.status];
    const Result& object = outcome.object;
    const std::string class_name = concat(object.kind, '@', object.api_version);
    const std::string name = concat(object.namespace_name, object.namespace_name.empty() ? "" : "/", object.name);
    suite.cases.open("testcase", {{"name", names_.distinct(concat(outcome.file, ' ', class_name), name, object.line)},
                                  {"classname", class_name},
                                  {"time", "0"}});
    if (outcome.has_failed()) {
      suite.cases.open(outcome.status == Status::Invalid ? "failure" : "error",
                       {{"message", outcome.message}, {"type", ""}});
      suite.cases.close();
    } else if (outcome.status == Status::Skipped) {
      suite.cases.open("skipped", {{"message", outcome.message}});
      suite.cases.close();
    }
    suite.cases.close();
  }

  void finish(const Counts& counts, size_t /*files*/) override {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
    XmlWriter report;
    report.open("testsuites", {{"name", "kubeconform"},
                               {"time", std::to_string(time.count())},
                               {"tests", counts.objects()},
                               {"failures", counts[Status::Invalid]},
                               {"disabled", counts[Status::Skipped]},
                               {"errors", counts[Status::Error]}});
    size_t id = 0;
    for (Suite& suite : suites_) {
      report.open("testsuite", {{"name", suite.file},
                                {"id", ++id},
                                {"tests", suite.counts.objects()},
                                {"failures", suite.counts[Status::Invalid]},
                                {"errors", suite.counts[Status::Error]},
                                {"disabled", "0"},
                                {"skipped", suite.counts[Status::Skipped]}});
      report.take_children(suite.cases);
      report.close();
    }
    report.close();
    out_.write(report.text());
    out_.write("\n");
  }

 private:
  struct Suite {
    std::string file;
    Counts counts;
    XmlWriter cases{2};
  };

  TestCaseNames names_;
  Output& out_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<Suite> suites_;
};

}  // namespace

std::unique_ptr<Printer> make_printer(Output& out, const Settings& settings) {
  if (settings.format == "json") return std::make_unique<JsonPrinter>(out, settings);
  if (settings.format == "tap") return std::make_unique<TapPrinter>(out);
  if (settings.format == "junit") return std::make_unique<JunitPrinter>(out);
  return std::make_unique<TextPrinter>(out, settings);
}

}  // namespace kubelith::cli::kubeconform
