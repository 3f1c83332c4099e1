#pragma once

#include "core/document/document.h"
#include "core/pipeline/catalog.h"

namespace kubelith {

// An object and the document that holds it.
struct Subject {
  const Document* document = nullptr;
  const Object* object = nullptr;
  explicit operator bool() const { return object != nullptr; }
};

// One object being judged.
struct Request {
  const Catalog& catalog;
  Arena& arena;
  Subject subject;
  Subject previous;  // empty on a create
  Report& report;
  bool wants_stored;

  // A checker for `of`. Findings about the previous object are counted, not reported.
  Checker checker(Subject of, bool reporting) const {
    return {catalog.release(), catalog.gates(), arena, *of.document, *of.object, reporting ? &report : nullptr};
  }
  // A previous object with a uid is taken as stored; one without is created first.
  bool previous_is_stored() const { return !previous.object->value.get("metadata").get("uid").as_string().empty(); }
};

// Warns that the object is judged as a create, because the previous one could not have been.
void warn_of_invalid_previous(Checker& checker);

}  // namespace kubelith
