// Models as dicts: what to_dict() gives, and what the official client sends. Parts that were never read come straight
// from the document, and no instance is made for them.
#pragma once

#include "bindings/python/layout.h"

namespace kubelith::python {

// Every attribute, None included. `model` is of kubelith or of the official client, and has this layout.
Ref project_attributes(PyObject* model, Layout& layout, bool by_json_name);

// What sanitize_for_serialization() makes of `object`, and the fields that its classes lack.
// `fallback(part)` is called for each part that is neither plain data nor of a class that has been parsed into.
Ref project_request(PyObject* object, PyObject* fallback);

}  // namespace kubelith::python
