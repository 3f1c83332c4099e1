#include "cli/long_list.h"

#include <utility>

#include "cli/manifests.h"
#include "cli/threads.h"

namespace kubelith::cli {
namespace {

// Where `position` stands once its text, which starts at `from`, is moved to `to`.
kl_position moved(kl_position position, kl_position from, kl_position to) {
  if (position.line == 0) return position;
  if (position.line > from.line) return {to.line + position.line - from.line, position.column};
  return {to.line, position.column < from.column ? position.column : to.column + position.column - from.column};
}

void move_result(Result& result, kl_position from, kl_position to) {
  result.line = moved({result.line, 1}, from, to).line;
  for (std::vector<Finding>* findings : {&result.errors, &result.warnings}) {
    for (Finding& finding : *findings) {
      const kl_position position = moved({finding.line, finding.column}, from, to);
      finding.line = position.line;
      finding.column = position.column;
    }
  }
}

}  // namespace

LongList::LongList(const Piece& piece) : piece_(piece) {
  kl_list_parts* parts = nullptr;
  kl_error* error = nullptr;
  check(kl_list_parts_new(piece.bytes.data(), piece.bytes.size(), piece.place, &parts, &error), error);
  parts_.reset(parts);
}

std::optional<std::vector<Result>> LongList::judge(size_t threads, const ItemJudge& judge_item) const {
  std::vector<std::optional<JudgedPart>> parts(part_count());
  for_each_index(parts.size(), threads, [&](size_t i) { parts[i] = judge_parts(i, i + 1, judge_item); });

  std::vector<Result> results;
  size_t count = 0;
  for (const std::optional<JudgedPart>& part : parts) count += part ? part->results.size() : 0;
  results.reserve(count);
  std::optional<kl_position> place;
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
    if (!place) place = {piece_.place.lines_before + part->begin.line, part->begin.column};
    for (Result& result : part->results) move_result(results.emplace_back(std::move(result)), part->begin, *place);
    place = moved(part->end, part->begin, *place);
    part.reset();
  }
  return results;
}

std::optional<LongList::JudgedPart> LongList::judge_parts(size_t first, size_t last,
                                                          const ItemJudge& judge_item) const {
  kl_list_part part{};
  kl_error* error = nullptr;
  check(kl_list_parts_read(parts_.get(), first, last, &part, &error), error);
  if (part.is_readable == 0) return std::nullopt;
  const std::vector<Object> items = Object(part.list).objects();
  // Whether a file in a folder is a manifest at all is settled when it is read whole.
  if (first == 0 && !piece_.file->is_named && !why_not_a_manifest(items.front()).empty()) return std::nullopt;
  JudgedPart judged{std::vector<Result>(items.size(), {.file = piece_.file}), part.begin, part.end};
  for (size_t i = 0; i < items.size(); ++i) judge_item(items[i], judged.results[i]);
  return judged;
}

}  // namespace kubelith::cli
