// What is known of one cluster, to read. Threads share a store, which must not change while any of them uses it.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "core/store/item.h"

namespace kubelith::store {

inline constexpr std::nullopt_t kAllNamespaces = std::nullopt;

class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  // Null if it is not here, which need not mean that the cluster lacks it: ask is_complete().
  // `space` is empty for a kind that has no namespace. Items last until their kind changes.
  virtual const Item* find(KindName kind, std::string_view space, std::string_view name) const = 0;
  // Sorted by namespace, then name.
  virtual std::vector<const Item*> list(KindName kind,
                                        std::optional<std::string_view> space = kAllNamespaces) const = 0;
  // Whether an object of this kind and namespace that is not here is absent from the cluster too.
  // Where it is not, a check that needs the object is skipped: a false error costs more than a skipped check.
  virtual bool is_complete(KindName kind, std::string_view space = {}) const = 0;
  // The same, but it also takes an export to have looked for the kind in each Namespace that it holds, once it has the
  // kind in any. Most namespaces have no roles, bindings or parameters of a policy, so theirs would never be known.
  virtual bool is_surveyed(KindName kind, std::string_view space = {}) const { return is_complete(kind, space); }
  // A number that goes up whenever an object of this kind is added, changed or removed.
  virtual uint64_t revision(KindName kind) const = 0;

  // What `build()` returns, as a T that threads share. It is built again only after one of `kinds` has changed.
  // The type and `key` tell one cached thing from another. It may borrow from the items of those kinds,
  // and from nothing else: not even from the store, which it may outlive.
  template <class T, class Build>
  std::shared_ptr<const T> cached(std::initializer_list<KindName> kinds, const Build& build,
                                  std::string_view key = {}) const {
    const auto make = [&] { return std::shared_ptr<const void>(new T(build())); };
    return std::static_pointer_cast<const T>(keeper_of(kinds).find_or_make(typeid(T), key, kinds, make));
  }

 protected:
  // The store whose cache serves for these kinds: a longer-lived one, if it holds the very same objects of them.
  virtual const Store& keeper_of(std::initializer_list<KindName> /*kinds*/) const { return *this; }

 private:
  struct Cached {
    std::mutex mutex;
    uint64_t revision = 0;
    std::shared_ptr<const void> value;
  };

  std::shared_ptr<const void> find_or_make(std::type_index type, std::string_view key,
                                           std::initializer_list<KindName> kinds,
                                           const std::function<std::shared_ptr<const void>()>& make) const;

  mutable std::mutex cache_mutex_;
  mutable std::map<std::type_index, std::map<std::string, Cached, std::less<>>> cache_;
};

}  // namespace kubelith::store
