// The objects of a server, their recent history, and who watches them.
//
// Writers take turns: one holds lock_for_writing() from before it looks at anything until it has written. Readers take
// no such turn, and wait only for the moment in which a write lands.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>

#include "core/api/feed.h"
#include "core/store/store.h"

namespace kubelith::api {

class Storage final : public store::Store {
 public:
  [[nodiscard]] std::unique_lock<std::mutex> lock_for_writing() { return std::unique_lock(writing_); }
  // Keeps writes from landing. Either lock must be held while this is used as a store::Store.
  [[nodiscard]] std::shared_lock<std::shared_mutex> hold_still() const { return std::shared_lock(contents_); }

  uint64_t version() const;
  StoredPtr get(const Key& key) const;

  struct Range {
    store::KindName kind;
    std::string_view space;       // empty for all
    std::string_view after = {};  // a position_of(), to go on from
    uint64_t version = 0;         // as things stood then; 0 for now
  };
  // Visits objects in order until `visit` returns false, and gives the version that they are of.
  // `visit` must not call the storage. Throws a Refusal if the history does not go back so far.
  uint64_t scan(const Range& range, const std::function<bool(const StoredPtr&)>& visit) const;
  std::vector<StoredPtr> all(store::KindName kind, std::string_view space = {}) const;
  std::vector<StoredPtr> everything(std::string_view space = {}) const;
  std::vector<StoredPtr> dependents_of(const std::string& uid) const;
  bool has_any(store::KindName kind) const;
  bool has_any_in(std::string_view space) const;
  static std::string position_of(std::string_view space, std::string_view name);

  // These need the lock for writing, and give the object its new resourceVersion.
  Change put(Tree& object, std::shared_ptr<const store::Loader> loader);
  Change remove(const StoredPtr& object);

  // While the result is held, no object that is replaced or removed is freed. This too needs the lock for writing.
  std::shared_ptr<const void> retain_objects();

  // Feeds the changes after `version`. Throws a Refusal if the history does not go back so far.
  void watch_from(store::KindName kind, uint64_t version, const std::shared_ptr<Feed>& feed);
  // Feeds the changes from now on, and gives the present version and, if wanted, the objects in `space`.
  uint64_t watch_from_now(store::KindName kind, std::string_view space, const std::shared_ptr<Feed>& feed,
                          std::vector<StoredPtr>* objects);
  void finish_watches(store::KindName kind);
  // Ends every watch, and those to come.
  void close();

  // No controller gives a namespace its `default` ServiceAccount, so admission finds this one where there is none.
  void assume_default_account(StoredPtr account) { default_account_ = std::move(account); }

  const store::Item* find(store::KindName kind, std::string_view space, std::string_view name) const override;
  std::vector<const store::Item*> list(store::KindName kind, std::optional<std::string_view> space) const override;
  bool is_complete(store::KindName /*kind*/, std::string_view /*space*/) const override { return true; }
  uint64_t revision(store::KindName kind) const override;

 private:
  using Objects = std::map<std::string, StoredPtr, std::less<>>;  // by position_of()
  struct ByKey {
    bool operator()(const StoredPtr& a, const StoredPtr& b) const { return a->key < b->key; }
  };

  struct Collection {
    Objects objects;
    std::deque<Change> history;
    size_t history_bytes = 0;
    uint64_t forgotten = 0;  // the version of the last change that has left the history
    uint64_t revision = 0;
    std::vector<std::weak_ptr<Feed>> feeds;

    void check_remembers(uint64_t version) const;
    // To the history and the watchers.
    void announce(const Change& change);
    void forget_history();
    std::deque<Change>::const_iterator first_after(uint64_t version) const;
  };

  const Collection& collection(store::KindName kind) const;
  Collection& collection_to_change(store::KindName kind);
  void add_feed(Collection& collection, const std::shared_ptr<Feed>& feed) const;
  // Fills in what stood there before.
  void land(Change& change);

  std::mutex writing_;
  mutable std::shared_mutex contents_;
  std::map<std::string, std::map<std::string, Collection, std::less<>>, std::less<>> collections_;  // by kind and group
  std::map<std::string, std::set<StoredPtr, ByKey>> dependents_;                                    // by owner's uid
  std::vector<std::weak_ptr<std::vector<StoredPtr>>> retainers_;
  const Collection empty_{};
  StoredPtr default_account_;
  uint64_t version_ = 1;
  bool is_closed_ = false;
};

}  // namespace kubelith::api
