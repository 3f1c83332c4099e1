#include "cli/pieces.h"

#include <utility>

namespace kubelith::cli {

std::optional<Piece> PieceCutter::next() {
  if (files_.empty()) return std::nullopt;
  InputFile& file = files_.front();
  const bool is_first = rest_.empty();
  if (is_first) {
    contents_ = file.skip_reason.empty() ? file.open() : nullptr;
    file.kept = nullptr;
    rest_ = contents_ ? contents_->bytes() : "";
    place_ = {};
    // For a request body, the file's name stands in for the Content-Type.
    if (mode_ == Mode::Server && extension_of(file.path) == ".json") place_.syntax = KL_SYNTAX_JSON;
  }
  const kl_stream_place place = place_;
  const bool is_whole = mode_ == Mode::Server || file.is_one_piece;
  const size_t size = is_whole ? rest_.size() : kl_stream_cut(rest_.data(), rest_.size(), least_, &place_);
  Piece piece{&file,
              contents_,
              rest_.substr(0, size),
              place,
              is_first,
              size == rest_.size(),
              !is_first && starts_with_manifest_};
  if (is_first && !piece.is_last) starts_with_manifest_ = piece.bytes.find("apiVersion") != std::string_view::npos;
  rest_.remove_prefix(size);
  if (piece.is_last) files_ = files_.subspan(1);
  return piece;
}

size_t threads_for(std::span<const InputFile> files, size_t most) {
  constexpr size_t kBytesPerThread = 64 << 10;
  constexpr size_t kFileOverhead = 2 << 10;
  size_t bytes = 0;
  for (const InputFile& file : files) {
    if (!file.kept && file.skip_reason.empty() && file.problem.empty()) return most;
    bytes += kFileOverhead + (file.kept ? file.kept->bytes().size() : 0);
  }
  return std::min(most, 1 + bytes / kBytesPerThread);
}

}  // namespace kubelith::cli
