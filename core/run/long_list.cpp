#include "core/run/long_list.h"

#include <algorithm>
#include <utility>

#include "core/run/manifests.h"
#include "core/run/threads.h"

namespace kubelith::run {
namespace {

// Where `position` stands once its text, which starts at `from`, is moved to `to`.
Position moved(Position position, Position from, Position to) {
  if (position.line == 0) return position;
  if (position.line > from.line) return {to.line + position.line - from.line, position.column};
  return {to.line, position.column < from.column ? position.column : to.column + position.column - from.column};
}

void move_result(Result& result, Position from, Position to) {
  result.line = moved({result.line, 1}, from, to).line;
  result.for_each_finding([&](Finding& finding) { finding.position = moved(finding.position, from, to); });
}

void move_down(Source& source, uint32_t lines) {
  source.start.line += lines;
  for (Source::Mark& mark : source.marks) mark.position.line += lines;
}

}  // namespace

std::optional<LongList> LongList::of(const Piece& piece, InputMode mode) {
  if (mode != InputMode::Kubectl) return std::nullopt;
  const std::optional<ListParts> parts = ListParts::of(piece.bytes, piece.place.syntax);
  return parts ? std::optional(LongList(piece, *parts)) : std::nullopt;
}

std::optional<std::vector<Result>> LongList::judge(size_t threads, const ItemJudge& judge_item) const {
  std::vector<std::optional<JudgedPart>> parts(parts_.size());
  for_each_index(parts.size(), threads, [&](size_t i) { parts[i] = judge_parts(i, i + 1, judge_item); });

  std::vector<Result> results;
  size_t count = 0;
  for (const std::optional<JudgedPart>& part : parts) count += part ? part->results.size() : 0;
  results.reserve(count);
  std::optional<Position> place;
  for (size_t first = 0, last = 1; first < parts.size(); first = last++) {
    std::optional<JudgedPart>& part = parts[first];
    if (!part) {
      // A cut inside an item spoils the parts on both sides of it, and what can be read between those is no item.
      while (last < parts.size() && parts[last]) ++last;
      while (last < parts.size() && !parts[last]) ++last;
      part = judge_parts(first, last, judge_item);
      if (!part) return std::nullopt;
    }
    if (part->results.empty()) continue;
    if (!place) place = {piece_.place.line - 1 + part->begin.line, part->begin.column};
    for (Result& result : part->results) move_result(results.emplace_back(std::move(result)), part->begin, *place);
    place = moved(part->end, part->begin, *place);
    part.reset();
  }
  return results;
}

std::optional<LongList::JudgedPart> LongList::judge_parts(size_t first, size_t last,
                                                          const ItemJudge& judge_item) const {
  const std::optional<ListParts::Part> part = parts_.read(first, last);
  if (!part) return std::nullopt;
  JudgedPart judged{{}, part->begin, part->end};
  const std::shared_ptr<const Document> document = part->document;
  if (document == nullptr) return judged;
  // Whether a file in a folder is a manifest at all is settled when it is read whole.
  if (first == 0 && !piece_.file->is_named && !why_not_a_manifest(document->objects.front()).empty())
    return std::nullopt;
  judged.results.resize(document->objects.size());
  Arena scratch;
  for (size_t i = 0; i < judged.results.size(); ++i)
    judge_item(scratch, document, document->objects[i], judged.results[i]);
  return judged;
}

bool LongList::read(const std::function<void(const std::shared_ptr<const Document>&)>& visit) const {
  // Every part starts on the line where the first does.
  uint32_t lines_before = piece_.place.line - 1;
  size_t count = 1;
  for (size_t first = 0; first < parts_.size();) {
    const size_t last = std::min(first + count, parts_.size());
    const std::optional<ListParts::Part> part = parts_.read(first, last);
    if (!part) {
      if (last == parts_.size()) return false;
      // The cut was inside an item. Doubling keeps the search for a better one linear.
      count *= 2;
      continue;
    }
    if (part->document != nullptr) {
      move_down(part->document->source, lines_before);
      lines_before += part->end.line - part->begin.line;
      visit(part->document);
      piece_.contents->release_up_to(parts_.text_of(first, last));
    }
    first = last;
    count = 1;
  }
  return true;
}

}  // namespace kubelith::run
