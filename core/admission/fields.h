// Looking into objects: fields by name, for built-in and custom kinds alike, and the items of a list.
#pragma once

#include <initializer_list>
#include <string_view>

#include "core/document/view.h"
#include "core/rules/path.h"

namespace kubelith::admission {

inline bool has_item(List<String> list, std::string_view text) {
  for (const String item : list) {
    if (item == text) return true;
  }
  return false;
}

inline bool has_item_or_wildcard(List<String> list, std::string_view text) {
  return has_item(list, text) || has_item(list, "*");
}

// The slot of a member of a Record or Map. Unset if there is none.
inline View member_of(View object, std::string_view name) {
  if (const Entry* entry = object.raw().find(name)) return View(&entry->value);
  const int position = schema::type(object.raw().type()).find_field(name);
  return position >= 0 ? View(object.raw().first_field() + position) : View();
}

// The path down these names, at the line of the last that is there.
inline Path field_of(View object, std::initializer_list<std::string_view> names) {
  const auto* name = names.begin();
  for (; name != names.end() && member_of(object, *name).is_set(); ++name) object = member_of(object, *name);
  Path path(object);
  for (; name != names.end(); ++name) path = path.child(*name);
  return path;
}

}  // namespace kubelith::admission
