// `kubelith kubeconform`: kubelith's verdicts behind kubeconform's interface.
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "cli/command.h"
#include "cli/kubeconform/printer.h"
#include "cli/kubeconform/schemas.h"
#include "cli/pieces.h"
#include "cli/policy.h"
#include "cli/threads.h"
#include "core/base/text.h"

namespace kubelith::cli::kubeconform {
namespace {

// The supported release that is nearest to the one asked for.
std::string release_for(std::string_view version) {
  if (version == "master") return "";
  const auto number = [](std::string_view text) {
    const std::vector<std::string_view> parts = split(text, '.');
    return std::pair(parse_int64(parts[0]), parse_int64(parts[1]));
  };
  std::string_view nearest = kl_release_at(0);
  for (size_t i = 1; kl_release_at(i) != nullptr && number(nearest) < number(version); ++i) nearest = kl_release_at(i);
  if (number(nearest) != number(version)) {
    complain(
        concat("warning: Kubernetes ", version, " is not supported, so built-in kinds are judged as in ", nearest));
  }
  return std::string(nearest);
}

Validator validator_for(std::string_view version) {
  Options options;
  return {options, release_for(version)};
}

void fail(Outcome& outcome, std::string message) {
  outcome.status = Status::Error;
  outcome.message = std::move(message);
  outcome.object.errors.clear();
}

void fail_to_read(Outcome& outcome, const Finding& cause) {
  fail(outcome, concat("error unmarshalling resource: line ", cause.line, ": ", cause.message));
}

void add_error(Outcome& outcome, Finding error) {
  outcome.message += concat(outcome.message.empty() ? "problem validating schema. Check JSON formatting: " : " - ",
                            "at '", error.field, "': ", error.message);
  outcome.object.errors.push_back(std::move(error));
}

class Checker {
 public:
  explicit Checker(const Settings& settings)
      : settings_(settings), validator_(validator_for(settings.release)), schemas_(settings) {}

  std::vector<Outcome> check(const Piece& piece) {
    const Outcome blank{settings_.reads_stdin() ? "stdin" : piece.file->path};
    std::vector<Outcome> outcomes;
    if (!piece.contents)
      fail(outcomes.emplace_back(blank), concat("open ", piece.file->path, ": ", ascii_lower(piece.file->problem)));
    Reader reader(piece.bytes, Mode::Kubectl, piece.place);
    while (const Read read = reader.next()) {
      const std::string_view kind = read.document ? read.document->kind() : "";
      if (read.document && kind != "List" && kind.ends_with("List") &&
          !read.document->value()["items"].items().empty()) {
        check_typed_list(*read.document, read.objects, outcomes.emplace_back(blank));
      } else {
        for (const Object& object : read.objects) check(object, "", outcomes.emplace_back(blank));
      }
      if (read.error) fail_to_read(outcomes.emplace_back(blank), *read.error);
    }
    if (const std::optional<Finding> error = piece.oversized()) fail_to_read(outcomes.emplace_back(blank), *error);
    if (outcomes.empty()) outcomes.push_back(blank);
    return outcomes;
  }

 private:
  // kubeconform counts a list such as PodList as one object.
  void check_typed_list(const Object& list, const std::vector<Object>& items, Outcome& outcome) {
    if (!needs_judging(list, outcome)) return;
    for (size_t i = 0; i < items.size(); ++i) {
      Outcome item;
      check(items[i], concat("/items/", i), item);
      if (item.status == Status::Error) return fail(outcome, item.message);
      if (item.status != Status::Skipped && outcome.status != Status::Invalid) outcome.status = item.status;
      for (Finding& error : item.object.errors) add_error(outcome, std::move(error));
    }
  }

  // Names the object. If it returns true, the status is Skipped so far.
  bool needs_judging(const Object& object, Outcome& outcome) const {
    Result& result = outcome.object;
    object.describe(result);
    const std::string_view prefix = object.value()["metadata"]["generateName"].text();
    if (!prefix.empty()) result.name = concat(prefix, "{{ generateName }}");
    outcome.status = Status::Skipped;
    if (!object.value().is_map()) {
      fail(outcome, "error unmarshalling resource: the document is not a mapping");
    } else if (result.kind.empty() || result.api_version.empty()) {
      fail(outcome, concat("error while parsing: missing '", result.kind.empty() ? "kind" : "apiVersion", "' key"));
    } else if (lists_kind(settings_.skipped_kinds, result)) {
      return false;
    } else if (lists_kind(settings_.rejected_kinds, result)) {
      fail(outcome, "prohibited resource kind " + result.kind);
    }
    return !outcome.has_failed();
  }

  // `place` is the JSON Pointer to the object in its document.
  void check(const Object& object, std::string_view place, Outcome& outcome) {
    if (!needs_judging(object, outcome)) return;
    Result& result = outcome.object;
    const auto is_ignored = [&](const Finding& error) {
      return !settings_.is_strict && error.reason == "UnknownField";
    };
    validator_.check_past(object, nullptr, is_ignored, result);
    for (const Finding& warning : result.warnings) {
      if (settings_.is_strict && warning.rule == kRepeatedKeyRule) return fail_to_read(outcome, warning);
    }
    const auto is_unknown_kind = [](const Finding& error) { return error.reason == "UnknownKind"; };
    if (std::any_of(result.errors.begin(), result.errors.end(), is_unknown_kind) && !check_by_schema(object, outcome))
      return;
    conclude(object, place, outcome);
  }

  // Returns false if there is no schema, which settles the outcome.
  bool check_by_schema(const Object& object, Outcome& outcome) {
    Result& result = outcome.object;
    result.errors.clear();
    const FoundSchema& found = schemas_.find(result.api_version, result.kind);
    if (!found.failure.empty()) {
      fail(outcome, found.failure);
    } else if (found.schema) {
      kl_report* report = nullptr;
      kl_error* error = nullptr;
      cli::check(kl_json_schema_check(found.schema.get(), object.handle(), &report, &error), error);
      take_findings(report, result);
    } else if (!settings_.ignores_missing_schemas) {
      fail(outcome,
           concat("could not find schema for ", result.kind, found.passed_over.empty() ? "" : ": ", found.passed_over));
    }
    return found.schema != nullptr;
  }

  static void conclude(const Object& object, std::string_view place, Outcome& outcome) {
    outcome.status = outcome.object.is_valid() ? Status::Valid : Status::Invalid;
    for (Finding& error : std::exchange(outcome.object.errors, {})) {
      const std::string pointer = object.pointer_to(error.field);
      // A pointer leads to a value that exists, so the message has to name one that does not.
      if (error.reason == "FieldValueRequired" && !error.rule.starts_with("schema-")) error.message = error.describe();
      error.field = concat(place, error.reason == "UnknownField" ? pointer.substr(0, pointer.rfind('/')) : pointer);
      add_error(outcome, std::move(error));
    }
  }

  const Settings& settings_;
  Validator validator_;
  SchemaFinder schemas_;
};

std::vector<InputFile> files_to_check(const Settings& settings) {
  if (settings.reads_stdin()) {
    struct stat status {};
    if (fstat(STDIN_FILENO, &status) != 0 || S_ISCHR(status.st_mode)) throw Failure("failing to read data from stdin");
    return {{.path = "-"}};
  }
  std::vector<InputFile> files = find_files(settings.paths);
  std::erase_if(files, [&](const InputFile& file) {
    const std::string extension = extension_of(file.path);
    const bool is_missing = !file.problem.empty() || (file.is_named && access(file.path.c_str(), F_OK) != 0);
    const auto is_found = [&](const Pattern& pattern) { return pattern.search(file.path); };
    return (extension != ".yaml" && extension != ".yml" && extension != ".json" && !is_missing) ||
           std::any_of(settings.ignored_paths.begin(), settings.ignored_paths.end(), is_found);
  });
  return files;
}

int check_files(const Settings& settings) {
  Checker checker(settings);
  std::vector<InputFile> files = files_to_check(settings);
  Output out;
  const std::unique_ptr<Printer> printer = make_printer(out, settings);
  Counts counts;
  size_t file_count = 0;
  const auto has_failed = [&] { return counts[Status::Invalid] + counts[Status::Error] > 0; };
  const auto has_stopped = [&] { return settings.exits_on_error && has_failed(); };
  const auto deliver = [&](const Piece& piece, const std::vector<Outcome>& outcomes) {
    if (piece.is_first && !has_stopped()) ++file_count;
    for (const Outcome& outcome : outcomes) {
      if (has_stopped()) return;
      ++counts[outcome.status];
      printer->add(outcome);
    }
    if (piece.contents) piece.contents->release_up_to(piece.bytes);
  };
  // Each document is a piece, since one that cannot be read does not end its file here.
  PieceCutter cutter(files, Mode::Kubectl, 1);
  run_in_order(settings.threads > 0 ? settings.threads : available_cores(), [&]() -> Task {
    std::optional<Piece> next = has_stopped() ? std::nullopt : cutter.next();
    if (!next) return nullptr;
    return [&, piece = std::move(*next)]() -> Delivery {
      return [&, piece, outcomes = checker.check(piece)] { deliver(piece, outcomes); };
    };
  });
  printer->finish(counts, file_count);
  out.flush();
  return has_failed() ? kAnswerIsNo : kAllWell;
}

int run(const Arguments& arguments) {
  try {
    const Settings settings = parse_settings(arguments.operands());
    if (settings.wants_help) return print(usage());
    if (settings.wants_version) return print(concat("v0.7.0+kubelith.", kl_version(), '\n'));
    return check_files(settings);
  } catch (const Failure& failure) {
    throw Failure(failure.what(), kAnswerIsNo);
  }
}

}  // namespace
}  // namespace kubelith::cli::kubeconform

constexpr kubelith::cli::Command kubelith::cli::kKubeconformCommand{
    .name = "kubeconform",
    .operands = "[OPTION]... [FILE OR FOLDER]...",
    .summary = "Validate with the flags and output of kubeconform",
    .details = "`kubelith kubeconform -h` lists the options.\n",
    .run = kubeconform::run,
    .parses_own_flags = true,
};
