#include "core/run/collector.h"

#include <algorithm>
#include <utility>

#include "core/document/detached.h"
#include "core/pipeline/object_name.h"
#include "core/pipeline/served.h"

namespace kubelith::run {

void Collector::add(const Piece& piece, PieceResults& judged) {
  const Input& file = *piece.file;
  if (piece.is_first) {
    position_ = static_cast<size_t>(&file - files_.data());
    file_ = {std::make_shared<const std::string>(file.path == "-" ? context_.settings.stdin_name : file.path)};
  }
  const auto has_error = [](const Result& result) { return !result.is_valid(); };
  const bool may_be_cut_short = piece.is_last || std::any_of(judged.results.begin(), judged.results.end(), has_error);
  if (!file_.has_ended && may_be_cut_short && piece.contents && piece.contents->has_shrunk(file.path)) {
    Result result{.type = Result::Type::UnopenedFile, .note = kShrunkFile};
    hand_on(file, result);
    file_.has_ended = true;
  }
  if (!file_.has_ended) {
    for (Result& result : judged.results) hand_on(file, result, &piece);
  }
  file_.has_ended = file_.has_ended || judged.ends_file;
  if (piece.contents) piece.contents->release_up_to(piece.bytes);
  const bool may_be_empty = file.document || (judged.has_document && context_.settings.allows_empty_lists);
  if (piece.is_last && !file_.has_results && !may_be_empty) finish_file(file, judged.skip_reason);
}

void Collector::hand_on(const Input& file, Result& result, const Piece* piece) {
  if (!file_.has_results && result.type != Result::Type::SkippedFile) fruitful_operands_.insert(file.operand);
  file_.has_results = true;
  result.file = file_.name;
  if (result.type == Result::Type::Object) {
    ++object_count_;
    if (result.note == kNoSchemaNote) note_skipped_kind(result.object);
    if (admitter_ != nullptr && !result.claims.empty()) {
      admitter_->settle(result);
      context_.policy.drop_ignored(result);
      result.claims.clear();
    }
    if (!result.is_valid()) result.stored = nullptr;
    name_findings(result.object, {&result.report.errors, &result.report.warnings, &result.pods});
    if (context_.settings.reports_gone) {
      const ObjectName& name = result.object;
      const std::string_view space =
          name.namespace_name.empty() ? context_.settings.default_namespace : name.namespace_name;
      identities_.insert(context_.validators.front()->identity({.api_version = name.api_version, .kind = name.kind},
                                                               space, name.name));
    }
  }
  if (piece != nullptr && file.path == "-") piped_.trace(*piece, result, context_.settings.keeps_source_lines);
  receive_(result, {position_, files_.size()});
}

// Repositories often hold only some of a group's CRDs, so this is worth one word and no finding.
void Collector::note_skipped_kind(const ObjectName& object) {
  const std::string_view group = group_of(object.api_version);
  const auto& definitions = context_.validators.front()->custom_resources().definitions();
  const auto first = definitions.lower_bound({group, ""});
  if (context_.settings.missing_schema != MissingSchema::Skip || first == definitions.end() ||
      first->first.first != group)
    return;
  if (!noted_kinds_.insert(concat(group, '/', object.kind)).second) return;
  add_notice(concat(quote(object.kind), " is skipped, but CRDs of ", quote(group),
                    " are here and none defines it; check the kind, or add its CRD"));
}

void Collector::finish_file(const Input& file, std::string_view skip_reason) {
  Result result;
  if (!file.problem.empty()) {
    result = {.type = Result::Type::UnopenedFile, .note = file.problem};
  } else if (file.is_named) {
    const Finding error{"", Reason::Unreadable, "empty-input"_rule.id, "there is no object in this input", {1, 1}};
    result = {.type = Result::Type::Unreadable, .line = 1, .report = {.errors = {error}}};
  } else {
    result = {.type = Result::Type::SkippedFile,
              .note = std::string(file.skip_reason.empty() ? skip_reason : file.skip_reason)};
  }
  hand_on(file, result);
}

void Collector::add_notice(std::string text) {
  Result result{.type = Result::Type::Notice, .note = std::move(text)};
  receive_(result, {position_, files_.size()});
}

void Collector::add_if_gone(const Pairing& previous, std::string_view file, uint32_t line) {
  if (!previous.previous) return;
  const Validator& validator = *context_.validators.front();
  const Object& object = *previous.previous.object;
  std::string identity = validator.identity(object, context_.settings.default_namespace);
  if (identity.empty() || !identities_.insert(std::move(identity)).second) return;
  Result result{.type = Result::Type::Gone,
                .line = line,
                .file = std::make_shared<const std::string>(file),
                .object = name_of(object)};
  if (lists_kind(context_.settings.skipped_kinds, result.object)) return;
  if (context_.settings.keeps_stored_before) {
    Arena scratch;
    const Value stored = validator.read_as(scratch, previous.previous, object.api_version);
    result.stored_before = detached_document(stored.is_absent() ? object.value : stored);
  }
  receive_(result, {position_, files_.size()});
}

}  // namespace kubelith::run
