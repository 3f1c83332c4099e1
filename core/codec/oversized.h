// Finds a document that is over the limit on size, at a small part of the time and memory that reading it would take.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "core/document/document.h"

namespace kubelith {

struct Oversized {
  size_t offset;
  ReadError error;
};

// The first document of a stream that cannot end within kMaxDocumentBytes. One that this misses, because some of its
// text looks like the gap between documents, is refused while it is read. `passed` is given each part once searched.
std::optional<Oversized> find_oversized(std::string_view bytes,
                                        const std::function<void(std::string_view)>& passed = nullptr);

// The refusals of a document, and of an object that is to be judged.
ReadError too_large(Position start);
ReadError object_too_large(Position start);
bool is_object_too_large(const ReadError& error);

}  // namespace kubelith
