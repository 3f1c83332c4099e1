#include "core/run/pieces.h"

#include <utility>

namespace kubelith::run {

std::optional<Piece> PieceCutter::next() {
  if (files_.empty()) return std::nullopt;
  Input& file = files_.front();
  const bool is_first = rest_.empty();
  if (is_first) {
    contents_ = file.skip_reason.empty() ? file.open(reading_.observer) : nullptr;
    file.kept = nullptr;
    rest_ = contents_ ? contents_->bytes() : "";
    place_ = {};
    // For a request body, the file's name stands in for the Content-Type.
    if (reading_.mode == InputMode::Server && extension_of(file.path) == ".json")
      place_.syntax = StreamPlace::Syntax::Json;
  }
  const bool is_whole = reading_.mode == InputMode::Server || file.is_one_piece;
  const auto [size, next_place] = is_whole ? StreamCut{rest_.size(), place_} : find_cut(rest_, place_, least_);
  Piece piece{&file,
              contents_,
              rest_.substr(0, size),
              std::exchange(place_, next_place),
              is_first,
              size == rest_.size(),
              !is_first && starts_with_manifest_};
  if (is_first && !piece.is_last) starts_with_manifest_ = piece.bytes.find("apiVersion") != std::string_view::npos;
  rest_.remove_prefix(size);
  if (piece.is_last) files_ = files_.subspan(1);
  return piece;
}

std::vector<Piece> PieceCutter::next_batch() {
  constexpr size_t kMostPieces = 32;
  constexpr size_t kEnoughBytes = 64 << 10;
  std::vector<Piece> batch;
  batch.reserve(std::min(files_.size(), kMostPieces));
  for (size_t bytes = 0; bytes < kEnoughBytes && batch.size() < kMostPieces && !files_.empty();) {
    const Piece& piece = batch.emplace_back(next().value());
    bytes += piece.file->document ? piece.file->document->source.json.size() : piece.bytes.size();
  }
  return batch;
}

DocumentStream::DocumentStream(std::shared_ptr<const Contents> contents, std::string_view bytes, InputMode mode,
                               StreamPlace place)
    : reader_(bytes, std::move(contents), mode, schema::kAnyType, place) {
  reader_.limit_objects();
}

Read DocumentStream::next() {
  try {
    return {reader_.next()};
  } catch (const ReadError& error) {
    return {.error = finding_of(error)};
  }
}

size_t threads_for(std::span<const Input> files, size_t most) {
  constexpr size_t kBytesPerThread = 64 << 10;
  constexpr size_t kFileOverhead = 2 << 10;
  size_t bytes = 0;
  for (const Input& file : files) {
    if (!file.kept && !file.document && file.skip_reason.empty() && file.problem.empty()) return most;
    bytes += kFileOverhead + (file.kept ? file.kept->bytes().size() : 0);
  }
  return std::min(most, 1 + bytes / kBytesPerThread);
}

}  // namespace kubelith::run
