// The formats of `kubelith diff`.
#include <algorithm>

#include "cli/diff.h"
#include "cli/json_writer.h"
#include "cli/library.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

// Calls `visit(lead, text)` for each line of an object's changes. The lead is '+', '-', ' ', or '@' for a path.
template <class Visit>
void for_each_diff_line(const ObjectDiff& diff, Visit&& visit) {
  for (const kl_change& change : diff.changes) {
    const std::string_view note = view(change.type) == "reorder" ? " (order)" : "";
    if (change.path.size > 0) visit('@', printable(concat(view(change.path), note)));
    for (const std::string_view line : split(view(change.lines), '\n')) {
      if (line == "@") {
        visit(' ', std::string("..."));
      } else if (!line.empty()) {
        visit(line[0], printable(line.substr(1)));
      }
    }
  }
}

std::string place_in_file(const std::string& file, uint32_t line) { return printable(concat(file, ':', line)); }

class TextDiffPrinter : public DiffPrinter {
 public:
  TextDiffPrinter(Output& out, const TextStyle& style)
      : out_(out), style_(style), findings_(text_reporter(out, style)) {}

  void add(const ObjectDiff& diff) override {
    if (diff.action != ObjectDiff::Delete) findings_->add(diff.result);
    if (diff.action == ObjectDiff::None) return;
    const char sign = diff.action == ObjectDiff::Create ? '+' : diff.action == ObjectDiff::Update ? '~' : '-';
    out_.write(concat(colored(concat(sign, ' ', printable(diff.result.subject())), concat("1;", color_of(sign))), ' ',
                      colored(concat('(', place_in_file(diff.result.file->path, diff.result.line), ')'), "2"),
                      diff.restarts_pods ? colored(" restarts its pods", "1;33") : "", '\n'));
    for_each_diff_line(diff, [&](char lead, const std::string& text) {
      out_.write(lead == '@' ? concat("  ", colored(text, "1"), '\n')
                             : concat("    ", colored(concat(lead, ' ', text), color_of(lead)), '\n'));
    });
    out_.write("\n");
  }

  void finish(const DiffTotals& totals, const Totals& verdicts) override {
    if (!style_.is_quiet) out_.write(totals.summary(verdicts) + '\n');
  }

 private:
  static std::string_view color_of(char sign) {
    return sign == '+' ? "32" : sign == '-' ? "31" : sign == '~' ? "33" : "2";
  }

  std::string colored(std::string_view text, std::string_view color) const {
    return style_.has_color ? concat("\x1b[", color, 'm', text, "\x1b[0m") : std::string(text);
  }

  Output& out_;
  TextStyle style_;
  std::unique_ptr<Reporter> findings_;
};

class JsonDiffPrinter : public DiffPrinter {
 public:
  explicit JsonDiffPrinter(Output& out) : out_(out) {}

  void add(const ObjectDiff& diff) override {
    Result shown = diff.result;
    if (diff.action == ObjectDiff::Delete) shown.operation = "delete";
    // The server would write it again, but only for its bookkeeping.
    if (diff.action == ObjectDiff::None && shown.is_valid() && shown.skip_reason.empty()) shown.operation = "unchanged";
    JsonWriter json;
    json.open_object();
    write_result_members(json, shown);
    json.key("restartsPods").boolean(diff.restarts_pods);
    json.key("changes").open_list();
    for (const kl_change& change : diff.changes) {
      json.open_object();
      json.key("type").text(view(change.type));
      json.key("path").text(view(change.path));
      if (change.before.size > 0) json.key("before").written(view(change.before));
      if (change.after.size > 0) json.key("after").written(view(change.after));
      json.close();
    }
    json.close();
    json.close();
    out_.write(json.take());
  }

  void finish(const DiffTotals& /*totals*/, const Totals& /*verdicts*/) override {}

 private:
  Output& out_;
};

// More backticks than `text` has in a row, so that nothing in it can end a span or a block of code.
std::string fence_for(std::string_view text, size_t least) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

std::string code_span(std::string_view text) {
  const std::string fence = fence_for(text, 1);
  const std::string_view padding = fence.size() > 1 ? " " : "";
  return concat(fence, padding, printable(text), padding, fence);
}

// All of a user's text stands in code, where it mentions nobody and links nowhere.
class MarkdownDiffPrinter : public DiffPrinter {
 public:
  MarkdownDiffPrinter(Output& out, bool is_quiet) : out_(out), is_quiet_(is_quiet) {}

  void add(const ObjectDiff& diff) override {
    const Result& result = diff.result;
    add_findings(result, result.errors, "Error");
    add_findings(result, result.pods, "Error in its pods");
    if (!is_quiet_) add_findings(result, result.warnings, "Warning");
    if (diff.action == ObjectDiff::None) return;
    const std::string_view verb = diff.action == ObjectDiff::Create   ? "Create"
                                  : diff.action == ObjectDiff::Update ? "Change"
                                                                      : "Delete";
    changes_.push_back(concat("#### ", verb, ' ', code_span(result.subject()),
                              diff.restarts_pods ? ", which restarts its pods" : "", "\n\n", block_of(diff)));
  }

  void finish(const DiffTotals& totals, const Totals& verdicts) override {
    std::string text = concat("### ", totals.summary(verdicts), "\n\n");
    size_t left_out = 0;
    for (const std::vector<std::string>* parts : {&findings_, &changes_}) {
      for (const std::string& part : *parts) {
        const bool fits = text.size() + part.size() <= kMaxBytes;
        text += fits ? part : "";
        left_out += fits ? 0 : 1;
      }
    }
    if (left_out > 0) text += concat("Left out for length: ", left_out, " more. Run `kubelith diff` to see all.\n");
    out_.write(text);
  }

 private:
  // GitHub refuses a comment of over 65,536 characters.
  static constexpr size_t kMaxBytes = 65'000;
  static constexpr size_t kMaxObjectBytes = 12'000;

  void add_findings(const Result& result, const std::vector<Finding>& findings, std::string_view severity) {
    const std::string subject = result.subject();
    for (const Finding& finding : findings) {
      findings_.push_back(concat("**", severity, "** at ",
                                 code_span(place_in_file(result.file_of(finding), finding.line)), ": ",
                                 code_span(concat(subject, subject.empty() ? "" : ": ", finding.describe())), "\n\n"));
    }
  }

  static std::string block_of(const ObjectDiff& diff) {
    std::string lines;
    size_t left_out = 0;
    for_each_diff_line(diff, [&](char lead, const std::string& text) {
      if (left_out > 0 || lines.size() + text.size() > kMaxObjectBytes) {
        ++left_out;
      } else {
        lines += lead == '@' ? concat("@@ ", text, " @@\n") : concat(lead, ' ', text, '\n');
      }
    });
    if (left_out > 0) lines += concat("# and ", count_of(left_out, "more line"), '\n');
    const std::string fence = fence_for(lines, 3);
    return lines.empty() ? "" : concat(fence, "diff\n", lines, fence, "\n\n");
  }

  Output& out_;
  bool is_quiet_;
  std::vector<std::string> findings_;
  std::vector<std::string> changes_;
};

}  // namespace

std::unique_ptr<DiffPrinter> text_diff_printer(Output& out, const TextStyle& style) {
  return std::make_unique<TextDiffPrinter>(out, style);
}

std::unique_ptr<DiffPrinter> json_diff_printer(Output& out) { return std::make_unique<JsonDiffPrinter>(out); }

std::unique_ptr<DiffPrinter> markdown_diff_printer(Output& out, bool is_quiet) {
  return std::make_unique<MarkdownDiffPrinter>(out, is_quiet);
}

}  // namespace kubelith::cli
