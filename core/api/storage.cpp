#include "core/api/storage.h"

#include <algorithm>
#include <utility>

#include "core/api/refusal.h"
#include "core/base/text.h"

namespace kubelith::api {
namespace {

// The history of one kind. It always has the fewest, and has no more than either of the others allows.
constexpr size_t kFewestChanges = 100;
constexpr size_t kMostChanges = 5000;
constexpr size_t kMostHistoryBytes = size_t{16} << 20;

std::string prefix_of(std::string_view space) { return space.empty() ? "" : concat(space, '/'); }

template <class Objects, class Visit>
void for_each_in(const Objects& objects, std::string_view space, const Visit& visit) {
  const std::string prefix = prefix_of(space);
  for (auto next = objects.lower_bound(prefix); next != objects.end() && next->first.starts_with(prefix); ++next)
    visit(next->second);
}

}  // namespace

std::string Storage::position_of(std::string_view space, std::string_view name) { return prefix_of(space) += name; }

void Storage::Collection::check_remembers(uint64_t version) const {
  if (version < forgotten) throw expired(concat("too old resource version: ", version, " (", forgotten, ')'));
}

std::deque<Change>::const_iterator Storage::Collection::first_after(uint64_t version) const {
  return std::partition_point(history.begin(), history.end(),
                              [&](const Change& change) { return change.after->version <= version; });
}

const Storage::Collection& Storage::collection(store::KindName kind) const {
  const auto groups = collections_.find(kind.kind);
  if (groups == collections_.end()) return empty_;
  const auto found = groups->second.find(kind.group);
  return found == groups->second.end() ? empty_ : found->second;
}

Storage::Collection& Storage::collection_to_change(store::KindName kind) {
  return collections_[std::string(kind.kind)][std::string(kind.group)];
}

uint64_t Storage::version() const {
  const auto still = hold_still();
  return version_;
}

StoredPtr Storage::get(const Key& key) const {
  const auto still = hold_still();
  const Objects& objects = collection(key.kind_name()).objects;
  const auto found = objects.find(position_of(key.space, key.name));
  return found == objects.end() ? nullptr : found->second;
}

uint64_t Storage::scan(const Range& range, const std::function<bool(const StoredPtr&)>& visit) const {
  const auto still = hold_still();
  const Collection& of_kind = collection(range.kind);
  const uint64_t version = range.version != 0 ? range.version : version_;
  of_kind.check_remembers(version);
  // What stood at each position that has changed since. It is null where nothing did.
  Objects earlier;
  for (auto change = of_kind.first_after(version); change != of_kind.history.end(); ++change)
    earlier.emplace(position_of(change->after->key.space, change->after->key.name), change->before);

  const std::string prefix = prefix_of(range.space);
  const auto start = [&](const Objects& objects) {
    return range.after < prefix ? objects.lower_bound(prefix) : objects.upper_bound(range.after);
  };
  auto present = start(of_kind.objects);
  auto past = start(earlier);
  while (present != of_kind.objects.end() || past != earlier.end()) {
    const bool has_present = present != of_kind.objects.end();
    const bool is_past = past != earlier.end() && (!has_present || past->first <= present->first);
    if (is_past && has_present && past->first == present->first) ++present;
    const auto& [position, object] = is_past ? *past++ : *present++;
    if (!position.starts_with(prefix) || (object != nullptr && !visit(object))) break;
  }
  return version;
}

std::vector<StoredPtr> Storage::all(store::KindName kind, std::string_view space) const {
  const auto still = hold_still();
  std::vector<StoredPtr> found;
  for_each_in(collection(kind).objects, space, [&](const StoredPtr& object) { found.push_back(object); });
  return found;
}

std::vector<StoredPtr> Storage::everything(std::string_view space) const {
  const auto still = hold_still();
  std::vector<StoredPtr> found;
  for (const auto& [kind, groups] : collections_) {
    for (const auto& [group, of_kind] : groups)
      for_each_in(of_kind.objects, space, [&](const StoredPtr& object) { found.push_back(object); });
  }
  return found;
}

std::vector<StoredPtr> Storage::dependents_of(const std::string& uid) const {
  const auto still = hold_still();
  const auto found = dependents_.find(uid);
  if (found == dependents_.end()) return {};
  return {found->second.begin(), found->second.end()};
}

bool Storage::has_any(store::KindName kind) const {
  const auto still = hold_still();
  return !collection(kind).objects.empty();
}

bool Storage::has_any_in(std::string_view space) const {
  const auto still = hold_still();
  const std::string prefix = prefix_of(space);
  for (const auto& [kind, groups] : collections_) {
    for (const auto& [group, of_kind] : groups) {
      const auto first = of_kind.objects.lower_bound(prefix);
      if (first != of_kind.objects.end() && first->first.starts_with(prefix)) return true;
    }
  }
  return false;
}

Change Storage::put(Tree& object, std::shared_ptr<const store::Loader> loader) {
  object.set("metadata.resourceVersion", std::to_string(version_ + 1));
  Change change{nullptr, std::make_shared<const Stored>(object, std::move(loader))};
  land(change);
  return change;
}

Change Storage::remove(const StoredPtr& object) {
  Tree last = object->tree();
  last.set("metadata.resourceVersion", std::to_string(version_ + 1));
  Change change{nullptr, std::make_shared<const Stored>(last, object->loader), true};
  land(change);
  return change;
}

std::shared_ptr<const void> Storage::retain_objects() {
  std::erase_if(retainers_, [](const auto& retainer) { return retainer.expired(); });
  auto retained = std::make_shared<std::vector<StoredPtr>>();
  retainers_.push_back(retained);
  return retained;
}

void Storage::land(Change& change) {
  const Stored& object = *change.after;
  const std::unique_lock lock(contents_);
  Collection& of_kind = collection_to_change(object.key.kind_name());
  const auto place = of_kind.objects.try_emplace(position_of(object.key.space, object.key.name)).first;
  change.before = std::exchange(place->second, change.after);
  if (change.is_deletion) of_kind.objects.erase(place);
  of_kind.revision = version_ = object.version;
  for (const auto& retainer : retainers_) {
    if (const auto retained = retainer.lock()) retained->push_back(change.before);
  }
  if (change.before != nullptr) {
    for (const std::string& uid : change.before->owner_uids) {
      dependents_[uid].erase(change.before);
      if (dependents_[uid].empty()) dependents_.erase(uid);
    }
  }
  if (!change.is_deletion) {
    for (const std::string& uid : object.owner_uids) dependents_[uid].insert(change.after);
  }

  try {
    of_kind.announce(change);
  } catch (const std::bad_alloc&) {
    of_kind.forget_history();
    throw;
  }
}

// No watcher may go on past a change that it has not heard of, so all have to list again.
void Storage::Collection::forget_history() {
  history.clear();
  history_bytes = 0;
  forgotten = revision;
  for (const std::weak_ptr<Feed>& watcher : feeds) {
    if (const std::shared_ptr<Feed> feed = watcher.lock()) feed->close();
  }
}

void Storage::Collection::announce(const Change& change) {
  history.push_back(change);
  history_bytes += weight_of(change);
  while (history.size() > kMostChanges || (history.size() > kFewestChanges && history_bytes > kMostHistoryBytes)) {
    forgotten = history.front().after->version;
    history_bytes -= weight_of(history.front());
    history.pop_front();
  }
  std::erase_if(feeds, [&](const std::weak_ptr<Feed>& watcher) {
    const std::shared_ptr<Feed> feed = watcher.lock();
    return feed == nullptr || !feed->push(change);
  });
}

void Storage::add_feed(Collection& collection, const std::shared_ptr<Feed>& feed) const {
  if (is_closed_) feed->close();
  // Without writes, nothing else would drop the watchers that have gone.
  if (collection.feeds.size() == collection.feeds.capacity())
    std::erase_if(collection.feeds, [](const std::weak_ptr<Feed>& watcher) { return watcher.expired(); });
  collection.feeds.push_back(feed);
}

void Storage::watch_from(store::KindName kind, uint64_t version, const std::shared_ptr<Feed>& feed) {
  // A writer reads the collections with no lock but its turn, so adding one needs a turn too.
  const auto turn = lock_for_writing();
  const std::unique_lock lock(contents_);
  Collection& of_kind = collection_to_change(kind);
  of_kind.check_remembers(version);
  for (auto change = of_kind.first_after(version); change != of_kind.history.end(); ++change) {
    // Were the watch only closed, its client would ask for the same again, and for ever.
    if (!feed->push(*change))
      throw expired(concat("too old resource version: ", version, " (too much has changed since)"));
  }
  add_feed(of_kind, feed);
}

uint64_t Storage::watch_from_now(store::KindName kind, std::string_view space, const std::shared_ptr<Feed>& feed,
                                 std::vector<StoredPtr>* objects) {
  const auto turn = lock_for_writing();
  const std::unique_lock lock(contents_);
  Collection& of_kind = collection_to_change(kind);
  if (objects != nullptr) for_each_in(of_kind.objects, space, [&](const StoredPtr& one) { objects->push_back(one); });
  add_feed(of_kind, feed);
  return version_;
}

void Storage::finish_watches(store::KindName kind) {
  const auto still = hold_still();
  for (const std::weak_ptr<Feed>& watcher : collection(kind).feeds) {
    if (const std::shared_ptr<Feed> feed = watcher.lock()) feed->finish();
  }
}

void Storage::close() {
  const std::unique_lock lock(contents_);
  is_closed_ = true;
  for (const auto& [kind, groups] : collections_) {
    for (const auto& [group, of_kind] : groups) {
      for (const std::weak_ptr<Feed>& watcher : of_kind.feeds) {
        if (const std::shared_ptr<Feed> feed = watcher.lock()) feed->close();
      }
    }
  }
}

const store::Item* Storage::find(store::KindName kind, std::string_view space, std::string_view name) const {
  const Objects& objects = collection(kind).objects;
  const auto found = objects.find(position_of(space, name));
  if (found != objects.end()) return &found->second->item;
  const bool is_assumed = default_account_ != nullptr && kind == default_account_->key.kind_name() && name == "default";
  return is_assumed ? &default_account_->item : nullptr;
}

std::vector<const store::Item*> Storage::list(store::KindName kind, std::optional<std::string_view> space) const {
  std::vector<const store::Item*> items;
  for_each_in(collection(kind).objects, space.value_or(""), [&](const StoredPtr& one) { items.push_back(&one->item); });
  return items;
}

uint64_t Storage::revision(store::KindName kind) const { return collection(kind).revision; }

}  // namespace kubelith::api
