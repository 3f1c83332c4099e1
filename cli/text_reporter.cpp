// Findings for people.
#include <algorithm>
#include <map>

#include "cli/reporter.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kDim = "2";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kYellow = "1;33";

constexpr size_t kContextBytes = 60;

// The start of the character that `at` is in.
size_t character_start(std::string_view text, size_t at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

// How far the key or value that starts `rest` reaches, judged by its look.
size_t token_length(std::string_view rest, bool in_flow) {
  if (rest.empty() || rest[0] == '{' || rest[0] == '[') return std::min<size_t>(rest.size(), 1);
  if (rest[0] == '"' || rest[0] == '\'') return std::min(rest.find(rest[0], 1), rest.size() - 1) + 1;
  size_t end = std::min({rest.find(": "), rest.find(" #"), rest.size() - (rest.ends_with(':') ? 1 : 0)});
  if (in_flow) end = std::min(end, rest.find_first_of(",]}"));
  return std::max(end, character_start(rest, 1));
}

// Tabs are shown as arrows, so that the marks below stay in line.
std::string displayed(std::string_view text) { return printable(join(split(text, '\t'), "\u2192")); }

class TextReporter : public Reporter {
 public:
  TextReporter(Output& out, TextStyle style) : out_(out), style_(std::move(style)) {}

  void add(const Result& result) override {
    for (const Finding& error : result.errors) show(result, error, "error", kRed);
    for (const Finding& error : result.pods) show(result, error, "error in its pods", kRed);
    if (style_.is_quiet) return;
    for (const Finding& warning : result.warnings) show(result, warning, "warning", kYellow);
    if (!style_.is_verbose) return;
    for (const std::string& check : result.skipped_checks) remark(result, concat("not checked: ", check));
    if (!result.skip_reason.empty() && result.is_valid()) {
      remark(result, concat("skipped: ", result.skip_reason));
    } else if (result.is_valid()) {
      remark(result, result.operation == "create" ? "valid" : concat("valid (", result.operation, ')'));
    }
  }

  void add_skipped_file(const InputFile& file, std::string_view reason) override {
    const std::string_view name = std::string_view(file.path).substr(file.path.rfind('/') + 1);
    has_met_root_ = has_met_root_ || name == "Chart.yaml" || reason == "a kustomization";
    if (style_.is_verbose) out_.write(printable(concat(file.path, ": skipped: ", reason)) + '\n');
  }

  void finish(const Totals& totals) override {
    for (const auto& [kind, count] : without_schema_) {
      if (count > 1)
        out_.write(printable(concat(kind, " has no schema: ", count, " objects, of which the first is shown.")) + '\n');
    }
    if (style_.is_quiet) return;
    if (has_met_root_ && !style_.renders)
      out_.write("There are charts or kustomizations here: --render judges what they build.\n");
    out_.write(paint(summary_line(totals, style_.releases), totals.exit_status() == 0 ? kGreen : kRed) + '\n');
  }

 private:
  std::string paint(std::string_view text, std::string_view color) const {
    return style_.has_color ? concat("\x1b[", color, 'm', text, "\x1b[0m") : std::string(text);
  }

  void remark(const Result& result, std::string_view text) {
    out_.write(printable(concat(result.file->path, ':', result.line, ": ", result.subject(), ": ", text)) + '\n');
  }

  void show(const Result& result, const Finding& finding, std::string_view severity, std::string_view color) {
    // One is enough to tell that a kind has no schema. The rest are counted.
    if (finding.rule == "no-schema" && ++without_schema_[concat(result.kind, " of ", result.api_version)] > 1) return;
    std::string place = printable(result.file_of(finding));
    if (finding.line != 0) place += concat(':', finding.line, ':', finding.column);
    const std::string subject = result.subject();
    out_.write(concat(paint(place + ':', kBold), ' ', paint(concat(severity, ':'), color), ' ',
                      subject.empty() ? "" : paint(printable(subject), kBold) + ": ", printable(finding.describe()),
                      ' ', paint(concat('[', finding.rule, ']'), kDim), '\n', excerpt(finding, color), '\n'));
  }

  std::string excerpt(const Finding& finding, std::string_view color) const {
    const std::string_view line = finding.source_line;
    if (line.empty()) return "";
    size_t mark = 0;
    for (uint32_t column = 1; column < finding.column && mark < line.size(); ++column) next_character(line, mark);
    const size_t begin = character_start(line, mark - std::min(mark, kContextBytes));
    const size_t end = character_start(line, std::min(line.size(), mark + kContextBytes));
    const std::string_view rest = line.substr(mark, end - mark);
    const bool in_flow = line.substr(0, mark).find_first_of("[{") != std::string_view::npos;
    const std::string before = concat(begin > 0 ? "..." : "", displayed(line.substr(begin, mark - begin)));
    const size_t width = count_characters(displayed(rest.substr(0, token_length(rest, in_flow))));
    const std::string number = concat("  ", finding.line);
    return concat(paint(number + " |", kDim), ' ', before, displayed(rest), end < line.size() ? "..." : "", '\n',
                  paint(std::string(number.size(), ' ') + " |", kDim), std::string(count_characters(before) + 1, ' '),
                  paint(std::string(std::max<size_t>(width, 1), '^'), color), '\n');
  }

  Output& out_;
  TextStyle style_;
  std::map<std::string, size_t> without_schema_;
  bool has_met_root_ = false;
};

}  // namespace

std::string summary_line(const Totals& totals, std::string_view releases) {
  std::string out = concat(count_of(totals.objects(), "object"), " in ", count_of(totals.files, "file"),
                           ", Kubernetes ", totals.releases.empty() ? releases : totals.releases, ": ", totals.valid,
                           " valid, ", totals.invalid, " invalid");
  if (totals.skipped > 0) out += concat(", ", totals.skipped, " skipped");
  if (totals.warnings > 0) out += concat(", ", count_of(totals.warnings, "warning"));
  out += '.';
  if (totals.without_pods > 0) out += concat(' ', count_of(totals.without_pods, "workload"), " would not get pods.");
  if (totals.unreadable > 0) out += concat(' ', count_of(totals.unreadable, "document"), " could not be read.");
  if (totals.unopened_files > 0) out += concat(' ', count_of(totals.unopened_files, "path"), " could not be opened.");
  if (totals.skipped_files > 0) out += concat(" Skipped ", count_of(totals.skipped_files, "other file"), '.');
  return out;
}

std::unique_ptr<Reporter> text_reporter(Output& out, const TextStyle& style) {
  return std::make_unique<TextReporter>(out, style);
}

}  // namespace kubelith::cli
