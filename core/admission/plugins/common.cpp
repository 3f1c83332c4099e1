#include "core/admission/plugins/common.h"

namespace kubelith::admission {

bool is_known_absent(Request& request, store::KindName kind, std::string_view space, std::string_view name) {
  if (request.store.is_complete(kind, space)) return true;
  request.skip(concat("whether the ", kind.kind, ' ', quote(name), " exists, since no export lists that kind",
                      space.empty() ? "" : concat(" in the namespace ", quote(space))));
  return false;
}

std::string similar_name(const Request& request, store::KindName kind, std::string_view space, std::string_view name) {
  // Every refused object would pay for a search of a long list.
  constexpr size_t kMostCompared = 500;
  const auto names = request.store.cached<std::vector<std::string_view>>(
      {kind},
      [&] {
        std::vector<std::string_view> all;
        for (const store::Item* item : request.store.list(kind, space)) all.push_back(item->name());
        return all;
      },
      concat(kind.kind, '/', space));
  if (names->size() > kMostCompared) return {};
  const std::vector<std::string_view> near = nearest(name, *names);
  return near.empty() ? "" : concat("; did you mean ", quote(near[0]), '?');
}

std::vector<std::string_view> merge_entries(Editor& e, View map, Value more, bool replace) {
  std::vector<Entry> entries;
  std::vector<std::string_view> added;
  for (Entry entry : map.raw().entries()) {
    if (const Entry* newer = more.find(entry.key.as_string()); newer != nullptr && replace) entry.value = newer->value;
    entries.push_back(entry);
  }
  for (const Entry& entry : more.entries()) {
    if (map.raw().find(entry.key.as_string()) != nullptr) continue;
    entries.push_back(entry);
    added.push_back(entry.key.as_string());
  }
  if (!added.empty() || (replace && !entries.empty())) e.put(map, Value::map(e.arena(), entries));
  return added;
}

std::string_view storage_class_of(core::v1::PersistentVolumeClaim claim) {
  const String annotated = claim.metadata().annotations()["volume.beta.kubernetes.io/storage-class"];
  return annotated.is_set() ? annotated.value() : claim.spec().storage_class_name().value();
}

}  // namespace kubelith::admission
