// Files cut into pieces that threads can read apart.
#pragma once

#include <optional>
#include <span>

#include "cli/files.h"
#include "cli/library.h"

namespace kubelith::cli {

struct Piece {
  InputFile* file;
  std::shared_ptr<const Contents> contents;  // null if the file is skipped or cannot be opened
  std::string_view bytes;
  kl_stream_place place;
  bool is_first;
  bool is_last;
  bool follows_manifest;  // the file's first piece seemed to hold one

  // The error for a document that comes next, and is too large to be read.
  std::optional<Finding> oversized() const { return contents && is_last ? contents->oversized() : std::nullopt; }
};

// Gives each file's pieces in order, and at least one for every file.
class PieceCutter {
 public:
  // A piece is cut as soon after `least` bytes as it can be.
  PieceCutter(std::span<InputFile> files, Mode mode, size_t least = 128 << 10)
      : files_(files), mode_(mode), least_(least) {}

  std::optional<Piece> next();

 private:
  std::span<InputFile> files_;
  Mode mode_;
  size_t least_;
  std::shared_ptr<const Contents> contents_;
  std::string_view rest_;
  kl_stream_place place_{};
  bool starts_with_manifest_ = false;
};

// Threads cost more than they save on a few small files.
size_t threads_for(std::span<const InputFile> files, size_t most);

}  // namespace kubelith::cli
