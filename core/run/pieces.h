// Inputs cut into pieces that threads can read apart.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/codec/reader.h"
#include "core/run/files.h"

namespace kubelith::run {

struct IgnoreComment;

struct Piece {
  Input* file;
  std::shared_ptr<const Contents> contents;  // null if the input is skipped, cannot be opened, or is a document
  std::string_view bytes;
  StreamPlace place;
  bool is_first;
  bool is_last;
  bool follows_manifest;                                 // the file's first piece seemed to hold one
  const std::vector<IgnoreComment>* comments = nullptr;  // while it is judged, if it has any

  // The error for a document that comes next, and is too large to be read.
  std::optional<Finding> oversized() const { return contents && is_last ? contents->oversized() : std::nullopt; }
};

// How the inputs of a run are opened and read.
struct Reading {
  InputMode mode = InputMode::Kubectl;
  size_t threads = 1;
  MappingObserver observer;
};

// Gives each input's pieces in order, and at least one for every input.
class PieceCutter {
 public:
  // A piece is cut as soon after `least` bytes as it can be.
  PieceCutter(std::span<Input> files, const Reading& reading, size_t least = 128 << 10)
      : files_(files), reading_(reading), least_(least) {}

  std::optional<Piece> next();
  // Enough pieces to be worth handing to a thread; none at the end.
  std::vector<Piece> next_batch();

 private:
  std::span<Input> files_;
  const Reading& reading_;
  size_t least_;
  std::shared_ptr<const Contents> contents_;
  std::string_view rest_;
  StreamPlace place_;
  bool starts_with_manifest_ = false;
};

// One document, or an error. False at the end of the text.
struct Read {
  std::shared_ptr<const Document> document;
  std::optional<Finding> error;

  std::span<const Object> objects() const {
    return document ? std::span(document->objects) : std::span<const Object>();
  }
  explicit operator bool() const { return document || error; }
};

// A Reader for which text that cannot be read is a finding. Its documents keep `contents` alive.
class DocumentStream {
 public:
  DocumentStream(std::shared_ptr<const Contents> contents, std::string_view bytes, InputMode mode,
                 StreamPlace place = {});
  DocumentStream(const Piece& piece, InputMode mode) : DocumentStream(piece.contents, piece.bytes, mode, piece.place) {}

  void reopen(const Piece& piece) { reader_.reopen(piece.bytes, piece.contents, piece.place); }
  Read next();
  // After an error: whether the rest of the file is beyond reading.
  bool has_ended() const { return reader_.has_ended(); }

 private:
  Reader reader_;
};

// Threads cost more than they save on a few small files.
size_t threads_for(std::span<const Input> files, size_t most);

}  // namespace kubelith::run
