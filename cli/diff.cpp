// `kubelith diff`.
#include "cli/diff.h"

#include "cli/flags.h"
#include "cli/run.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr Flag kDiffFormatFlag{"output", "text|jsonl|markdown", "The format; markdown suits a pull request", 'o'};
constexpr Flag kPruneFlag = setting({"prune", "", "Also show the previous objects that are gone"});

class DiffReporter : public Reporter {
 public:
  explicit DiffReporter(std::unique_ptr<DiffPrinter> printer) : printer_(std::move(printer)) {}

  void add(const Result& result) override {
    kl_diff* made = nullptr;
    kl_error* error = nullptr;
    check(kl_result_diff(result.handle, &made, &error), error);
    const Handle<kl_diff, kl_diff_free> differences(made);

    ObjectDiff diff{result};
    for (size_t i = 0; i < kl_diff_change_count(made); ++i) diff.changes.push_back(kl_diff_change(made, i));
    diff.restarts_pods = kl_diff_restarts_pods(made) != 0;
    if (!diff.changes.empty()) {
      diff.action = result.operation == "create" ? ObjectDiff::Create : ObjectDiff::Update;
      ++(diff.action == ObjectDiff::Create ? totals_.created : totals_.updated);
      totals_.restarted += diff.restarts_pods ? 1 : 0;
    } else if (made != nullptr) {
      ++totals_.unchanged;
    }
    printer_->add(diff);
  }

  void add_gone(const Result& result) override {
    ++totals_.deleted;
    printer_->add({result, ObjectDiff::Delete});
  }

  void finish(const Totals& verdicts) override { printer_->finish(totals_, verdicts); }

  bool has_changes() const { return totals_.created + totals_.updated + totals_.deleted > 0; }

 private:
  std::unique_ptr<DiffPrinter> printer_;
  DiffTotals totals_;
};

int show_differences(const Arguments& arguments) {
  if (!is_given(arguments, kPreviousFlag) && !is_given(arguments, kClusterFlag))
    throw Failure("diff needs the objects as they are now; give --previous or --cluster");
  if (arguments.list(kReleaseFlag).size() > 1) throw Failure("diff takes one --kubernetes-version");
  Run run(arguments);
  if (!arguments.has(kMethodFlag)) run.set("method", "apply");
  run.set("keep", "changes,source-lines");
  run.add_inputs(arguments);

  Output out;
  const std::string_view format = arguments.value(kDiffFormatFlag);
  const bool is_quiet = arguments.has(kQuietFlag);
  DiffReporter reporter(format == "text"    ? text_diff_printer(out, text_style(arguments, out, run.releases()))
                        : format == "jsonl" ? json_diff_printer(out)
                                            : markdown_diff_printer(out, is_quiet));
  const Totals verdicts = run.report(reporter, is_quiet);
  out.flush();
  return std::max(verdicts.exit_status(), reporter.has_changes() ? kAnswerIsNo : kAllWell);
}

constexpr auto kDiffFlags = with_sending_flags(&kDiffFormatFlag, &kPruneFlag);

}  // namespace

std::string DiffTotals::summary(const Totals& verdicts) const {
  std::string text;
  const auto add = [&](size_t count, std::string_view what) {
    if (count > 0) text += concat(text.empty() ? "" : ", ", count, ' ', what);
  };
  add(created, "to create");
  add(updated, "to change");
  if (restarted > 0) text += concat(" (", restarted, restarted == 1 ? " restarts" : " restart", " pods)");
  add(deleted, "to delete");
  add(unchanged, "unchanged");
  add(verdicts.invalid, "refused");
  add(verdicts.without_pods, "without pods");
  add(verdicts.skipped, "skipped");
  add(verdicts.unreadable + verdicts.unopened_files, "unreadable");
  return text.empty() ? "No objects." : text + '.';
}

constexpr Command kDiffCommand{
    .name = "diff",
    .operands = "PATH...",
    .summary = "Show what applying manifests would change",
    .details =
        "It needs --previous or --cluster, and sends objects as `kubectl apply` does unless --method says otherwise.\n"
        "Defaults that stay the same and the server's bookkeeping are left out, and Secrets and passwords are masked.\n"
        "The exit status is 0 if nothing would change, and 1 for changes or errors.\n\n"
        "Examples:\n"
        "  kubectl get -f new.yaml -o yaml > live.yaml && kubelith diff --previous live.yaml new.yaml\n"
        "  kubelith diff --prune --previous rendered-main/ --output markdown rendered/\n"
        "  kubelith diff --cluster export.yaml --method server-side --field-manager helm rendered/\n",
    .flags = kDiffFlags,
    .run = show_differences,
};

}  // namespace kubelith::cli
