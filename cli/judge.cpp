#include "cli/judge.h"

#include <algorithm>

#include "cli/excerpts.h"
#include "cli/long_list.h"
#include "cli/manifests.h"
#include "cli/threads.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr size_t kObjectsPerThread = 256;

// A long list is one piece, so it gets threads of its own; but only one list at a time.
class SpareThreads {
 public:
  explicit SpareThreads(std::atomic<bool>& is_lent) : is_lent_(is_lent), is_mine_(!is_lent.exchange(true)) {}
  SpareThreads(const SpareThreads&) = delete;
  SpareThreads& operator=(const SpareThreads&) = delete;
  ~SpareThreads() {
    if (is_mine_) is_lent_ = false;
  }

  size_t of(size_t wanted) const { return is_mine_ ? wanted : 1; }

 private:
  std::atomic<bool>& is_lent_;
  bool is_mine_;
};

Result unreadable(const Piece& piece, Finding error) {
  return {.file = piece.file, .line = error.line, .errors = {std::move(error)}, .is_unreadable = true};
}

// A finding that several releases share is listed once.
void merge(std::vector<Finding>& all, std::vector<Finding>& added, const std::string& release) {
  for (Finding& finding : added) {
    const auto same = std::find_if(all.begin(), all.end(), [&](const Finding& known) {
      return known.field == finding.field && known.message == finding.message && known.releases.back() != release;
    });
    (same != all.end() ? *same : all.emplace_back(std::move(finding))).releases.push_back(release);
  }
}

}  // namespace

Judge::Judge(const Settings& settings, Policy policy, std::vector<Validator> validators,
             std::vector<LoadedObject> previous)
    : settings_(settings),
      policy_(std::move(policy)),
      validators_(std::move(validators)),
      previous_(std::move(previous)) {
  for (const LoadedObject& loaded : previous_) {
    std::string identity = validators_.front().identity(loaded.object);
    if (!identity.empty()) previous_by_identity_[std::move(identity)] = &loaded.object;
  }
}

std::string Judge::releases() const {
  std::string names;
  for (const Validator& validator : validators_) names += concat(names.empty() ? "" : ", ", validator.release());
  return names;
}

PieceResults Judge::judge(const Piece& piece) const {
  if (!piece.contents) return {};
  std::optional<std::vector<Result>> items = judge_as_long_list(piece);
  PieceResults out = items ? PieceResults{std::move(*items)} : judge_documents(piece);
  if (std::optional<Finding> error = piece.oversized(); error && !out.ends_file) {
    out.results.push_back(unreadable(piece, std::move(*error)));
  }
  if (settings_.wants_excerpts) {
    Excerpts excerpts(piece.bytes, piece.place.lines_before + 1);
    for (Result& result : out.results) excerpts.add_to(result);
  }
  return out;
}

std::optional<std::vector<Result>> Judge::judge_as_long_list(const Piece& piece) const {
  if (settings_.mode != Mode::Kubectl) return std::nullopt;
  const LongList list(piece);
  if (list.part_count() == 0) return std::nullopt;
  const SpareThreads spare(has_lent_threads_);
  return list.judge(spare.of(settings_.threads),
                    [&](const Object& item, Result& result) { judge_object(item, result); });
}

PieceResults Judge::judge_documents(const Piece& piece) const {
  PieceResults out;
  // Once a file is known to hold a manifest, all of it is judged, since kubectl would be given all of it.
  bool holds_manifest = piece.file->is_named || piece.follows_manifest;
  std::vector<Object> waiting;
  out.skip_reason = "it holds no objects";
  Reader reader(piece.bytes, settings_.mode, piece.place);
  while (Read read = reader.next()) {
    if (read.error && !holds_manifest) {
      holds_manifest = may_be_broken_manifest(*piece.file, piece.bytes, read.error->rule);
      out.skip_reason = "not a Kubernetes manifest";
    }
    for (Object& object : read.objects) {
      if (!holds_manifest) out.skip_reason = why_not_a_manifest(object);
      holds_manifest = holds_manifest || out.skip_reason.empty();
      waiting.push_back(std::move(object));
    }
    out.ends_file = read.error && reader.has_ended();
    if (!holds_manifest) continue;
    judge_objects(piece, waiting, out.results);
    waiting.clear();
    if (read.error) out.results.push_back(unreadable(piece, *read.error));
  }
  return out;
}

void Judge::judge_objects(const Piece& piece, const std::vector<Object>& objects, std::vector<Result>& results) const {
  const size_t first = results.size();
  results.resize(first + objects.size(), {.file = piece.file});
  const auto judge_one = [&](size_t i) { judge_object(objects[i], results[first + i]); };
  if (const size_t threads = std::min(settings_.threads, objects.size() / kObjectsPerThread); threads > 1) {
    const SpareThreads spare(has_lent_threads_);
    return for_each_index(objects.size(), spare.of(threads), judge_one);
  }
  for (size_t i = 0; i < objects.size(); ++i) judge_one(i);
}

void Judge::judge_object(const Object& object, Result& result) const {
  object.describe(result);
  if (policy_.settles(result)) return;
  if (!result.file->is_named && is_tool_configuration(object)) {
    result.skip_reason = why_not_a_manifest(object);
    return;
  }
  const Object* previous = nullptr;
  if (!previous_by_identity_.empty()) {
    const auto found = previous_by_identity_.find(validators_.front().identity(object));
    if (found != previous_by_identity_.end()) previous = found->second;
  }
  if (settings_.stored_format) {
    validators_.front().dry_run(object, previous, *settings_.stored_format, result);
  } else {
    judge_in_each_release(object, previous, result);
  }
  policy_.apply(result);
}

void Judge::judge_in_each_release(const Object& object, const Object* previous, Result& result) const {
  const auto is_ignored = [&](const Finding& error) {
    return error.rule != kMissingSchemaRule && policy_.ignores(result, error);
  };
  if (validators_.size() == 1) return validators_.front().check_past(object, previous, is_ignored, result);
  for (const Validator& validator : validators_) {
    Result one;
    validator.check_past(object, previous, is_ignored, one);
    merge(result.errors, one.errors, validator.release());
    merge(result.warnings, one.warnings, validator.release());
  }
}

}  // namespace kubelith::cli
