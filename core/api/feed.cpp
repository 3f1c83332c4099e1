#include "core/api/feed.h"

namespace kubelith::api {
namespace {

// A watcher is closed when its backlog is over the first, or over the second with nothing read for kPatience.
constexpr size_t kLargestBacklog = size_t{128} << 20;
constexpr size_t kLargestUnreadBacklog = size_t{1} << 20;
constexpr std::chrono::seconds kPatience{10};
constexpr size_t kBatchBytes = size_t{256} << 10;

}  // namespace

size_t weight_of(const Change& change) { return sizeof(Stored) + change.after->json.size(); }

bool Feed::push(const Change& change) {
  const Key& key = change.after->key;
  const std::lock_guard lock(mutex_);
  if (has_finished_) return false;
  if ((!space_.empty() && key.space != space_) || (!name_.empty() && key.name != name_)) return true;
  const bool was_empty = changes_.empty();
  if (was_empty) waiting_since_ = Clock::now();
  changes_.push_back(change);
  bytes_ += weight_of(change);
  if (bytes_ > kLargestBacklog || (bytes_ > kLargestUnreadBacklog && Clock::now() - waiting_since_ > kPatience)) {
    changes_.clear();
    has_finished_ = true;
  }
  if (was_empty || has_finished_) wake();
  return !has_finished_;
}

void Feed::finish() {
  const std::lock_guard lock(mutex_);
  has_finished_ = true;
  wake();
}

void Feed::close() {
  const std::lock_guard lock(mutex_);
  changes_.clear();
  has_finished_ = true;
  wake();
}

void Feed::set_waker(std::function<void()> wake) {
  const std::lock_guard lock(mutex_);
  waker_ = std::move(wake);
}

void Feed::wake() {
  has_news_.notify_one();
  if (waker_) waker_();
}

bool Feed::take(std::vector<Change>& batch, Clock::time_point until) {
  std::unique_lock lock(mutex_);
  if (Clock::now() < until) has_news_.wait_until(lock, until, [&] { return has_finished_ || !changes_.empty(); });
  if (changes_.empty()) return !has_finished_;
  for (size_t taken = 0; taken < kBatchBytes && !changes_.empty(); changes_.pop_front()) {
    taken += weight_of(changes_.front());
    bytes_ -= weight_of(changes_.front());
    batch.push_back(std::move(changes_.front()));
  }
  waiting_since_ = Clock::now();
  return true;
}

bool Feed::is_empty() const {
  const std::lock_guard lock(mutex_);
  return changes_.empty() && !has_finished_;
}

}  // namespace kubelith::api
