#include "cli/kubeconform/printer.h"

#include <chrono>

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
    out_.write("{\n  \"resources\": [");
  }

  void add(const Outcome& outcome) override {
    if (!outcome.has_failed() && !settings_.is_verbose) return;
    constexpr std::string_view kStatuses[] = {"statusValid", "statusInvalid", "statusError", "statusSkipped", ""};
    const Result& object = outcome.object;
    std::string entry = concat(
        is_first_ ? "\n" : ",\n", "    {", member(6, "filename", outcome.file), ',', member(6, "kind", object.kind),
        ',', member(6, "name", object.name), ',', member(6, "version", object.api_version), ',',
        member(6, "status", kStatuses[static_cast<size_t>(outcome.status)]), ',', member(6, "msg", outcome.message));
    for (const Finding& error : object.errors) {
      entry += concat(&error == object.errors.data() ? ",\n      \"validationErrors\": [" : ",", "\n        {",
                      member(10, "path", error.field), ',', member(10, "msg", error.message), "\n        }");
    }
    out_.write(concat(entry, object.errors.empty() ? "" : "\n      ]", "\n    }"));
    is_first_ = false;
  }

  void finish(const Counts& counts, size_t /*files*/) override {
    out_.write(is_first_ ? "]" : "\n  ]");
    if (settings_.has_summary) {
      out_.write(concat(",\n  \"summary\": {\n    \"valid\": ", counts[Status::Valid],
                        ",\n    \"invalid\": ", counts[Status::Invalid], ",\n    \"errors\": ", counts[Status::Error],
                        ",\n    \"skipped\": ", counts[Status::Skipped], "\n  }"));
    }
    out_.write("\n}\n");
  }

 private:
  static std::string member(size_t indent, std::string_view key, std::string_view value) {
    return concat('\n', std::string(indent, ' '), '"', key, "\": ", json_string(value));
  }

  Output& out_;
  const Settings& settings_;
  bool is_first_ = true;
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
    const std::string name = concat(object.namespace_name, object.namespace_name.empty() ? "" : "/", object.name);
    suite.cases += concat("\n    <testcase name=\"", xml_escaped(name), "\" classname=\"",
                          xml_escaped(concat(object.kind, '@', object.api_version)), R"(" time="0">)");
    if (outcome.status != Status::Valid) {
      const std::string_view tag = outcome.status == Status::Invalid ? "failure"
                                   : outcome.has_failed()            ? "error"
                                                                     : "skipped";
      suite.cases += concat("\n      <", tag, " message=\"", xml_escaped(outcome.message),
                            outcome.has_failed() ? R"(" type=")" : "", "\"></", tag, ">\n    ");
    }
    suite.cases += "</testcase>";
  }

  void finish(const Counts& counts, size_t /*files*/) override {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
    out_.write(concat(R"(<testsuites name="kubeconform" time=")", std::to_string(time.count()), R"(" tests=")",
                      counts.objects(), R"(" failures=")", counts[Status::Invalid], R"(" disabled=")",
                      counts[Status::Skipped], R"(" errors=")", counts[Status::Error], R"(">)"));
    size_t id = 0;
    for (const Suite& suite : suites_) {
      out_.write(concat("\n  <testsuite name=\"", xml_escaped(suite.file), R"(" id=")", ++id, R"(" tests=")",
                        suite.counts.objects(), R"(" failures=")", suite.counts[Status::Invalid], R"(" errors=")",
                        suite.counts[Status::Error], R"(" disabled="0" skipped=")", suite.counts[Status::Skipped],
                        R"(">)", suite.cases, "\n  </testsuite>"));
    }
    out_.write("\n</testsuites>\n");
  }

 private:
  struct Suite {
    std::string file;
    Counts counts;
    std::string cases;
  };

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
