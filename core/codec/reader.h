// A file's bytes to documents, as kubectl or the API server would read them.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "core/document/document.h"

namespace kubelith {

// Where a text stands in a longer stream that was cut between documents.
struct StreamPlace {
  enum class Syntax : uint8_t { Undecided, Json, Yaml };
  Syntax syntax = Syntax::Undecided;  // as the start of the stream settled it
  uint32_t line = 1;
};

struct StreamCut {
  size_t size;
  StreamPlace next;
};

// Finds the first place, at least `least` bytes into `bytes`, where a stream in kubectl mode can be cut so that
// readers of the two parts give what one reader of the whole would. `size` is that of `bytes` if there is none.
StreamCut find_cut(std::string_view bytes, StreamPlace place, size_t least);

// False if find_cut() could find no place in this stretch of a stream. Stretches must overlap by three bytes.
bool may_hold_cut(std::string_view stretch);

// Reads the documents of a file one at a time, and keeps nothing of those it has handed out.
class Reader {
 public:
  // `owner` keeps `bytes` alive for the documents that borrow from them; if it is null, the caller does.
  // `type` is for a root that names no kind.
  Reader(std::string_view bytes, std::shared_ptr<const void> owner, InputMode mode,
         schema::TypeId type = schema::kAnyType, StreamPlace place = {});
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  // Starts on another text. For small ones that is quicker than a new reader, which has no buffers yet.
  void reopen(std::string_view bytes, std::shared_ptr<const void> owner, StreamPlace place = {});

  // For a caller that judges what it reads: an object far over the server's limit is refused before it is all read.
  void limit_objects();

  // The next document that is not empty, or null at the end. Throws ReadError.
  // After an error, reading goes on with the next line of JSON Lines, or the YAML document after one that
  // limit_objects() refused. Any other stream has ended.
  std::shared_ptr<Document> next();

  // After an error: whether it ended the stream.
  bool has_ended() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kubelith
