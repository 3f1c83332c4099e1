// Instances of the official client's own classes, filled in on first use.
//
// A new instance has the exact class, and a __dict__ that holds only a handle on its value. The class is given a
// __getattribute__ that first replaces that __dict__ with the real one. vars(), copy, pickle and pydantic all reach
// __dict__ through that method, so none of them sees the handle.
#pragma once

#include <optional>

#include "bindings/python/layout.h"

namespace kubelith::python {

// The key of a dict of the fields that the class lacks: in __dict__, or for pydantic in __pydantic_private__.
inline constexpr const char* kUnknownFields = "_kubelith_unknown_fields";

// Returns the __getattribute__ that such a class needs.
Ref make_official_hook();

Ref make_official(Layout& layout, Borrowed object);

// The value of an instance that has not been used yet. It is valid until Python code next runs.
std::optional<Borrowed> unused_source(PyObject* instance);

// The dict under kUnknownFields, or None.
Ref unknown_fields_of(PyObject* instance);

}  // namespace kubelith::python
