#include "core/store/store.h"

namespace kubelith::store {

std::shared_ptr<const void> Store::find_or_make(std::type_index type, std::string_view key,
                                                std::initializer_list<KindName> kinds,
                                                const std::function<std::shared_ptr<const void>()>& make) const {
  // Revisions only go up, so their sum changes whenever one of them does.
  uint64_t current = 0;
  for (const KindName kind : kinds) current += revision(kind);

  std::unique_lock whole(cache_mutex_);
  auto& of_type = cache_[type];
  auto found = of_type.find(key);
  if (found == of_type.end()) found = of_type.try_emplace(std::string(key)).first;
  Cached& entry = found->second;
  // Making one thing may need another.
  whole.unlock();

  const std::lock_guard lock(entry.mutex);
  if (entry.value == nullptr || entry.revision != current) {
    entry.value = make();
    entry.revision = current;
  }
  return entry.value;
}

}  // namespace kubelith::store
