// Values to Python objects.
#pragma once

#include "bindings/python/layout.h"
#include "bindings/python/scalars.h"

namespace kubelith::python {

// Dicts, lists and scalars, as json.loads() would give them.
Ref make_plain(Value value);

// An instance of the layout's class, none of whose attributes is built yet.
Ref make_instance(Layout& layout, Borrowed object);

// The attribute for `value`, which is the member's. Lists and dicts are built, but not the instances in them.
Ref make_attribute(Layout& layout, Member& member, Borrowed value);

// The same for what is inside the member's lists and dicts.
Ref make_leaf(const Layout& layout, Member& member, Borrowed borrowed);

// A dict of the members of `object` that the layout does not name.
Ref make_rest(const Layout& layout, Value object);

// Of a member that is a Leaf::Class.
Layout& class_layout(const Layout& layout, Member& member);

template <class MakeItem>
Ref make_list(Value value, MakeItem&& make_item) {
  const std::span<Value> items = value.items();
  Ref list = Ref::take(PyList_New(static_cast<Py_ssize_t>(items.size())));
  for (size_t i = 0; i < items.size(); ++i) PyList_SET_ITEM(list.get(), i, make_item(items[i]).release());
  return list;
}

template <class MakeItem>
Ref make_dict(Value value, MakeItem&& make_item) {
  Ref dict = Ref::take(PyDict_New());
  value.for_each_member([&](std::string_view key, Value item) {
    check(PyDict_SetItem(dict.get(), make_key(key).get(), make_item(item).get()));
  });
  return dict;
}

// The member's lists and dicts from `level` inwards, around `make_inner(value)`.
template <class MakeInner>
Ref make_levels(const Member& member, Value value, size_t level, const MakeInner& make_inner) {
  if (level == member.containers.size()) return make_inner(value);
  const auto make_item = [&](Value item) { return make_levels(member, item, level + 1, make_inner); };
  if (member.containers[level] == '{') return is_object(value) ? make_dict(value, make_item) : make_plain(value);
  return value.is(Value::Kind::List) ? make_list(value, make_item) : make_plain(value);
}

}  // namespace kubelith::python
