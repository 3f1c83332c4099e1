// What several plugins need.
#pragma once

#include "core/admission/fields.h"
#include "core/admission/plugin.h"
#include "core/gen/core_v1.h"

namespace kubelith::admission {

inline constexpr store::KindName kPodKind{"", "Pod"};
inline constexpr store::KindName kStorageClassKind{"storage.k8s.io", "StorageClass"};

// The object, if the request creates a T or updates it as a whole. Otherwise unset.
template <class T>
T created(const Request& request) {
  return request.operation == Operation::Create && request.subresource.empty() ? request.object_as<T>() : T();
}
template <class T>
T updated(const Request& request) {
  return request.operation == Operation::Update && request.subresource.empty() ? request.object_as<T>() : T();
}
template <class T>
T written(const Request& request) {
  return request.subresource.empty() ? request.object_as<T>() : T();
}

template <class T>
T stored(const Request& request, store::KindName kind, std::string_view space, std::string_view name) {
  const store::Item* item = request.store.find(kind, space, name);
  return item != nullptr ? item->as<T>() : T();
}

// For an object that the store does not hold: whether the cluster lacks it too. If that is not known, says so.
bool is_known_absent(Request& request, store::KindName kind, std::string_view space, std::string_view name);

// "; did you mean "fast"?" if the store has such an object with a name like this one. Otherwise empty.
std::string similar_name(const Request& request, store::KindName kind, std::string_view space, std::string_view name);

// Adds many entries at once, where Editor::set_entry() would copy the map for each. Those of `map` win unless
// `replace`. The values are shared. Returns the keys that were not there.
std::vector<std::string_view> merge_entries(Editor& e, View map, Value more, bool replace = false);

// The annotation that came before `storageClassName` counts first.
std::string_view storage_class_of(core::v1::PersistentVolumeClaim claim);

}  // namespace kubelith::admission
