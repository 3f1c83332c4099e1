// Values to Python objects.
#pragma once

#include "bindings/python/layout.h"

namespace kubelith::python {

// Dicts, lists and scalars, as json.loads() would give them.
Ref make_plain(Value value);

// An instance of the layout's class, none of whose attributes is built yet.
Ref make_instance(Layout& layout, Borrowed object);

// The attribute for `value`, which is the member's. Lists and dicts are built, but not the instances in them.
Ref make_attribute(Layout& layout, Member& member, Borrowed value);

}  // namespace kubelith::python
