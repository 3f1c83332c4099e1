// `kubelith validate` and `kubelith dry-run`.
#include <algorithm>
#include <cstdlib>
#include <future>

#include "cli/inputs.h"
#include "cli/judge.h"
#include "cli/manifests.h"
#include "cli/progress.h"
#include "cli/reporter.h"
#include "cli/threads.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr Flag kPreviousFlag{"previous", "PATH", "The objects as they are now; judge those that match as updates"};
constexpr Flag kReportFormatFlag{"output", "text|json|jsonl|junit|sarif|github", "The format of the findings", 'o'};
constexpr Flag kObjectFormatFlag{"output", "yaml|json|jsonl", "The format of the objects", 'o'};
constexpr Flag kExcludeFlag{"exclude", "PATTERN",
                            "Leave out paths that match, such as charts or '*.enc.yaml'; repeatable"};
constexpr Flag kSkipOthersFlag{"skip-non-manifests", "", "Treat named files as if they were found in a folder"};
constexpr Flag kQuietFlag{"quiet", "", "Show errors only", 'q'};
constexpr Flag kVerboseFlag{"verbose", "", "Also list what is valid, and what is skipped and why", 'v'};
constexpr Flag kColorFlag{"color", "auto|always|never", "By default, on a terminal unless NO_COLOR is set"};
constexpr Flag kJobsFlag{"jobs", "N", "How many threads to use; by default, one for each core", 'j'};

// Prints the accepted objects, and leaves findings to another reporter.
class StoredObjectReporter : public Reporter {
 public:
  StoredObjectReporter(Output& out, bool is_yaml, std::unique_ptr<Reporter> findings)
      : out_(out), is_yaml_(is_yaml), findings_(std::move(findings)) {}

  void add(const Result& result) override {
    findings_->add(result);
    if (!result.is_valid() || result.text.empty()) return;
    if (is_yaml_ && has_written_) out_.write("---\n");
    out_.write(is_yaml_ ? result.text : terminal_safe_json(result.text) + '\n');
    has_written_ = true;
  }
  void add_skipped_file(const InputFile& file, std::string_view reason) override {
    findings_->add_skipped_file(file, reason);
  }
  void finish(const Totals& /*totals*/) override {}

 private:
  Output& out_;
  bool is_yaml_;
  bool has_written_ = false;
  std::unique_ptr<Reporter> findings_;
};

// Takes the results of pieces in order, and keeps the totals.
class Collector {
 public:
  Collector(Reporter& reporter, Progress progress) : reporter_(reporter), progress_(std::move(progress)) {}

  void add(const Piece& piece, const PieceResults& judged) {
    if (piece.is_first) file_ = {};
    if (!file_.has_ended) {
      for (const Result& result : judged.results) add(result);
    }
    file_.has_ended = file_.has_ended || judged.ends_file;
    if (piece.contents) piece.contents->release_up_to(piece.bytes);
    if (piece.is_last) finish_file(*piece.file, judged.skip_reason);
    progress_.update(totals_);
  }

  int finish() {
    progress_.hide();
    reporter_.finish(totals_);
    return totals_.exit_status();
  }

 private:
  void add(const Result& result) {
    progress_.hide();
    if (!file_.has_results) ++totals_.files;
    file_.has_results = true;
    totals_.count(result);
    reporter_.add(result);
  }

  void finish_file(const InputFile& file, std::string_view skip_reason) {
    if (file_.has_results) return;
    progress_.hide();
    if (!file.problem.empty()) {
      ++totals_.unopened_files;
      complain(concat(file.path, ": ", file.problem));
    } else if (file.is_named) {
      const Finding error{"", "Unreadable", "empty-input", "there is no object in this input", 1, 1};
      add({.file = &file, .line = 1, .errors = {error}, .is_unreadable = true});
    } else {
      ++totals_.skipped_files;
      reporter_.add_skipped_file(file, file.skip_reason.empty() ? skip_reason : file.skip_reason);
    }
  }

  struct FileState {
    bool has_results;
    bool has_ended;
  };

  Reporter& reporter_;
  Progress progress_;
  Totals totals_;
  FileState file_{};
};

size_t thread_count(const Arguments& arguments) {
  if (!arguments.has(kJobsFlag)) return available_cores();
  const int64_t count = parse_int64(arguments.value(kJobsFlag)).value_or(0);
  if (count < 1 || count > 1024) throw Failure("--jobs takes a number from 1 to 1024");
  return count;
}

TextStyle text_style(const Arguments& arguments, const Output& out, std::string releases) {
  const char* no_color = std::getenv("NO_COLOR");
  const bool suits_color = out.is_terminal() && (no_color == nullptr || *no_color == '\0');
  const std::string_view color = arguments.value(kColorFlag);
  return {color == "always" || (color == "auto" && suits_color), arguments.has(kQuietFlag), arguments.has(kVerboseFlag),
          std::move(releases)};
}

std::vector<InputFile> files_to_judge(const Arguments& arguments, size_t threads) {
  const std::vector<std::string_view> excluded = arguments.all(kExcludeFlag);
  const auto is_excluded = [&](const std::string& path) {
    return std::any_of(excluded.begin(), excluded.end(),
                       [&](std::string_view glob) { return matches_glob(glob, path); });
  };
  std::vector<InputFile> files = find_files(input_paths(arguments), is_excluded, threads);
  if (arguments.has(kSkipOthersFlag)) {
    for (InputFile& file : files) file.is_named = false;
  }
  skip_kustomize_inputs(files, arguments.operands());
  return files;
}

std::vector<LoadedObject> previous_objects(const Arguments& arguments) {
  try {
    return load_objects(arguments.all(kPreviousFlag), input_mode(arguments));
  } catch (const Failure& failure) {
    throw Failure(concat("--previous: ", failure.what()));
  }
}

void refuse_reading_stdin_twice(const Arguments& arguments) {
  ptrdiff_t count = 0;
  for (const auto& paths : {arguments.operands(), arguments.all(kPreviousFlag), arguments.all(kSchemaFlag)}) {
    count += std::count(paths.begin(), paths.end(), "-");
  }
  if (count > 1) throw Failure("standard input (-) can be read only once");
}

int judge_inputs(const Arguments& arguments, std::optional<kl_format> stored_format) {
  refuse_reading_stdin_twice(arguments);
  Policy policy(arguments);
  const std::string_view format = arguments.value(kReportFormatFlag);
  const Judge::Settings settings{input_mode(arguments), thread_count(arguments), format == "text", stored_format};
  const bool loads_meanwhile = settings.threads > 1 && arguments.has(kSchemaFlag);
  std::future<Options> options =
      std::async(loads_meanwhile ? std::launch::async | std::launch::deferred : std::launch::deferred, load_options,
                 std::cref(arguments));
  std::vector<InputFile> files = files_to_judge(arguments, settings.threads);
  const std::vector<LoadedObject> definitions = find_definitions(files, settings.mode, settings.threads);
  std::vector<Validator> validators = make_validators(arguments, options.get(), definitions);
  const Judge judge(settings, std::move(policy), std::move(validators), previous_objects(arguments));

  Output out;
  Output err(STDERR_FILENO);
  Output& text_out = stored_format ? err : out;
  std::unique_ptr<Reporter> reporter = format == "text"
                                           ? text_reporter(text_out, text_style(arguments, text_out, judge.releases()))
                                           : machine_reporter(out, format, judge.releases());
  if (stored_format)
    reporter = std::make_unique<StoredObjectReporter>(out, stored_format == KL_FORMAT_YAML, std::move(reporter));

  Collector collector(*reporter, Progress(!arguments.has(kQuietFlag), files.size()));
  PieceCutter cutter(files, settings.mode);
  run_in_order(threads_for(files, settings.threads), [&]() -> Task {
    std::optional<Piece> next = cutter.next();
    if (!next) return nullptr;
    return [&, piece = std::move(*next)]() -> Delivery {
      return [&, piece, judged = judge.judge(piece)] { collector.add(piece, judged); };
    };
  });
  const int status = collector.finish();
  out.flush();
  err.flush();
  return status;
}

int validate(const Arguments& arguments) { return judge_inputs(arguments, std::nullopt); }

int dry_run(const Arguments& arguments) {
  if (arguments.list(kReleaseFlag).size() > 1) throw Failure("dry-run takes one --kubernetes-version");
  const std::string_view format = arguments.value(kObjectFormatFlag);
  return judge_inputs(arguments, format == "yaml"   ? KL_FORMAT_YAML
                                 : format == "json" ? KL_FORMAT_JSON_INDENTED
                                                    : KL_FORMAT_JSON);
}

constexpr const Flag* kValidateFlags[] = {
    &kReleaseFlag,       &kSchemaFlag,     &kPreviousFlag,    &kFeatureGatesFlag,     &kInputModeFlag,
    &kReportFormatFlag,  &kExcludeFlag,    &kSkipOthersFlag,  &kSkipKindFlag,         &kRejectKindFlag,
    &kMissingSchemaFlag, &kIgnoreRuleFlag, &kIgnoreFieldFlag, &kWarningsAsErrorsFlag, &kQuietFlag,
    &kVerboseFlag,       &kColorFlag,      &kJobsFlag};

constexpr const Flag* kDryRunFlags[] = {&kReleaseFlag,       &kSchemaFlag,       &kPreviousFlag, &kFeatureGatesFlag,
                                        &kInputModeFlag,     &kObjectFormatFlag, &kExcludeFlag,  &kSkipKindFlag,
                                        &kMissingSchemaFlag, &kQuietFlag,        &kColorFlag,    &kJobsFlag};

}  // namespace

constexpr Command kValidateCommand{
    .name = "validate",
    .operands = "PATH...",
    .summary = "Judge manifests as the API server would",
    .details =
        "A PATH is a file, a folder, or - for standard input. In a folder, files that are not manifests are skipped.\n"
        "CRDs among the inputs are used for the custom resources among them.\n\n"
        "Examples:\n"
        "  kubelith validate clusters/prod\n"
        "  kustomize build overlays/prod | kubelith validate --schema crds/ -\n"
        "  kubelith validate --previous live.yaml new.yaml      # finds changes to immutable fields\n"
        "  kubelith validate --kubernetes-version 1.34,1.35 .   # prepares an upgrade\n",
    .flags = kValidateFlags,
    .run = validate,
};

constexpr Command kDryRunCommand{
    .name = "dry-run",
    .operands = "PATH...",
    .summary = "Print objects as the API server would return them, with their defaults",
    .details =
        "Findings go to standard error, and an invalid object is not printed.\n\n"
        "Examples:\n"
        "  kubelith dry-run deployment.yaml\n"
        "  kubelith dry-run --output jsonl manifests/ | jq .spec.strategy\n",
    .flags = kDryRunFlags,
    .run = dry_run,
};

}  // namespace kubelith::cli
