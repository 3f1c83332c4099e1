// A document that came from no text.
#pragma once

#include <memory>

#include "core/document/document.h"

namespace kubelith {

// A deep copy that borrows nothing. Numbers are kept by value, as a server writes them: 1.0 becomes 1.
// Nothing in it has a position.
std::shared_ptr<Document> detached_document(Value value);

}  // namespace kubelith
