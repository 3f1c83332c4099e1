// Answers as documents. They were never text, so they have no positions.
#pragma once

#include "capi/src/handles.h"
#include "core/document/detached.h"

namespace kubelith::capi {

// `build(arena)` gives the answer, which may borrow from what `owner` keeps alive.
template <class Build>
kl_document* answer_built_by(const Build& build, const std::shared_ptr<const void>& owner) {
  auto document = std::make_shared<Document>();
  document->mode = InputMode::Server;
  document->text_owner = owner;
  document->root = build(document->arena);
  document->objects.push_back(
      {document->root, document->root.get("apiVersion").as_string(), document->root.get("kind").as_string()});
  return kl_document::whole(std::move(document));
}

inline kl_document* answer_copied_from(Value value) { return kl_document::whole(detached_document(value)); }

}  // namespace kubelith::capi
