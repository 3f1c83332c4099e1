#include "core/run/judge.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/document/detached.h"
#include "core/pipeline/object_name.h"
#include "core/pipeline/scale.h"
#include "core/run/changes.h"
#include "core/run/excerpts.h"
#include "core/run/long_list.h"
#include "core/run/manifests.h"
#include "core/run/recreation.h"
#include "core/run/threads.h"
#include "core/run/unknown_values.h"

namespace kubelith::run {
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

Result unreadable(Finding error) {
  return {.type = Result::Type::Unreadable, .line = error.position.line, .report = {.errors = {std::move(error)}}};
}

bool is_replacing_by_default(const Request& request) {
  return request.method == Method::CreateOrReplace && request.subresource == Subresource::None && request.previous &&
         request.previous.is_stored() && !request.subject.is_stored();
}

// JSON has none, and a long list of it is not searched for nothing.
bool may_have_comments(const Piece& piece) {
  return piece.place.syntax != StreamPlace::Syntax::Json && !piece.bytes.starts_with('{');
}

// A finding that several releases share is listed once.
void merge_release(std::vector<Finding>& all, std::vector<Finding>& added, const std::string& release) {
  for (Finding& finding : added) {
    const auto same = std::find_if(all.begin(), all.end(), [&](const Finding& known) {
      return known.field == finding.field && known.message == finding.message && known.releases.back() != release;
    });
    (same != all.end() ? *same : all.emplace_back(std::move(finding))).releases.push_back(release);
  }
}

}  // namespace

std::vector<PieceResults> Judge::judge(std::span<const Piece> pieces) const {
  Workspace space{.stream = {nullptr, "", context_.reading.mode}};
  std::vector<PieceResults> all;
  all.reserve(pieces.size());
  for (const Piece& piece : pieces) all.push_back(judge_piece(space, piece));
  return all;
}

PieceResults Judge::judge_piece(Workspace& space, const Piece& piece) const {
  if (const Input& file = *piece.file; file.document) {
    PieceResults out;
    judge_objects(space.scratch, piece, file.document, file.objects, out.results);
    return out;
  }
  if (!piece.contents) return {};
  if (piece.comments == nullptr && !context_.settings.passes_over_comments && may_have_comments(piece)) {
    const std::vector<IgnoreComment> comments = find_ignore_comments(piece.bytes, piece.place.line);
    Piece commented = piece;
    commented.comments = &comments;
    if (!comments.empty()) return judge_piece(space, commented);
  }
  std::optional<std::vector<Result>> items = judge_as_long_list(piece);
  PieceResults out = items ? PieceResults{std::move(*items)} : judge_documents(space, piece);
  if (std::optional<Finding> error = piece.oversized(); error && !out.ends_file)
    out.results.push_back(unreadable(std::move(*error)));
  if (context_.settings.keeps_source_lines) {
    Excerpts excerpts(piece.bytes, piece.place.line);
    for (Result& result : out.results) excerpts.add_to(result);
  }
  return out;
}

std::optional<std::vector<Result>> Judge::judge_as_long_list(const Piece& piece) const {
  // A part has lines of its own, which only results can be moved from.
  if (context_.settings.keeps_written || piece.comments != nullptr) return std::nullopt;
  const std::optional<LongList> list = LongList::of(piece, context_.reading.mode);
  if (!list) return std::nullopt;
  const SpareThreads spare(has_lent_threads_);
  return list->judge(spare.of(context_.reading.threads),
                     [&](Arena& scratch, const DocumentPointer& part, const Object& item, Result& result) {
                       judge_object(scratch, piece, part, item, result);
                     });
}

PieceResults Judge::judge_documents(Workspace& space, const Piece& piece) const {
  PieceResults out;
  // Once a file is known to hold a manifest, all of it is judged, since kubectl would be given all of it.
  bool holds_manifest = piece.file->is_named || piece.follows_manifest;
  std::vector<DocumentPointer> waiting;
  out.skip_reason = "it holds no objects";
  DocumentStream& stream = space.stream;
  stream.reopen(piece);
  while (const Read read = stream.next()) {
    if (read.error && !holds_manifest) {
      holds_manifest = may_be_broken_manifest(*piece.file, piece.bytes, read.error->rule);
      out.skip_reason = "not a Kubernetes manifest";
    }
    for (const Object& object : read.objects()) {
      if (holds_manifest) break;
      out.skip_reason = why_not_a_manifest(object);
      holds_manifest = out.skip_reason.empty();
    }
    if (read.document) waiting.push_back(read.document);
    out.has_document = out.has_document || read.document;
    out.ends_file = read.error && stream.has_ended();
    if (!holds_manifest) continue;
    for (const DocumentPointer& document : waiting)
      judge_objects(space.scratch, piece, document, document->objects, out.results);
    waiting.clear();
    if (read.error) out.results.push_back(unreadable(*read.error));
  }
  return out;
}

void Judge::judge_objects(Arena& scratch, const Piece& piece, const DocumentPointer& document,
                          std::span<const Object> objects, std::vector<Result>& results) const {
  const size_t first = results.size();
  results.resize(first + objects.size());
  const auto judge_range = [&](Arena& arena, size_t begin, size_t end) {
    for (size_t i = begin; i < std::min(end, objects.size()); ++i)
      judge_object(arena, piece, document, objects[i], results[first + i]);
  };
  const size_t threads = std::min(context_.reading.threads, objects.size() / kObjectsPerThread);
  if (threads <= 1) return judge_range(scratch, 0, objects.size());
  constexpr size_t kObjectsPerTask = 32;
  const SpareThreads spare(has_lent_threads_);
  for_each_index((objects.size() + kObjectsPerTask - 1) / kObjectsPerTask, spare.of(threads), [&](size_t task) {
    Arena own;
    judge_range(own, task * kObjectsPerTask, (task + 1) * kObjectsPerTask);
  });
}

void Judge::judge_object(Arena& scratch, const Piece& piece, const DocumentPointer& document, const Object& object,
                         Result& result) const {
  const Settings& settings = context_.settings;
  result.line = document->source.position(object.begin).line;
  result.object = name_of(object);
  if (settings.keeps_written) {
    result.document = document;
    result.written = &object;
  }
  if (!piece.file->is_named && is_tool_configuration(object) && !lists_kind(settings.rejected_kinds, result.object)) {
    result.note = why_not_a_manifest(object);
    return;
  }
  if (settings.only_reads) return;

  const Pairing pairing = pair(piece, object);
  if (!context_.policy.settles(result)) {
    const Policy::Filter filter(context_.policy, object.kind);
    Request request = request_for({document.get(), &object}, pairing.previous);
    if (context_.policy.ignores_anything()) request.filter = &filter;
    const UnknownValues unknown(object, settings.unknowns, request.filter);
    if (!unknown.empty()) request.filter = &unknown;
    const Ignorer ignorer = judge_as_commented(scratch, piece, request, result);
    if (context_.catalogues.judge(piece, *document, object, result) && settings.keeps_stored)
      result.stored = detached_document(object.value);
    if (context_.references != nullptr) context_.references->advise(*piece.file, *document, object, result);
    if (!unknown.empty()) unknown.drop_findings(result);
    ignorer.apply(result);
    if (!pairing.doubt.empty()) {
      result.report.warnings.push_back({"", Reason::Warning, "advice-previous-ambiguous"_rule.id, pairing.doubt,
                                        document->source.position(object.begin), stage::kReading});
    }
    context_.policy.apply(result);
    if (!result.is_valid() && is_replacing_by_default(request)) has_refused_replacing_ = true;
    if (settings.keeps_changes && !result.note.empty()) result.changes = changes_without_schema(scratch, request);
  }
  if (pairing.previous && !result.note.empty())
    result.operation = equal(object.value, pairing.previous.object->value) ? Operation::Unchanged : Operation::Update;
}

// A Scale does not say what it scales, so each kind that has one is tried. A uid settles it.
Pairing Judge::pair_scale(const Piece& piece, const Object& scale) const {
  const auto uid_of = [](const Object& object) { return object.value.get("metadata").get("uid").as_string(); };
  Pairing found;
  Arena names;
  for (const Object& scaled : scaled_objects(*context_.validators.front(), names, scale)) {
    Pairing pairing = pair(piece, scaled);
    if (!pairing.previous || pairing.previous.object->kind != scaled.kind) continue;
    if (!uid_of(scale).empty() && uid_of(*pairing.previous.object) == uid_of(scale)) return pairing;
    if (!found.previous) {
      found = std::move(pairing);
    } else {
      found.doubt = concat("a ", found.previous.object->kind, " and a ", quote(scaled.kind),
                           " both have this name, and the former is scaled; give the Scale its object's uid");
    }
  }
  return found;
}

// Returns what the object's comments ask to be ignored.
Ignorer Judge::judge_as_commented(Arena& scratch, const Piece& piece, Request request, Result& result) const {
  judge_in_each_release(scratch, request, result);
  Ignorer ignorer(piece.comments != nullptr ? std::span(*piece.comments) : std::span<const IgnoreComment>(),
                  *request.subject.document, *request.subject.object, request.filter);
  request.filter = &ignorer;
  while (ignorer.learn_from(result)) {
    result = {.line = result.line, .object = result.object, .document = result.document, .written = result.written};
    judge_in_each_release(scratch, request, result);
  }
  return ignorer;
}

Pairing Judge::pair(const Piece& piece, const Object& object) const {
  if (context_.settings.subresource == Subresource::Scale && is_scale(object)) return pair_scale(piece, object);
  Pairing pairing = context_.previous.pair(*piece.file, object);
  const PreviousObjects::Entry* lone = context_.settings.pairs_lone_objects ? context_.previous.lone() : nullptr;
  if (!pairing.previous && lone != nullptr && holds_one_object(piece)) pairing = context_.previous.read(*lone);
  if (pairing.previous) {
    if (!has_paired_any_) has_paired_any_ = true;
    return pairing;
  }
  if (context_.cluster == nullptr) return {};
  return context_.cluster->previous(object, context_.settings.default_namespace);
}

bool Judge::holds_one_object(const Piece& piece) const {
  if (!context_.has_one_input || !piece.is_first || !piece.is_last) return false;
  if (piece.file->document) return piece.file->objects.size() == 1;
  is_alone_known_.run([&] {
    DocumentStream stream(piece, context_.reading.mode);
    const Read first = stream.next();
    is_alone_ = first.document && !first.document->is_list && !stream.next();
  });
  return is_alone_;
}

Request Judge::request_for(Subject subject, Subject previous) const {
  const Settings& settings = context_.settings;
  // Nobody deploys to a cluster with a bare replace. A subresource is written by a program, which does.
  const bool is_applied = context_.cluster != nullptr && settings.subresource == Subresource::None;
  Request request{subject, previous};
  request.method = settings.method.value_or(is_applied ? Method::Apply : Method::CreateOrReplace);
  // What deploys a repository creates such a hook, since nothing could apply it.
  if (settings.is_one_of_many && is_hook(subject.object->value) &&
      subject.object->value.get("metadata").get("name").as_string().empty())
    request.method = Method::Create;
  request.subresource = settings.subresource;
  request.field_validation = settings.field_validation;
  request.default_namespace = settings.default_namespace;
  request.field_manager = settings.field_manager;
  request.forces_conflicts = settings.forces_conflicts;
  request.judges_past_decoding = settings.judges_past_decoding;
  request.wants_stored = settings.keeps_stored || settings.keeps_changes;
  request.wants_stored_before = settings.keeps_stored_before || settings.keeps_changes;
  return request;
}

// The operation and the stored forms are those of the first release.
void Judge::judge_in_each_release(Arena& scratch, Request request, Result& result) const {
  const Validators& validators = context_.validators;
  for (size_t i = 0; i < validators.size(); ++i) {
    scratch.reset();
    if (context_.admitter != nullptr) request.admission = context_.admitter->admission(i);
    Outcome outcome = judge_as_deployed(*validators[i], scratch, request);
    if (context_.admitter != nullptr) Admitter::take(outcome, result);
    if (i == 0) {
      result.operation = outcome.operation;
      if (context_.settings.keeps_changes) result.changes = changes_of(*validators[i], outcome);
      if (context_.settings.keeps_stored && !outcome.stored.is_absent())
        result.stored = detached_document(outcome.stored);
      if (context_.settings.keeps_stored_before && !outcome.stored_before.is_absent())
        result.stored_before = detached_document(outcome.stored_before);
    }
    if (validators.size() == 1) {
      result.report = std::move(outcome.report);
      result.pods = std::move(outcome.pods);
      return;
    }
    const std::string release = concat("1.", validators[i]->catalog().release());
    merge_release(result.report.errors, outcome.report.errors, release);
    merge_release(result.report.warnings, outcome.report.warnings, release);
    merge_release(result.pods, outcome.pods, release);
  }
}

}  // namespace kubelith::run
